"""A job's protocol: a function that returns trials, or a scikit-learn splitter."""

from dataclasses import replace
from typing import Any

import numpy as np

from parity_bench.compute import limits
from parity_bench.config.steps import Step
from parity_bench.encoding.base import Encoding
from parity_bench.errors import InputError, as_input_error, check_fraction, check_int
from parity_bench.options.files import Node
from parity_bench.options.signatures import parameters, unbound, wanted
from parity_bench.protocol.ranges import shift_ranges
from parity_bench.protocol.trial import Trial, check_trials
from parity_bench.protocol.trials import by_splitter
from parity_bench.task.dataset import Dataset


class Protocol:
    """`settings` are the shared ones that it takes, under the names that it has for them."""

    def __init__(self, step: Step, shared: Node, data: Dataset, encoding: Encoding) -> None:
        takes = parameters(step.function)
        offered: Node = {
            "seed": check_int("protocol.seed", shared["seed"], 0, limits.SEED),
            "n_splits": check_int("protocol.n_splits", shared["n_splits"], 2, limits.SPLITS),
            "largest": encoding.largest,
        }
        # By name, so that a refusal need not import scikit-learn.
        kinds = [kind.__name__ for kind in getattr(unbound(step.function), "__mro__", ())]
        if "TimeSeriesSplit" not in kinds:
            offered["test_size"] = check_fraction("protocol.test_size", shared["test_size"])
        elif isinstance(shared["test_size"], int):  # it counts rows, and takes no share
            offered["test_size"] = shared["test_size"]
        if "ranges" in takes:
            offered["ranges"] = shift_ranges(shared["ranges"], data, encoding)
        self._makes_trials = "data" in takes and not isinstance(unbound(step.function), type)
        # A splitter refuses a seed unless it shuffles.
        if not self._makes_trials and ("shuffle" not in takes or takes["shuffle"].default):
            offered["random_state"] = offered["seed"]
        self.step = step
        self.settings = wanted(step.function, offered)
        self._has_test_part = bool(data.test_rows) and not step.fingerprint

    def trials(self, data: Dataset) -> list[Trial]:
        with as_input_error():
            if self._makes_trials:
                trials = list(self.step.function(self._as_given(data), **self.settings))
            else:
                trials = by_splitter(data, self._splitter())
        if self.step.fingerprint:
            check_trials(data, trials)
        return trials

    def _as_given(self, data: Dataset) -> Dataset:
        """A plug-in finds a plain array in `data.inputs`."""
        return replace(data, inputs=np.asarray(data.inputs)) if self.step.fingerprint else data

    def _splitter(self) -> Any:
        splitter = self.step.function(**self.settings)
        if not hasattr(splitter, "split"):
            raise InputError("A protocol must be a splitter, or a function that takes `data`.")
        return splitter

    @property
    def splitting(self) -> str:
        """Equal for protocols that set aside the same groups. Empty if that is not known."""
        if self.step.fingerprint or self.step.name == "learning_curve":
            return ""
        name = "holdout" if self.step.name == "selected" else self.step.name
        return repr([name, *map(self.settings.get, ("seed", "n_splits", "test_size"))])

    @property
    def params(self) -> Node:
        used = {"seed" if key == "random_state" else key: v for key, v in self.settings.items()}
        used["ranges"] = [[span.low, span.high] for span in used.get("ranges", ())]
        idle = ("largest", "test_size") if self._has_test_part else ("largest",)
        shared = {f"protocol.{key}": v for key, v in used.items() if key not in idle and v != []}
        return self.step.params | shared
