"""The one place that turns a job's settings into the objects of the pipeline."""

from collections.abc import Hashable
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING, Self, cast

from parity_bench.compute import limits
from parity_bench.compute.arrays import Floats
from parity_bench.compute.memory import check_memory
from parity_bench.config.cache import JobCache, Schedule, takes_integers
from parity_bench.config.join import Block, joined_blocks
from parity_bench.config.protocols import Protocol
from parity_bench.config.settings import Settings
from parity_bench.config.steps import FOR_ARRAYS, SHARED_KEYS, Step
from parity_bench.encoding.base import Encoding
from parity_bench.errors import check_int
from parity_bench.features.extractor import Extractor
from parity_bench.options.files import Node, built_in
from parity_bench.options.signatures import wanted
from parity_bench.task.dataset import Dataset
from parity_bench.task.inputs import Inputs
from parity_bench.task.integers import Range, data_span

if TYPE_CHECKING:
    from parity_bench.model.learner import Learner
    from parity_bench.protocol.bench import Bench

_SLOW_TO_SPLIT = 500_000  # rows


class Assembly:
    """One configuration's objects. Each is built on first use, and scikit-learn comes last."""

    def __init__(self, settings: Settings, cache: JobCache) -> None:
        self.settings = settings
        self.cache = cache
        self._values = settings.values
        self._checked = False

    def check(self) -> None:
        """Refuse whatever can be refused without importing scikit-learn."""
        if self._checked:
            return
        check_int("seed", self._values["seed"], 0, limits.SEED)
        if not self.data.recorded:
            self.encoding.check_fits(self.data.span.high)
        cure = "Use fewer rows, bands or levels, or a feature that summarises."
        values = (len(self.data) - self.data.test_rows) * self.extractor.width
        limits.check_size("feature values", values, limits.FEATURE_VALUES, cure)
        if (shortest := self._shortest) is not None:
            self.extractor(shortest)  # some features need equal lengths
        _ = self.sample_features, self.protocol
        self._checked = True

    @property
    def _shortest(self) -> Inputs | None:
        """An input with the shortest signal, where lengths differ."""
        data = self.data
        if not data.recorded:
            return None if self.encoding.lengths(data.integers[:1]) is None else data.integers[:1]
        return None if data.signals.length else data.signals[[data.signals.lengths.argmin()]]

    @property
    def bench(self) -> "Bench":
        return self.bench_of(self.schedule)

    @property
    def validation_bench(self) -> "Bench":
        """It holds no test row."""
        return self.bench_of(self.schedule.validation)

    def bench_of(self, schedule: Schedule) -> "Bench":
        from parity_bench.protocol.bench import Bench

        self.check()
        bench = Bench(schedule.data, self.extractor, self.learner[0], schedule.trials)
        check_memory(bench.peak_bytes)
        return bench

    def under_holdout(self) -> Self:
        """The same configuration, with the same seed and test size, under `protocol=holdout`."""
        protocol = self.shared("protocol") | built_in("protocol")["holdout"]
        choices = {**self.settings.choices, "protocol": "holdout"}
        values = self._values | {"protocol": protocol}
        return type(self)(replace(self.settings, values=values, choices=choices), self.cache)

    @cached_property
    def given(self) -> dict[str, Step]:
        """The steps that a caller in Python gave in place of options."""
        return {
            group: steps[self.settings.given.get(group) or next(iter(steps))]
            for group, steps in self.cache.given.items()
        }

    def optional_step(self, group: str) -> Step | None:
        if group in self.given:
            return self.given[group]
        return self.cache.step(group, self._values[group], self.settings.choices.get(group))

    def step(self, group: str) -> Step:
        return cast("Step", self.optional_step(group))

    def shared(self, group: str) -> Node:
        return {key: self._values[group].get(key) for key in SHARED_KEYS[group]}

    @cached_property
    def span(self) -> Range | None:
        """None for a task that brings its own inputs."""
        if not takes_integers(self.step("task").function):
            return None
        return data_span(self._values["data"]["min"], self._values["data"]["max"])

    @property
    def data(self) -> Dataset:
        return self.cache.kept(self._data_key, self._read)

    def _read(self) -> Dataset:
        if self.span:
            return Dataset.from_rule(self._task.function, self.span)

        from parity_bench.task.given import as_dataset

        memo = (
            {} if self._task.fingerprint else wanted(self._task.function, {"memo": self.cache.memo})
        )
        return as_dataset(self._task.function(**memo), **self._for_arrays)

    @cached_property
    def _data_key(self) -> Hashable:
        return self._task, repr([self.span, self._for_arrays])

    @cached_property
    def _for_arrays(self) -> Node:
        """The settings for the arrays that a task returns, unless it takes them itself."""
        values = {} if self.span else self._values["task"]
        keys = (key for key in FOR_ARRAYS if key not in self._task.node)
        return {key: values[key] for key in keys if values.get(key) is not None}

    @cached_property
    def _task(self) -> Step:
        return self.step("task")

    @cached_property
    def encoding(self) -> Encoding:
        step = self.step("encoding")
        return self.cache.encoding(step, self.shared("encoding"))

    @cached_property
    def representation(self) -> Node:
        """The arguments of `Extractor` and of `Representation`."""
        symbolic = self.optional_step("symbolic")
        return {key: self._values[key] for key in ("wavelet", "boundary", "level", "bands")} | {
            "encoding": self.encoding,
            "decomposition": self.step("transform").function,
            "statistic": self.step("feature").function,
            "symbolic": symbolic.function if symbolic else None,
            "join": {block.name: block.arguments for block in self.joined} or None,
        }

    @cached_property
    def joined(self) -> list[Block]:
        return joined_blocks(self._values["join"], self.cache)

    @cached_property
    def extractor(self) -> Extractor:
        data = self.data
        example = data.signals.example if data.recorded else self.encoding.longest(data.integers)
        return Extractor(example, **self.representation)

    @cached_property
    def sample_features(self) -> Floats | None:
        """Those of a few rows, where plug-ins make them. They are checked to work row by row."""
        steps = list(map(self.optional_step, ("encoding", "transform", "feature", "symbolic")))
        steps += [step for block in self.joined for step in (block.transform, block.feature)]
        if not any(step and step.fingerprint for step in steps):
            return None
        return self.extractor.check_row_wise(self.data.inputs)

    @cached_property
    def protocol(self) -> Protocol:
        return Protocol(self.step("protocol"), self.shared("protocol"), self.data, self.encoding)

    @property
    def schedule(self) -> Schedule:
        protocol = self.protocol
        if len(self.data) > _SLOW_TO_SPLIT:  # so refuse first what cannot fit in memory
            rows = int(len(self.data) * max(0, 1 - 2 * self.shared("protocol")["test_size"]))
            sizes = self.extractor.sizes
            classes = len(self.data.classes)
            check_memory(self.learner[0].working_bytes(rows, sizes, classes))
        return self.cache.kept(
            (self._data_key, protocol.step, *protocol.settings.items()),
            lambda: Schedule(self.data, protocol.trials(self.data), protocol.splitting),
        )

    @cached_property
    def learner(self) -> tuple["Learner", Node]:
        """The learner, and the settings that had an effect on it."""
        from parity_bench.config.learner import check_learner

        steps = tuple(map(self.optional_step, ("reducer", "model", "symbolic")))
        others = [self._values[key] for key in ("seed", "balance", "clusterer")]
        key = steps, self.given.get("clusterer"), repr([self.extractor.layout.bands, others])
        if key not in self.cache.learners:
            self.cache.learners[key] = self.unchecked_learner()
        learner, params = self.cache.learners[key]
        check_learner(learner, self.extractor.sizes, len(self.data.classes))
        return learner, params

    def unchecked_learner(self) -> tuple["Learner", Node]:
        """This reads no data, unless the bands have weights."""
        from parity_bench.config.learner import build_learner

        return build_learner(self._values, self.optional_step, lambda: self.extractor.columns)
