"""A trial: which rows a model is fitted on, and what it is then scored on."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from parity_bench.compute.arrays import Rows
from parity_bench.errors import InputError
from parity_bench.result.kinds import Key, Kind
from parity_bench.task.dataset import Dataset
from parity_bench.task.inputs import Signals
from parity_bench.task.integers import Draw, Range


@dataclass(frozen=True, eq=False)
class Trial:
    """Fit on the rows `train`, and score rows of the data or integers beyond it.

    Trials with the same kind and key are folds, and are pooled into one evaluation. `change` is
    applied to the scored signals first.
    """

    kind: Kind
    train: Rows
    scored: Rows | Range | Draw
    key: Key = ()
    change: Callable[[Signals], Signals] | None = None

    @property
    def rows(self) -> Rows | None:
        """The scored rows, if they are in the data."""
        return None if isinstance(self.scored, Range | Draw) else self.scored


def are_folds(data: Dataset, trials: Sequence[Trial]) -> bool:
    """Whether these are splits alone, which together score each row once."""
    scored = [np.asarray(trial.rows) for trial in trials if trial.kind is Kind.SPLIT]
    if len(scored) < len(trials) or sum(map(len, scored)) != len(data):
        return False
    return len(np.unique(np.concatenate(scored))) == len(data)


def validation_part(data: Dataset, trials: Sequence[Trial]) -> tuple[Dataset, list[Trial]]:
    """The rows that the validation trials use, and those trials on them."""
    parts = [(t.train, np.asarray(t.rows)) for t in trials if t.kind is Kind.VALIDATION]
    kept = np.unique(np.concatenate([rows for part in parts for rows in part]))
    moved = [[kept.searchsorted(rows).astype(np.int32) for rows in part] for part in parts]
    return data.subset(kept), [Trial(Kind.VALIDATION, train, scored) for train, scored in moved]


def check_trials(data: Dataset, trials: Sequence[Trial]) -> None:
    """Refuse a plug-in's trials if they would leak, or could not be reported."""
    if not trials or not all(isinstance(trial, Trial) for trial in trials):
        raise InputError("A protocol must be a scikit-learn splitter, or return a list of Trial.")
    frozen = [trial.train for trial in trials if trial.kind.frozen]
    if not all(np.array_equal(train, frozen[0]) for train in frozen):
        raise InputError("A protocol's test, range and shift trials must train on the same rows.")
    splits = [trial.key for trial in trials if trial.kind is Kind.SPLIT]
    if len(splits) == 1 or len(set(splits)) < len(splits):
        raise InputError("A protocol needs two splits or more, each with a key of its own.")
    held = [trial.rows for trial in trials if trial.kind is Kind.TEST and trial.rows is not None]
    for trial in trials:
        if len(np.unique(data.labels[trial.train])) < len(data.classes):
            raise InputError(
                f"A {trial.kind} trial trains on {len(trial.train):,} rows, which lack a class. "
                "Give every trial all classes, as a stratified splitter does."
            )
        if trial.rows is not None and trial.kind is not Kind.IN_SAMPLE:
            _check_apart(data, trial.train, trial.rows, "scores no rows, or rows that it trains on")
        if trial.kind is Kind.VALIDATION and held:
            used = np.union1d(trial.train, trial.rows)  # type: ignore[arg-type]
            _check_apart(data, used, held[0], "uses test rows in validation")


def _check_apart(data: Dataset, train: Rows, scored: Rows, fault: str) -> None:
    if not len(scored) or np.isin(scored % len(data), train % len(data)).any():
        raise InputError(f"The protocol {fault}. Keep them apart.")
    if data.groups is not None and np.isin(data.groups[scored], data.groups[train]).any():
        raise InputError(
            "The protocol puts one group on both sides of a split. Use a splitter that takes "
            "groups, such as StratifiedGroupKFold, or set task.group=none."
        )
