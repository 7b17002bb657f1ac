"""The one place that turns a job's settings into the objects of the pipeline."""

import json
from collections.abc import Hashable, Iterator
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING, cast

from parity_bench.compute import limits
from parity_bench.compute.arrays import Floats
from parity_bench.compute.memory import check_memory
from parity_bench.config.join import Block, joined_blocks
from parity_bench.config.parts import Parts, Schedule, takes_integers
from parity_bench.config.protocols import Protocol
from parity_bench.config.settings import Settings
from parity_bench.config.sources import plain_path
from parity_bench.config.steps import FOR_ARRAYS, SHARED_KEYS, Step
from parity_bench.encoding.base import Custom, Encoding
from parity_bench.errors import check_int
from parity_bench.features.extractor import Extractor
from parity_bench.features.layout import FIRST_BLOCK
from parity_bench.features.symbolic import answers_among
from parity_bench.options.files import Node, built_in
from parity_bench.options.signatures import wanted
from parity_bench.result.kinds import Kind
from parity_bench.result.run import IDLE_ENCODING, PATH_KEYS, digest
from parity_bench.task.dataset import Dataset
from parity_bench.task.inputs import Inputs
from parity_bench.task.integers import Range, data_span

if TYPE_CHECKING:
    from parity_bench.model.learner import Learner
    from parity_bench.protocol.bench import Bench

_SLOW_TO_SPLIT = 500_000  # rows


class Job:
    """One configuration. Its parts are built on first use, and scikit-learn is imported last."""

    def __init__(self, settings: Settings, parts: Parts) -> None:
        self.settings, self.parts, self._values = settings, parts, settings.values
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

    def under_holdout(self) -> "Job":
        """The same configuration, with the same seed and test size, under `protocol=holdout`."""
        protocol = self.shared("protocol") | built_in("protocol")["holdout"]
        choices = {**self.settings.choices, "protocol": "holdout"}
        values = self._values | {"protocol": protocol}
        return Job(replace(self.settings, values=values, choices=choices), self.parts)

    @cached_property
    def given(self) -> dict[str, Step]:
        """The steps that a caller in Python gave in place of options."""
        return {
            group: steps[self.settings.given.get(group) or next(iter(steps))]
            for group, steps in self.parts.given.items()
        }

    def optional_step(self, group: str) -> Step | None:
        if group in self.given:
            return self.given[group]
        return self.parts.step(group, self._values[group], self.settings.choices.get(group))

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
        return self.parts.kept(self._data_key, self._read)

    def _read(self) -> Dataset:
        if self.span:
            return Dataset.from_rule(self._task.function, self.span)

        from parity_bench.task.given import as_dataset

        memo = (
            {} if self._task.fingerprint else wanted(self._task.function, {"memo": self.parts.memo})
        )
        return as_dataset(self._task.function(**memo), **self._for_arrays)

    @cached_property
    def _data_key(self) -> Hashable:
        return self._task, self.span, repr(self._for_arrays)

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
        return self.parts.encoding(step, self.shared("encoding"))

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
        return joined_blocks(self._values["join"], self.parts)

    @cached_property
    def extractor(self) -> Extractor:
        data = self.data
        example = data.signals.example() if data.recorded else self.encoding.longest(data.integers)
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
            sizes, classes = self.extractor.sizes, len(self.data.classes)
            check_memory(self.learner[0].working_bytes(rows, sizes, classes))
        return self.parts.kept(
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
        if key not in self.parts.learners:
            self.parts.learners[key] = self.unchecked_learner()
        learner, params = self.parts.learners[key]
        check_learner(learner, self.extractor.sizes, len(self.data.classes))
        return learner, params

    def unchecked_learner(self) -> tuple["Learner", Node]:
        """This reads no data, unless the bands have weights."""
        from parity_bench.config.learner import build_learner

        return build_learner(self._values, self.optional_step, lambda: self.extractor.columns)

    @cached_property
    def params(self) -> dict[str, str]:
        """The settings that affect the result, and no others."""
        symbolic = self.optional_step("symbolic")
        settings = {
            **self._task_params(),
            **({f"data.{key}": v for key, v in self._values["data"].items()} if self.span else {}),
            **self._encoding_params(),
            **self.step("transform").params,
            **_used(self.extractor),
            **self.step("feature").params,
            **(symbolic.params if symbolic else {"symbolic": "none"}),
            **self._join_params(),
            **self.learner[1],
            **self.protocol.params,
        }
        return {key: _text(value) for key, value in settings.items()}

    @property
    def recipe(self) -> Node:
        """The part of the config that had an effect. An object stands there by its name alone."""
        values = dict(self._values)
        for group, step in self.given.items():
            shared = self.shared(group) if group in SHARED_KEYS else {}
            values[group] = {"_given_": step.name} | shared
        if "task" in self.given:
            values["task"] |= self._for_arrays
        if self.data.recorded:
            unused = {
                key for key in SHARED_KEYS["encoding"] if f"encoding.{key}" not in self.params
            }
            values["encoding"] = _without(values["encoding"], unused)
        # A nested search draws its inner folds with the protocol's seed, whatever the protocol.
        idle = set(SHARED_KEYS["protocol"]) - {"seed", *self.protocol.settings}
        values["protocol"] = _without(values["protocol"], idle)
        used = {key.partition(".")[0] for key in self.params}
        return {key: value for key, value in values.items() if key in used}

    def _task_params(self) -> Node:
        task, root = self._task, self.parts.sources.root
        params = {k: plain_path(v, root) if k in PATH_KEYS else v for k, v in task.params.items()}
        if self.parts.has_arrays:  # this tells one caller's arrays from another's
            params["task.data"] = (
                f"#{digest(self.data.keys.tobytes(), self.data.labels.tobytes())[:8]}"
            )
        return params | task.recorded(self._for_arrays)

    def _join_params(self) -> Node:
        params: Node = {"join": [block.name for block in self.joined]} if self.joined else {}
        for block in self.joined:
            params |= block.params(_used(self.extractor.joined[block.name]))
        return params

    def _encoding_params(self) -> Node:
        step, shared = self.step("encoding"), self.shared("encoding")
        used = wanted(step.function, shared)
        if self.data.recorded and step.name == IDLE_ENCODING:
            return {}
        if not isinstance(self.encoding, Custom):
            return step.params | ({} if self.data.recorded else step.recorded(used))
        masks = shared["mask_bit"] is not None and not self.data.recorded
        return step.params | step.recorded(
            used | ({"mask_bit": shared["mask_bit"]} if masks else {})
        )

    @property
    def notes(self) -> list[str]:
        """What a reader of this run's figures must know."""
        return [*self.data.notes, *self._notes()]

    def _blocks_note(self) -> str:
        first = Block(FIRST_BLOCK, self.step("transform"), self.step("feature"), {})
        said = [
            f"{block.name} ({block.transform.name}, {block.feature.name}, {size:,} features)"
            for block, size in zip((first, *self.joined), self.extractor.sizes, strict=True)
        ]
        return f"Blocks, weighed alike: {', '.join(said)}."

    def _notes(self) -> Iterator[str]:
        data, kinds = self.data, {trial.kind for trial in self.schedule.trials}
        if self.joined:
            yield self._blocks_note()
        if Kind.IN_SAMPLE in kinds:
            yield "In sample: scored on its own training rows, so it is no held-out result."
        if self.protocol.settings.get("ranges") == () and not data.recorded:
            reason = "no integer fits or was asked for" if data.rule else "there are no labels"
            yield f"No range shift: {reason} beyond the data."
        if data.rule and self.protocol.settings.get("largest", 0) is None:
            yield "No draw from the whole width: the encoding does not say where it ends."
        if Kind.TEST in kinds:
            yield from data.overlaps()
        if self.extractor.symbolic:
            yield from answers_among(self.extractor.symbolic, data)


def _without(node: Node, keys: set[str]) -> Node:
    return {key: value for key, value in node.items() if key not in keys}


def _used(extractor: Extractor) -> Node:
    """Those of wavelet, boundary, level and bands that have an effect on its first block."""
    layout = extractor.layout
    bands = layout.bands[0] if len(layout.bands) == 1 else layout.bands
    return extractor.settings | {"bands": "all" if layout.bands == layout.all_bands else bands}


def _text(value: object) -> str:
    """A value as it is typed in an override."""
    if isinstance(value, list):
        return f"[{','.join(map(_text, value))}]"
    return value if isinstance(value, str) else json.dumps(value)
