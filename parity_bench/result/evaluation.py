"""What one model did on one set of rows, and what all the evaluations of a run add up to."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from html import escape
from math import isclose, isnan, nan
from statistics import fmean, stdev
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from parity_bench.compute.arrays import Floats, Labels, Mask, Places, Rows
from parity_bench.result.confusion import FOLD_SHARE, Confusion
from parity_bench.result.kinds import Key, Kind
from parity_bench.task.classes import Classes

if TYPE_CHECKING:
    import pandas as pd

# The stored names of the figures over the splits.
SPLIT_METRICS = {
    "accuracy": "splits_mean",
    "std": "splits_std",
    "balanced_accuracy": "splits_balanced_mean",
    "balanced_std": "splits_balanced_std",
    "recording_accuracy": "splits_recording_accuracy",
    "unseen_accuracy": "splits_unseen_mean",
    "unseen_std": "splits_unseen_std",
    "unseen_balanced_accuracy": "splits_unseen_balanced_mean",
    "unseen_balanced_std": "splits_unseen_balanced_std",
}


@dataclass(frozen=True, eq=False)
class Predictions:
    """The scored rows, one by one.

    Attributes
    ----------
    item
        The integer, or a recorded signal's row in the data, as `uint64` or `int32`.
    group
        What was drawn independently, where rows were not.
    unseen
        The rows whose signal and group are not in training, where some are.
    """

    item: NDArray[Any]
    label: Labels
    score: Floats
    predicted: Labels
    group: Rows | None = None
    unseen: Mask | None = None

    @classmethod
    def pooled(cls, parts: Sequence["Predictions"]) -> "Predictions":
        if len(parts) == 1:
            return parts[0]
        names = [name for name, values in vars(parts[0]).items() if values is not None]
        return cls(**{name: np.concatenate([vars(p)[name] for p in parts]) for name in names})

    def of(self, rows: Mask | Places) -> "Predictions":
        # A report reads no items or scores, so these may be empty.
        kept = {k: v[rows] for k, v in vars(self).items() if v is not None and len(v)}
        return replace(self, **kept)

    @property
    def correct(self) -> Mask:
        return np.asarray(self.label == self.predicted)

    def confusion(
        self, classes: int, rows: Mask | slice = slice(None), of_folds: bool = False
    ) -> Confusion:
        groups = None if self.group is None else self.group[rows]
        return Confusion.count(self.label[rows], self.predicted[rows], classes, groups, of_folds)

    def roc_auc(self) -> float:
        """Of more than two classes, the mean of each against the rest. NaN for one class."""
        if self.score.ndim == 1:
            return _area(self.score, self.label > 0)
        return fmean(_area(self.score[:, c], self.label == c) for c in np.unique(self.label))


def mean_scores(scores: Floats, recordings: Places) -> tuple[Places, Floats]:
    """For each recording, in order of their numbers: its first row, and its rows' mean score."""
    _, first, places, counts = np.unique(
        recordings, return_index=True, return_inverse=True, return_counts=True
    )
    sums = np.zeros((len(first), *scores.shape[1:]))
    np.add.at(sums, places, scores)
    return first, (sums.T / counts).T


def _area(scores: Floats, positive: Mask) -> float:
    """The chance that a positive outscores a negative, with ties as half.

    This equals scikit-learn's `roc_auc_score`, whose checks would dominate a search.
    """
    negatives = np.sort(scores[~positive])
    positives = np.sort(scores[positive])
    wins = negatives.searchsorted(positives) + negatives.searchsorted(positives, side="right")
    pairs = len(negatives) * len(positives)
    return float(wins.sum() / (2 * pairs)) if pairs else nan


@dataclass(frozen=True)
class Clusters:
    """One feature's clusters under the vote, from the left, with their shares of each class."""

    centres: Sequence[float]
    boundaries: Sequence[float]
    shares: Sequence[Sequence[float]]
    weight: float


@dataclass(frozen=True)
class Evaluation:
    """One fitted model on one set of rows, or the pooled folds of a validation.

    Where a scored row has a twin or its group in training, `unseen` counts the other rows alone.
    `recordings` counts whole recordings, each judged by the mean score of its windows.
    """

    kind: Kind
    key: Key
    confusion: Confusion
    training_rows: int
    threshold: float | None = None
    roc_auc: float | None = None
    unseen: Confusion | None = None
    predictions: Predictions | None = field(default=None, compare=False, repr=False)
    clusters: Mapping[str, Clusters] = field(default_factory=dict, compare=False, repr=False)
    recordings: Confusion | None = None

    @cached_property
    def share(self) -> float:
        """How much of a row each counts as, apart from their groups: less in pooled folds."""
        plain = 1.0
        if self.predictions:
            plain = self.predictions.confusion(len(self.confusion.counts)).effective
        return 1 if isclose(self.confusion.effective, plain) else FOLD_SHARE

    @property
    def groups(self) -> Rows | None:
        """Each scored row's group, if the rows are at hand and have groups."""
        return self.predictions.group if self.predictions else None

    @property
    def name(self) -> str:
        return self.kind.named(self.key)

    @cached_property
    def reported(self) -> dict[str, float]:
        """The figures that tables show, by the end of their names. A range has no interval."""
        counts = self.confusion
        low, high = (nan, nan) if self.kind.exact else counts.interval
        f1 = counts.by_class["f1"]
        figures = {
            "accuracy": counts.accuracy,
            "ci_low": low,
            "ci_high": high,
            "balanced_accuracy": counts.balanced_accuracy,
            "baseline": counts.baseline,
            "roc_auc": nan if self.roc_auc is None else self.roc_auc,
            "f1": float(f1[~np.isnan(f1)].mean()),
            "recording_accuracy": self.recordings.accuracy if self.recordings else nan,
        }
        if self.unseen:
            figures["unseen_accuracy"] = self.unseen.accuracy
            figures["unseen_balanced_accuracy"] = self.unseen.balanced_accuracy
            figures["unseen_share"] = self.unseen.rows / counts.rows
        return {name: value for name, value in figures.items() if not isnan(value)}

    @property
    def figures(self) -> dict[str, float]:
        """The figures that are stored, which include an interval even for a range."""
        low, high = self.confusion.interval
        return {"accuracy": self.confusion.accuracy, "ci_low": low, "ci_high": high} | self.reported


@dataclass(frozen=True)
class Spread:
    """One figure over the splits."""

    values: tuple[float, ...]

    @property
    def mean(self) -> float:
        return fmean(self.values)

    @property
    def std(self) -> float:
        return stdev(self.values)


@dataclass(frozen=True)
class Result:
    """The evaluations of one configuration, which can be looked up by their stored names.

    `model` is the frozen model as a fitted scikit-learn `Pipeline`. A stored result has none.
    `notes` say what was read, and what else a reader of the figures must know.
    `leaks` says that the rows which are not unseen are no twins, but recordings that training has.
    """

    evaluations: tuple[Evaluation, ...]
    classes: Classes
    model: Any = field(default=None, compare=False, repr=False)
    notes: tuple[str, ...] = field(default=(), compare=False)
    leaks: bool = False
    group_names: tuple[str, ...] = field(default=(), compare=False, repr=False)

    @cached_property
    def _by_name(self) -> dict[str, Evaluation]:
        return {evaluation.name: evaluation for evaluation in self.evaluations}

    def __getitem__(self, name: str) -> Evaluation:
        return self._by_name[name]

    def __contains__(self, name: str) -> bool:
        return name in self._by_name

    def of(self, *kinds: Kind) -> list[Evaluation]:
        return [evaluation for evaluation in self.evaluations if evaluation.kind in kinds]

    @property
    def singles(self) -> list[Evaluation]:
        """Every evaluation but the splits."""
        return [evaluation for evaluation in self.evaluations if evaluation.kind is not Kind.SPLIT]

    @property
    def validation_score(self) -> float | None:
        """The figure that configurations are chosen by: balanced accuracy on validation."""
        if Kind.VALIDATION not in self:
            return None
        return self[Kind.VALIDATION].confusion.balanced_accuracy

    def splits(self, balanced: bool = False, unseen: bool = False) -> Spread | None:
        """None where there are no splits, or one of them lacks this figure."""
        return self._spreads.get((balanced, unseen))

    @cached_property
    def _spreads(self) -> dict[tuple[bool, bool], Spread]:
        splits = self.of(Kind.SPLIT)
        found = {}
        for balanced in (False, True):
            found[balanced, False] = [e.confusion.score(balanced) for e in splits]
            if any(e.unseen for e in splits):  # a split may have too few such rows for a figure
                scores = [(e.unseen or e.confusion).score(balanced) for e in splits]
                found[balanced, True] = [score for score in scores if not isnan(score)]
        return {k: Spread(tuple(v)) for k, v in found.items() if len(v) > 1 and not isnan(sum(v))}

    @property
    def split_scores(self) -> tuple[float, ...]:
        """Each split's balanced accuracy, or its accuracy if some split scores only one class."""
        spread = self.splits(balanced=True) or self.splits()
        return spread.values if spread else ()

    @cached_property
    def unbalanced(self) -> bool:
        """Whether always giving one answer would look good. One odd range does not decide."""
        inside = [e for e in self.evaluations if e.kind not in (Kind.RANGE, Kind.WIDE)]
        by_sizes = {e.confusion.sizes.tobytes(): e.confusion for e in inside or self.evaluations}
        return any(counts.unbalanced for counts in by_sizes.values())  # splits share their sizes

    @cached_property
    def metrics(self) -> dict[str, float]:
        """Every single figure, as a fraction, under the name that it is stored with."""
        metrics = {f"{e.name}_{key}": v for e in self.singles for key, v in e.figures.items()}
        return metrics | self.split_metrics

    @property
    def split_metrics(self) -> dict[str, float]:
        return {SPLIT_METRICS[k]: v for k, v in self.split_figures.items() if k in SPLIT_METRICS}

    @cached_property
    def split_figures(self) -> dict[str, float]:
        """The means and deviations over the splits, named like an evaluation's figures."""
        if not (splits := self.of(Kind.SPLIT)):
            return {}
        figures = {"baseline": fmean(split.confusion.baseline for split in splits)}
        for prefix, spread in {
            "": self.splits(),
            "balanced_": self.splits(balanced=True),
            "unseen_": self.splits(unseen=True),
            "unseen_balanced_": self.splits(balanced=True, unseen=True),
        }.items():
            if spread:
                figures |= {f"{prefix}accuracy": spread.mean, f"{prefix}std": spread.std}
        if whole := [split.recordings.accuracy for split in splits if split.recordings]:
            figures["recording_accuracy"] = fmean(whole)
        if any(split.unseen for split in splits):
            shares = ((e.unseen or e.confusion).rows / e.confusion.rows for e in splits)
            figures["unseen_share"] = fmean(shares)
        return figures

    def to_frame(self) -> "pd.DataFrame":
        """A row for each evaluation, and one for the mean of the splits."""
        import pandas as pd

        def frame(evaluations: Sequence[Evaluation]) -> pd.DataFrame:
            rows = [{"rows": e.confusion.rows} | e.figures for e in evaluations]
            return pd.DataFrame(rows, index=[e.name for e in evaluations])

        singles = frame(self.singles)
        splits = frame(self.of(Kind.SPLIT))
        if splits.empty:
            return singles
        mean = splits.drop(columns=["ci_low", "ci_high"]).mean().to_frame("splits_mean").T
        return pd.concat([singles, mean]).astype({"rows": int})

    def _repr_html_(self) -> str:
        table = self.to_frame().to_html(na_rep="", float_format="{:.4f}".format)
        return table + "".join(f"<p>{escape(note)}</p>" for note in self.notes)

    def __repr__(self) -> str:
        table = self.to_frame().to_string(na_rep="", float_format="{:.4f}".format)
        return "\n".join([table, *self.notes])
