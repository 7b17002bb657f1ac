"""Paired tests of whether two configurations differ. A difference is first less second."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import SupportsFloat

import numpy as np
from scipy import special

from parity_bench.arrays import Labels, Mask, Rows
from parity_bench.result.confusion import Z
from parity_bench.result.evaluation import Predictions

ALPHA = 0.05
MCNEMAR, SCORE, CORRECTED_T = "McNemar", "balanced score", "corrected t"
# A model's scores on two overlapping splits agree for two reasons: shared test rows, which Nadeau
# and Bengio allow for, and rows that swap between training and test, which can add as much again.
_WHOLE_OVERLAP = 2


@dataclass(frozen=True)
class Difference:
    """One test's estimate, its 95% interval and its two-sided p-value."""

    test: str
    value: float
    low: float
    high: float
    p: float


def on_unseen_rows(first: Predictions, second: Predictions) -> Difference:
    """Compare two models on the rows that have a twin in training for neither."""
    rows = first.unseen_by_both(second)
    if len(np.unique(first.label[rows])) < 2:
        return Difference(SCORE, 0.0, -1.0, 1.0, 1.0)
    groups = None if first.group is None else first.group[rows]
    return on_rows(first.correct[rows], second.correct[rows], first.label[rows], groups)


def on_rows(first: Mask, second: Mask, labels: Labels, groups: Rows | None = None) -> Difference:
    """Compare balanced accuracy, given which of the same rows each configuration got right."""
    sizes = np.bincount(labels)
    if groups is None and np.ptp(sizes) <= 1:  # balanced accuracy is then accuracy
        return mcnemar(first, second)
    return balanced_score(first, second, labels, groups)


def mcnemar(first: Mask, second: Mask) -> Difference:
    """McNemar's exact test of accuracy.

    The interval is Agresti and Min's, which keeps a width when the predictions are identical.
    """
    wins, losses = int(np.count_nonzero(first & ~second)), int(np.count_nonzero(second & ~first))
    p = 2 * special.bdtr(min(wins, losses), wins + losses, 0.5)
    padded = len(first) + 2
    centre = (wins - losses) / padded
    error = np.sqrt(wins + losses + 1 - (wins - losses) ** 2 / padded) / padded
    return _difference(MCNEMAR, (wins - losses) / len(first), centre, Z * error, p)


def balanced_score(first: Mask, second: Mask, labels: Labels, groups: Rows | None) -> Difference:
    """A score test of the difference in balanced accuracy, with groups as the independent units.

    A small class may show no disagreement by luck, so the observed variance can be far too small.
    If the true difference lies `d` away, the variance is at most `d` times one row's weight larger.
    The test uses that bound, as Wilson's interval does for a proportion.
    """
    sizes = np.bincount(labels)
    weights = (1 / (np.count_nonzero(sizes) * np.maximum(sizes, 1)))[labels]
    gains = (first.astype(float) - second) * weights
    value, step = gains.sum(), weights.max()
    residuals = gains - (np.bincount(labels, gains) / np.maximum(sizes, 1))[labels]
    count = len(labels)
    if groups is not None:
        # Not centred within the classes: a class may have only one group.
        places = np.unique(groups, return_inverse=True)[1]
        residuals, count = np.bincount(places, gains - value * weights), places.max() + 1
    if count < 2:
        return Difference(SCORE, float(value), -1.0, 1.0, 1.0)
    variance = np.square(residuals).sum() * count / (count - 1)
    t = special.stdtrit(count - 1, 1 - ALPHA / 2)
    margin = t * t * step / 2 + t * np.sqrt(variance + (t * step / 2) ** 2)
    statistic = abs(value) / np.sqrt(variance + step * abs(value)) if value else 0
    return _difference(SCORE, value, value, margin, 2 * special.stdtr(count - 1, -statistic))


def corrected_t(
    first: Sequence[float], second: Sequence[float], ratio: float, step: float, alone: bool
) -> Difference:
    """Nadeau and Bengio's t-test, whose variance allows for splits that overlap.

    `ratio` is test rows over training rows. One row can move a score by `step`, so the variance is
    at least that of rounding to such steps. `alone` says that no other test must agree with it.
    """
    differences = np.subtract(first, second)
    if len(differences := differences[~np.isnan(differences)]) < 2:
        return Difference(CORRECTED_T, 0.0, -1.0, 1.0, 1.0)
    count, mean = len(differences), differences.mean()
    variance = max(differences.var(ddof=1), step**2 / 12)
    error = np.sqrt(variance * (1 / count + ratio * (_WHOLE_OVERLAP if alone else 1)))
    margin = special.stdtrit(count - 1, 1 - ALPHA / 2) * error
    p = 2 * special.stdtr(count - 1, -abs(mean) / error)
    return _difference(CORRECTED_T, mean, mean, margin, p)


def agreed(differences: Sequence[Difference], p_values: Sequence[float]) -> float:
    """The p-value of all the tests finding a difference, and the same way round."""
    signs = {np.sign(difference.value) for difference in differences}
    return max(p_values) if len(signs) == 1 else 1.0


def holm(p_values: Sequence[float], family: int = 0) -> list[float]:
    """Holm's adjustment. `family` counts the tests that these were picked from, if more."""
    order = np.argsort(p_values, kind="stable")
    scaled = np.take(p_values, order) * (max(family, len(order)) - np.arange(len(order)))
    return list(np.minimum(np.maximum.accumulate(scaled), 1)[order.argsort()].tolist())


def _difference(
    test: str, value: float, centre: float, margin: float, p: SupportsFloat
) -> Difference:
    low, high = max(centre - margin, -1), min(centre + margin, 1)
    return Difference(test, float(value), float(low), float(high), min(float(p), 1))
