"""What one model did on one set of rows, and what all the evaluations of a run add up to."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from math import nan
from statistics import fmean, stdev

import numpy as np

from parity_bench.arrays import Floats, Integers, Labels
from parity_bench.model.clusterers import Vote

# With a smaller class than this, accuracy alone misleads.
BALANCED_SHARE = 0.4


def is_exact(evaluation: str) -> bool:
    """A range is scored on every one of its integers, so it has no sampling error."""
    return evaluation.startswith("shift_")


@dataclass(frozen=True)
class Confusion:
    """Counts of true and false negatives and positives."""

    tn: int = 0
    fp: int = 0
    fn: int = 0
    tp: int = 0

    @classmethod
    def count(cls, labels: Labels, predicted: Labels) -> "Confusion":
        positives, claimed = int(np.count_nonzero(labels)), int(np.count_nonzero(predicted))
        tp = int(np.count_nonzero(labels & predicted))
        return cls(len(labels) - positives - claimed + tp, claimed - tp, positives - tp, tp)

    def __add__(self, other: "Confusion") -> "Confusion":
        return Confusion(
            self.tn + other.tn, self.fp + other.fp, self.fn + other.fn, self.tp + other.tp
        )

    @property
    def matrix(self) -> list[list[int]]:
        """A row per true class and a column per predicted one, negative first."""
        return [[self.tn, self.fp], [self.fn, self.tp]]

    @property
    def rows(self) -> int:
        return self.tn + self.fp + self.fn + self.tp

    @property
    def accuracy(self) -> float:
        return (self.tn + self.tp) / self.rows

    @property
    def balanced_accuracy(self) -> float:
        """The mean of the two classes' recalls. NaN where one class is absent."""
        negatives, positives = self.tn + self.fp, self.fn + self.tp
        if not negatives or not positives:
            return nan
        # One division, so that equal values are equal floats and ties stay ties.
        return (self.tn * positives + self.tp * negatives) / (2 * negatives * positives)

    def score(self, balanced: bool) -> float:
        return self.balanced_accuracy if balanced else self.accuracy

    @property
    def baseline(self) -> float:
        """The accuracy of always answering the larger class."""
        return max(self.tn + self.fp, self.fn + self.tp) / self.rows

    @property
    def unbalanced(self) -> bool:
        return min(self.tn + self.fp, self.fn + self.tp) / self.rows < BALANCED_SHARE

    @cached_property
    def interval(self) -> tuple[float, float]:
        """The 95% Wilson interval of the accuracy."""
        return _wilson(self.tn + self.tp, self.rows)

    @property
    def balanced_interval(self) -> tuple[float, float]:
        """A conservative 95% interval: the mean of the two recalls' Wilson bounds."""
        negative, positive = (
            _wilson(self.tn, self.tn + self.fp),
            _wilson(self.tp, self.fn + self.tp),
        )
        return (negative[0] + positive[0]) / 2, (negative[1] + positive[1]) / 2


def _wilson(hits: int, rows: int) -> tuple[float, float]:
    from statsmodels.stats.proportion import proportion_confint

    low, high = proportion_confint(hits, rows, method="wilson")
    return min(float(low), hits / rows), max(float(high), hits / rows)  # exact at 0 and 1


@dataclass(frozen=True, eq=False)
class Predictions:
    """The scored rows, one by one."""

    integer: Integers
    label: Labels
    score: Floats
    predicted: Labels

    @property
    def correct(self) -> Labels:
        return np.asarray(self.label == self.predicted)

    def roc_auc(self) -> float:
        """The chance that a positive outscores a negative, with ties as half.

        This equals scikit-learn's `roc_auc_score`, whose checks would dominate a search.
        """
        negatives, positives = np.sort(self.score[~self.label]), np.sort(self.score[self.label])
        wins = negatives.searchsorted(positives) + negatives.searchsorted(positives, side="right")
        return float(wins.sum() / (2 * len(negatives) * len(positives)))


@dataclass(frozen=True)
class Evaluation:
    """One fitted model on one set of rows. A stored run loads without predictions and votes."""

    confusion: Confusion
    training_rows: int
    threshold: float
    roc_auc: float | None = None
    predictions: Predictions | None = field(default=None, compare=False)
    votes: Mapping[str, Vote] = field(default_factory=dict, compare=False)


@dataclass(frozen=True)
class Spread:
    """One metric over the repeated splits."""

    values: tuple[float, ...]

    @property
    def mean(self) -> float:
        return fmean(self.values)

    @cached_property
    def std(self) -> float:
        return stdev(self.values)


@dataclass(frozen=True)
class Result:
    """The evaluations of one configuration.

    Their names are `val`, `test`, `split_<i>`, `shift_<low>_<high>`, `wide`, `bits_<length>`,
    `train_<rows>` and `in_sample`.
    """

    evaluations: Mapping[str, Evaluation]

    def __getitem__(self, name: str) -> Evaluation:
        return self.evaluations[name]

    def __contains__(self, name: str) -> bool:
        return name in self.evaluations

    def family(self, prefix: str) -> dict[str, Evaluation]:
        """The evaluations of one kind, such as `split` or `shift`."""
        return {name: e for name, e in self.evaluations.items() if name.startswith(f"{prefix}_")}

    @property
    def singles(self) -> dict[str, Evaluation]:
        """Every evaluation but the repeated splits."""
        splits = self.family("split")
        return {name: e for name, e in self.evaluations.items() if name not in splits}

    def splits(self, metric: str = "accuracy") -> Spread | None:
        values = tuple(getattr(e.confusion, metric) for e in self.family("split").values())
        return Spread(values) if values else None

    @property
    def unbalanced(self) -> bool:
        """Whether always giving one answer would look good. One odd range does not decide."""
        sampled = [e for name, e in self.evaluations.items() if not is_exact(name)]
        return any(e.confusion.unbalanced for e in sampled or self.evaluations.values())

    @cached_property
    def metrics(self) -> dict[str, float]:
        """Every single figure, as a fraction, under the name that it is stored with."""
        metrics: dict[str, float] = {}
        for name, evaluation in self.singles.items():
            counts = evaluation.confusion
            values = {
                "accuracy": counts.accuracy,
                "ci_low": counts.interval[0],
                "ci_high": counts.interval[1],
                "balanced_accuracy": counts.balanced_accuracy,
                "baseline": counts.baseline,
                "roc_auc": nan if evaluation.roc_auc is None else evaluation.roc_auc,
            }
            metrics |= {f"{name}_{key}": v for key, v in values.items() if not np.isnan(v)}
        if (plain := self.splits()) and (balanced := self.splits("balanced_accuracy")):
            metrics |= {
                "splits_mean": plain.mean,
                "splits_std": plain.std,
                "splits_balanced_mean": balanced.mean,
                "splits_balanced_std": balanced.std,
            }
        return metrics
