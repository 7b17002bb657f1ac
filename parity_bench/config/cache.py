"""What the jobs of one command share: options, data sets and their trials."""

import uuid
from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache, partial
from inspect import Parameter
from threading import RLock
from typing import Any, TypeVar, cast

import numpy as np
from cachetools import LRUCache

from parity_bench.config import steps
from parity_bench.config.sources import Sources
from parity_bench.config.steps import Step
from parity_bench.encoding.base import Custom, Encoding
from parity_bench.options.files import Node, read_options
from parity_bench.options.signatures import parameters, unbound, wanted
from parity_bench.protocol.trial import Trial, validation_part
from parity_bench.result.run import digest
from parity_bench.task.dataset import Dataset

Kept = TypeVar("Kept", Dataset, "Schedule")
_KEPT_BYTES = 2**30


@dataclass(frozen=True, eq=False)
class Schedule:
    """A data set with its trials. `splitting` names a way to split that holds for any window."""

    data: Dataset
    trials: Sequence[Trial]
    splitting: str = ""

    @cached_property
    def data_id(self) -> str:
        """Equal only for runs that score the same labelled rows after training on the same rows.

        Stored runs are paired by this, so the bytes and their order must never change.
        """
        data = self.data
        if data.origin and self.splitting:  # so that lengths compete, paired by group
            return digest(data.origin.id.encode(), self.splitting.encode())
        rows = [
            part
            for trial in self.trials
            if trial.rows is not None and trial.change is None
            for part in (trial.train, trial.rows)
        ]
        rows.append(self.trials[0].train)  # a range shift alone scores no rows of the data
        rows += [] if data.groups is None else [data.groups]
        labels = data.labels.astype("<u1" if len(data.classes) <= 256 else "<u2")
        arrays = [data.keys.astype("<u8"), labels, *(np.asarray(part, "<i4") for part in rows)]
        return digest(*(np.ascontiguousarray(array).data.cast("B") for array in arrays))

    @cached_property
    def rows_id(self) -> str:
        """Equal for the same labelled rows in the same channels, however they are split."""
        data = self.data
        if data.origin:
            return digest(data.origin.id.encode())
        channels = data.signals.channels if data.recorded else 0
        arrays = data.keys.astype("<u8"), data.labels.astype("<u2"), np.array([channels], "<u8")
        return digest(*(array.data.cast("B") for array in arrays))

    @cached_property
    def validation(self) -> "Schedule":
        """The validation trials alone, on a data set that holds no test row and labels no range."""
        return Schedule(*validation_part(self.data, self.trials))


class JobCache:
    """`objects` are steps that a caller in Python gave in place of options, by group.

    A group may have several, in a dict by name. `launch` is the id of the command, and `unnamed`
    holds the overrides that all its jobs share, which their names leave out.
    """

    def __init__(
        self, sources: Sources, objects: Mapping[str, Any] | None = None, launch: str = ""
    ) -> None:
        sources.allow_imports()
        self.sources = sources
        self.given = {group: steps.from_objects(group, v) for group, v in (objects or {}).items()}
        self.unnamed = frozenset[str]()
        self.launch = launch or uuid.uuid4().hex
        self.options = lru_cache(partial(read_options, sources.folders))
        self._steps: dict[tuple[str, str | None, str], Step] = {}
        self._encodings: dict[tuple[Step, str], Encoding] = {}
        self.learners: dict[Hashable, Any] = {}  # most points of a search have the same one
        self.memo: dict[str, Any] = {}  # for a task to keep what it has read
        self._kept: LRUCache[Hashable, Any] = LRUCache(_KEPT_BYTES, _size)
        self._lock = RLock()

    def use_arrays(self, X: Any, y: Any, groups: Any) -> None:
        self.given["task"] = {"arrays": Step("task", "arrays", lambda: (X, y, groups))}

    @property
    def has_arrays(self) -> bool:
        return any(not step.fingerprint for step in self.given.get("task", {}).values())

    def step(self, group: str, node: Node, chosen: str | None) -> Step | None:
        """None for an empty option, such as `reducer=none`."""
        own = {k: v for k, v in node.items() if k not in steps.SHARED_KEYS.get(group, ())}
        if not own and group in ("symbolic", "reducer"):
            return None
        return self.option(group, own, chosen)

    def option(self, group: str, node: Node, chosen: str | None) -> Step:
        """The step that a YAML node describes."""
        if (key := (group, chosen, repr(node))) not in self._steps:
            options = self.options(group)
            self._steps[key] = steps.from_node(group, node, chosen, options, self.sources)
        return self._steps[key]

    def encoding(self, step: Step, shared: Node) -> Encoding:
        """Built once, since one may hold a large table."""
        if (key := (step, repr(shared))) not in self._encodings:
            made = step.function
            if settings := wanted(made, shared) if not isinstance(made, Encoding) else {}:
                made = partial(made, **settings)
            if isinstance(unbound(made), type):
                made = made()
            if not isinstance(made, Encoding):
                made = Custom(made, shared["mask_bit"])
            self._encodings[key] = made
        return self._encodings[key]

    def kept(self, key: Hashable, make: Callable[[], Kept]) -> Kept:
        """Data and splits can take gigabytes, so the oldest make way."""
        with self._lock:
            if (found := self._kept.get(key)) is None:
                found = self._kept[key] = make()
            return cast("Kept", found)


def takes_integers(task: Callable[..., Any]) -> bool:
    """A rule has a parameter that its YAML file leaves open. Other tasks bring their own inputs."""
    named = (Parameter.POSITIONAL_ONLY, Parameter.POSITIONAL_OR_KEYWORD)
    return any(p.kind in named and p.default is p.empty for p in parameters(task).values())


def _size(kept: Dataset | Schedule) -> int:
    """At most half of the room, so that one job's data and trials always stay."""
    if isinstance(kept, Dataset):
        size = kept.inputs.nbytes
    else:
        size = kept.data.inputs.nbytes + sum(trial.train.nbytes for trial in kept.trials)
    return min(size, _KEPT_BYTES // 2)
