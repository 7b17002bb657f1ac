"""Counts of true against predicted classes, and the figures that follow from them."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from math import lcm, nan
from statistics import NormalDist

import numpy as np
from numpy.typing import NDArray

from parity_bench.compute.arrays import Floats, Labels, Mask, Rows, is_unbalanced

Counts = NDArray[np.int64]
Z = NormalDist().inv_cdf(0.975)
# Each fold trains on the rows that the others score, which can double the variance of their sum.
FOLD_SHARE = 0.5
FEW_GROUPS = 25  # a fifth of fewer is too small a test set, so all are scored, in folds
_IMAGINED_ERRORS = 2  # each fills a whole group, since a few groups may hide a bad one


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
            positives = np.count_nonzero(labels)
            claimed = np.count_nonzero(predicted)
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
        if not isinstance(other, Confusion):
            return False
        return self.matrix == other.matrix and self.effective == other.effective

    @property
    def matrix(self) -> list[list[int]]:
        return list(self.counts.tolist())

    @cached_property
    def sizes(self) -> Counts:
        """The rows of each class."""
        return np.asarray(self.counts.sum(axis=1))

    @cached_property
    def _classes(self) -> list[tuple[int, int]]:
        """The hits and the rows of each class that has rows, as plain integers, which are fast."""
        pairs = zip(self.counts.diagonal().tolist(), self.sizes.tolist(), strict=True)
        return [(hits, size) for hits, size in pairs if size]

    @cached_property
    def rows(self) -> int:
        return sum(size for _, size in self._classes)

    @property
    def accuracy(self) -> float:
        return sum(hits for hits, _ in self._classes) / self.rows if self.rows else nan

    @cached_property
    def balanced_accuracy(self) -> float:
        """The mean recall of the classes that have rows. NaN where only one has."""
        if len(self._classes) < 2:
            return nan
        # One division of integers, so that equal values are equal floats and ties stay ties.
        common = lcm(*(size for _, size in self._classes))
        total = sum(hits * common // size for hits, size in self._classes)
        return total / (common * len(self._classes))

    @property
    def by_class(self) -> dict[str, Floats]:
        """Each class's precision, recall and F1. NaN where there are no rows to divide by."""
        hits = self.counts.diagonal()
        claimed = self.counts.sum(axis=0)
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
        return max(size for _, size in self._classes) / self.rows

    @cached_property
    def unbalanced(self) -> bool:
        return is_unbalanced(self.sizes)

    @property
    def is_grouped(self) -> bool:
        """Whether groups have lowered the effective sample size."""
        return self.effective not in (1, FOLD_SHARE)

    @property
    def interval(self) -> tuple[float, float]:
        """The 95% Wilson interval of the accuracy."""
        low, high = self._wilson[:, 0].tolist()
        # Leaving out a group of one class biases the model against it, so noise scores low.
        return low, max(high, self.chance) if self.is_grouped else high

    @property
    def balanced_interval(self) -> tuple[float, float]:
        """A 95% interval that adds up the recalls' Wilson margins in quadrature."""
        margins = self._wilson[:, 2:] - [hits / size for hits, size in self._classes]
        below, above = (np.linalg.norm(margins, axis=1) / len(self._classes)).tolist()
        low = self.balanced_accuracy - below
        high = self.balanced_accuracy + above
        if not self.is_grouped:
            return low, high
        # A group's classes rise and fall together, so the classes' errors do not cancel.
        whole_low, whole_high = self._wilson[:, 1].tolist()
        return min(low, whole_low), max(high, whole_high, self.chance)

    @cached_property
    def _wilson(self) -> Floats:
        return _wilson_ends([self])[0]

    @staticmethod
    def prepare_intervals(many: Sequence["Confusion"]) -> None:
        """Compute their intervals in one call, which takes a tenth of the time of a call each."""
        for one, ends in zip(many, _wilson_ends(many) if many else [], strict=True):
            vars(one)["_wilson"] = ends


def _wilson_ends(many: Sequence[Confusion]) -> list[Floats]:
    """For each, the lower and upper ends of its accuracy, its balanced accuracy and its recalls."""
    from statsmodels.stats.proportion import proportion_confint

    proportions = []
    ends = []
    for one in many:
        recalls = [(hits / size, size) for hits, size in one._classes]
        own = [(one.accuracy, one.rows), (one.balanced_accuracy, one.rows), *recalls]
        proportions += [(share, rows * one.effective) for share, rows in own]
        ends.append(len(proportions))
    shares, sizes = np.array(proportions).T
    low, high = proportion_confint(shares * sizes, sizes, method="wilson")
    return np.hsplit(np.array([np.minimum(low, shares), np.maximum(high, shares)]), ends[:-1])


def _effective_share(correct: Mask, groups: Rows, of_folds: bool) -> float:
    """Korn and Graubard's effective size: from the spread between groups, and Student's t."""
    from scipy.special import stdtrit

    _, places, sizes = np.unique(groups, return_inverse=True, return_counts=True)
    count = len(sizes)
    rows = len(correct)
    if count == rows:
        return 1.0
    if count == 1:
        return 1e-9  # one group says nothing of the next
    share = correct.mean()
    between = np.square(np.bincount(places, correct) - share * sizes).sum() * count / (count - 1)
    typical = np.square(sizes).sum() / rows
    binomial = rows * share * (1 - share) + _IMAGINED_ERRORS
    t = stdtrit(count - 1, 0.975)

    def effective(spread: float) -> float:
        return float((Z / t) ** 2 / max(spread / binomial, 1))

    if not of_folds or count >= FEW_GROUPS:
        return effective(between + _IMAGINED_ERRORS * typical)
    # Folds already count as half, so the imagined errors only cap them, at a row a group or more.
    cap = max(effective(_IMAGINED_ERRORS * typical), 1 / typical / FOLD_SHARE)
    return float(min(effective(between), cap))
