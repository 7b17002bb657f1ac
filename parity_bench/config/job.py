"""The one place that turns a config into the objects of the pipeline."""

import json
from collections.abc import Callable, Sequence
from functools import cached_property, lru_cache
from typing import TYPE_CHECKING, Any

from parity_bench import limits
from parity_bench.config.compose import Composer, Config
from parity_bench.config.targets import Targets, is_built_in
from parity_bench.errors import InputError, check_fraction, check_int, unknown
from parity_bench.features.extractor import Extractor
from parity_bench.protocol.ranges import shift_ranges
from parity_bench.protocol.trials import Trial
from parity_bench.signatures import parameters, unbound, wanted
from parity_bench.task import label_file, rules
from parity_bench.task.dataset import Dataset, Range, data_span

if TYPE_CHECKING:
    from parity_bench.config.learner import Learning
    from parity_bench.protocol.experiment import Experiment

GROUPS = ("task", "encoding", "transform", "feature", "symbolic", "reducer", "model", "protocol")
_PROTOCOL_KEYS = ("seed", "n_splits", "test_size", "ranges")
_SHARED_IN = {"protocol": _PROTOCOL_KEYS}
_SHARED = ("data", "wavelet", "boundary", "level", "bands", "clusterer", "seed")
_SECTIONS = {
    "": (*GROUPS, *_SHARED, "tracking", "resume"),
    "data": ("min", "max"),
    "clusterer": ("method", "n_init"),
    "tracking": ("uri", "experiment"),
}


class Job:
    """One configuration. Its parts are built on first use, and scikit-learn is imported last."""

    def __init__(self, composer: Composer, overrides: Sequence[str]) -> None:
        composed = composer.compose(overrides)
        self.composer = composer
        self.config = composed.config
        self.choices = composed.choices
        self.overrides = tuple(overrides)
        self._targets = Targets(composer, self.config)
        for section, known in _SECTIONS.items():
            found, prefix = (self.config[section], f"{section}.") if section else (self.config, "")
            for key in found.keys() - known:
                raise unknown("key", prefix + key, [prefix + name for name in known])
            for key in known - found.keys():
                raise InputError(f"{prefix}{key} is needed, and cannot be removed.")

    def check(self) -> None:
        """Refuse whatever can be refused without importing scikit-learn."""
        check_int("seed", self.config["seed"], 0, limits.SEED)
        self.extractor.encoding.check_fits(self.data.span.high)
        values = len(self.data.labels) * len(self.extractor.columns)
        cure = "Use fewer rows, bands or levels, or a feature that summarises."
        limits.check_size("feature values", values, limits.FEATURE_VALUES, cure)
        steps = [self.config[group] for group in ("transform", "feature", "symbolic")]
        if not all(map(is_built_in, filter(None, steps))):
            self.extractor.check_row_wise(self.data.integers)
        _ = self.protocol_settings

    @cached_property
    def extractor(self) -> Extractor:
        config = self.config
        return Extractor(
            encoding=self._bound("encoding")(),
            decomposition=self._bound("transform"),
            wavelet=config["wavelet"],
            boundary=config["boundary"],
            level=config["level"],
            bands=config["bands"],
            statistic=self._bound("feature"),
            symbolic=self._bound("symbolic") if config["symbolic"] else None,
        )

    @cached_property
    def span(self) -> Range | None:
        """None for a label file, which brings its own integers."""
        if unbound(self._bound("task")) is label_file.read_labels:
            return None
        return data_span(self.config["data"]["min"], self.config["data"]["max"])

    @property
    def data(self) -> Dataset:
        return _load(self.composer, self._bound("task"), self.span)

    @cached_property
    def protocol_settings(self) -> Config:
        """The shared settings that this protocol takes."""
        node, encoding = self.config["protocol"], self.extractor.encoding
        settings: Config = {
            "seed": check_int("protocol.seed", node["seed"], 0, limits.SEED),
            "n_splits": check_int("protocol.n_splits", node["n_splits"], 2, limits.SPLITS),
            "test_size": check_fraction("protocol.test_size", node["test_size"]),
            "largest": encoding.largest,
        }
        if "ranges" in parameters(self._bound("protocol")):
            settings["ranges"] = shift_ranges(node["ranges"], self.data, encoding)
        return wanted(self._bound("protocol"), settings)

    @property
    def trials(self) -> tuple[Trial, ...]:
        plan = _small_plan if len(self.data.labels) <= _SMALL_DATA else _large_plan
        return plan(self._bound("protocol"), self.data, **self.protocol_settings)

    @cached_property
    def learning(self) -> "Learning":
        from parity_bench.config.learner import build_learner

        return build_learner(self.config, self._targets, self.extractor.columns)

    @property
    def experiment(self) -> "Experiment":
        from parity_bench.protocol.experiment import Experiment

        self.check()
        return Experiment(self.data, self.extractor, self.learning.learner, self.trials)

    @cached_property
    def params(self) -> dict[str, str]:
        """The settings that affect the result, and no others."""
        config, extractor = self.config, self.extractor
        every_band = extractor.band_names == list(extractor.bank.responses)
        protocol = {key: v for key, v in self.protocol_settings.items() if key in _PROTOCOL_KEYS}
        if "ranges" in protocol:
            protocol["ranges"] = [[span.low, span.high] for span in protocol["ranges"]]
        bands = extractor.band_names[0] if len(extractor.band_names) == 1 else extractor.band_names
        settings = {
            **self._group("task"),
            **({f"data.{key}": v for key, v in config["data"].items()} if self.span else {}),
            **self._group("encoding"),
            **self._group("transform"),
            **extractor.settings,
            "bands": "all" if every_band else bands,
            **self._group("feature"),
            **self._group("symbolic"),
            **self._group("reducer"),
            "model": self.choices["model"],
            **self.learning.settings,
            **self._group("protocol"),
            **{f"protocol.{key}": value for key, value in protocol.items() if value != []},
        }
        return {key: _text(value) for key, value in settings.items()}

    @property
    def notes(self) -> list[str]:
        """What a reader of this run's figures must know."""
        notes = []
        if any(trial.name == "in_sample" for trial in self.trials):
            notes.append("In sample: scored on its own training rows, so it is no held-out result.")
        if self.protocol_settings.get("ranges") == ():
            reason = "no integer fits or was asked for" if self.data.rule else "there are no labels"
            notes.append(f"No range shift: {reason} beyond the data.")
        if any(column.name == "mod 2" for column in self.extractor.columns):
            notes.append("The residue modulo 2 is among the features: it is the answer to parity.")
        return notes

    def _bound(self, group: str) -> Callable[..., Any]:
        return self._targets.bind(group, _SHARED_IN.get(group, ()))

    def _group(self, group: str) -> Config:
        return {group: self.choices[group]} | self._targets.settings(
            group, _SHARED_IN.get(group, ())
        )


def _text(value: object) -> str:
    """A value as it is typed in an override."""
    if isinstance(value, list):
        return f"[{','.join(map(_text, value))}]"
    return value if isinstance(value, str) else json.dumps(value)


# The jobs of a command share their data and splits. The next command reads a label file anew.
@lru_cache(maxsize=8)
def _load(composer: Composer, task: Callable[..., Any], span: Range | None) -> Dataset:
    if span is None or unbound(task) is rules.shuffled:
        data: Dataset = task() if span is None else task(span)
        return data
    return Dataset.from_rule(task, span)


def _plan(protocol: Callable[..., Any], data: Dataset, **settings: Any) -> tuple[Trial, ...]:
    return tuple(protocol(data, **settings))


# The splits of a large data set can take a gigabyte, so only the latest are kept.
_SMALL_DATA = 100_001
_small_plan, _large_plan = lru_cache(maxsize=16)(_plan), lru_cache(maxsize=1)(_plan)
