"""Counts of true against predicted classes, and the figures that follow from them."""

from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from math import nan
from statistics import NormalDist

import numpy as np
from numpy.typing import NDArray

from parity_bench.arrays import Floats, Labels, Mask, Rows, is_unbalanced

Counts = NDArray[np.int64]
Z = NormalDist().inv_cdf(0.975)
# Each fold trains on the rows that the others score, which can double the variance of their sum.
FOLD_SHARE = 0.5
FEW_GROUPS = 25  # a fifth of fewer is too small a test set, so all are scored, in folds
_DOUBT = 2  # errors that are imagined to fill whole groups: few groups may hide a bad one


@dataclass(frozen=True, eq=False)
class Confusion:
    """A row per true class and a column per predicted one.

    `effective` is the effective sample size as a share of the rows: under 1 for groups and folds.
    """

    counts: Counts
    effective: float = 1.0

    @classmethod
    def count(
        cls,
        labels: Labels,
        predicted: Labels,
        classes: int,
        groups: Rows | None = None,
        of_folds: bool = False,
    ) -> "Confusion":
        if classes == 2:  # several times faster, which shows on a range
            positives, claimed = np.count_nonzero(labels), np.count_nonzero(predicted)
            tp = np.count_nonzero(labels & predicted)
            tn = len(labels) - positives - claimed + tp
            counts = np.array([[tn, claimed - tp], [positives - tp, tp]])
        else:
            cells = labels.astype(np.intp) * classes + predicted
            counts = np.bincount(cells, minlength=classes**2).reshape(classes, classes)
        share = FOLD_SHARE if of_folds else 1.0
        if groups is not None and len(labels):
            share *= _effective_share(labels == predicted, groups, of_folds)
        return cls(counts, share)

    def __add__(self, other: "Confusion") -> "Confusion":
        return Confusion(self.counts + other.counts)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Confusion) and (self.matrix, self.effective) == (
            other.matrix,
            other.effective,
        )

    @property
    def matrix(self) -> list[list[int]]:
        return list(self.counts.tolist())

    @cached_property
    def sizes(self) -> Counts:
        """The rows of each class."""
        return np.asarray(self.counts.sum(axis=1))

    @cached_property
    def rows(self) -> int:
        return int(self.sizes.sum())

    @cached_property
    def accuracy(self) -> float:
        return int(self.counts.trace()) / self.rows if self.rows else nan

    @cached_property
    def balanced_accuracy(self) -> float:
        """The mean recall of the classes that have rows. NaN where only one has."""
        # In fractions, so that equal values are equal floats and ties stay ties.
        recalls = [Fraction(hits, size) for hits, size in self._classes]
        return float(sum(recalls) / len(recalls)) if len(recalls) > 1 else nan

    @property
    def by_class(self) -> dict[str, Floats]:
        """Each class's precision, recall and F1. NaN where there are no rows to divide by."""
        hits, claimed = self.counts.diagonal(), self.counts.sum(axis=0)
        with np.errstate(invalid="ignore"):
            f1 = 2 * hits / (claimed + self.sizes)
            return {"precision": hits / claimed, "recall": hits / self.sizes, "f1": f1}

    def score(self, balanced: bool) -> float:
        return self.balanced_accuracy if balanced else self.accuracy

    @property
    def chance(self) -> float:
        """The balanced accuracy of any answer that ignores the input."""
        return 1 / len(self.counts)

    @property
    def baseline(self) -> float:
        """The accuracy of always answering the largest class."""
        return int(self.sizes.max()) / self.rows

    @cached_property
    def unbalanced(self) -> bool:
        return is_unbalanced(self.sizes)

    @cached_property
    def interval(self) -> tuple[float, float]:
        """The 95% Wilson interval of the accuracy."""
        low, high = _wilson(np.array([self.accuracy]), np.array([self.rows * self.effective]))[:, 0]
        if self.effective not in (1, FOLD_SHARE):
            # Leaving out a group of one class tilts the model against it, so noise scores low.
            high = max(high, self.chance)
        return float(low), float(high)

    @cached_property
    def balanced_interval(self) -> tuple[float, float]:
        """A 95% interval that adds up the recalls' Wilson margins in quadrature."""
        hits, sizes = np.array(self._classes).T
        margins = _wilson(hits / sizes, sizes * self.effective) - hits / sizes
        below, above = (np.linalg.norm(margins, axis=1) / len(sizes)).tolist()
        low, high = self.balanced_accuracy - below, self.balanced_accuracy + above
        if self.effective in (1, FOLD_SHARE):
            return low, high
        # A group's classes rise and fall together, so the classes' errors do not cancel.
        whole = _wilson(np.array([self.balanced_accuracy]), np.array([self.rows * self.effective]))
        return min(low, float(whole[0, 0])), max(high, float(whole[1, 0]), self.chance)

    @property
    def _classes(self) -> list[tuple[int, int]]:
        pairs = zip(self.counts.diagonal().tolist(), self.sizes.tolist(), strict=True)
        return [(hits, size) for hits, size in pairs if size]


def _wilson(shares: Floats, rows: Floats) -> Floats:
    """The lower ends, and the upper ends."""
    from statsmodels.stats.proportion import proportion_confint

    low, high = proportion_confint(shares * rows, rows, method="wilson")
    return np.array([np.minimum(low, shares), np.maximum(high, shares)])


def _effective_share(correct: Mask, groups: Rows, of_folds: bool) -> float:
    """Korn and Graubard's effective size: from the spread between groups, and Student's t."""
    from scipy.special import stdtrit

    _, places, sizes = np.unique(groups, return_inverse=True, return_counts=True)
    count, rows, share = len(sizes), len(correct), correct.mean()
    if count == rows:
        return 1.0
    if count == 1:
        return 1e-9  # one group says nothing of the next
    between = np.square(np.bincount(places, correct) - share * sizes).sum() * count / (count - 1)
    typical = np.square(sizes).sum() / rows
    binomial, t = rows * share * (1 - share) + _DOUBT, stdtrit(count - 1, 0.975)

    def effective(spread: float) -> float:
        return float((Z / t) ** 2 / max(spread / binomial, 1))

    if not of_folds or count >= FEW_GROUPS:
        return effective(between + _DOUBT * typical)
    # Folds already count as half. So the doubt only caps them, at no less than a row a group.
    return min(effective(between), max(effective(_DOUBT * typical), 1 / typical / FOLD_SHARE))
