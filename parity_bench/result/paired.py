"""Paired tests of whether two configurations differ. A difference is first less second."""

import gc
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, SupportsFloat

import numpy as np
from numpy.typing import NDArray
from scipy import special

from parity_bench.compute.arrays import Floats, Labels, Mask, Rows
from parity_bench.result.confusion import Z

ALPHA = 0.05
MCNEMAR = "McNemar"
SCORE = "balanced score"
CORRECTED_T = "corrected t"
BY_GROUP = "balanced score on folds"
PLACES = {
    CORRECTED_T: "over the splits",
    MCNEMAR: "on the test rows",
    SCORE: "on the test rows",
    BY_GROUP: "over the groups",
}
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


@dataclass(frozen=True, eq=False)
class Hits:
    """Which rows a configuration got right; for several together, the share of them that did."""

    correct: NDArray[Any]
    labels: Labels
    groups: Rows | None = None

    @property
    def weights(self) -> Floats:
        """Each row's part in the balanced accuracy."""
        sizes = np.bincount(self.labels)
        return np.asarray(1 / (np.count_nonzero(sizes) * sizes[self.labels]))


def on_rows(first: Hits, second: Hits, share: float = 1) -> Difference | None:
    """Compare balanced accuracy. Each row counts as this `share` of one, as those of folds do.

    None if the rows hold one class or one group, which leaves nothing to test.
    """
    sizes = np.bincount(first.labels)
    if np.count_nonzero(sizes) < 2:
        return None
    single_runs = first.correct.dtype == second.correct.dtype == bool
    independent = first.groups is None and share == 1
    if single_runs and independent and np.ptp(sizes) <= 1:  # balanced accuracy is then accuracy
        return mcnemar(first.correct, second.correct)
    return balanced_score(first, second, share)


def mcnemar(first: Mask, second: Mask) -> Difference:
    """McNemar's exact test of accuracy.

    The interval is Agresti and Min's, which keeps a width when the predictions are identical.
    """
    from statsmodels.stats import contingency_tables

    wins = int(np.count_nonzero(first & ~second))
    losses = int(np.count_nonzero(second & ~first))
    p = contingency_tables.mcnemar([[0, wins], [losses, 0]], exact=True).pvalue
    padded = len(first) + 2
    centre = (wins - losses) / padded
    error = np.sqrt(wins + losses + 1 - (wins - losses) ** 2 / padded) / padded
    return _difference(MCNEMAR, (wins - losses) / len(first), centre, Z * error, p)


def balanced_score(first: Hits, second: Hits, share: float) -> Difference | None:
    """A score test of the difference in balanced accuracy, with groups as the independent units.

    The two may have other rows of the same groups. A small class may show no disagreement by luck,
    so the observed variance can be far too small. If the true difference lies `d` away, the
    variance is at most `d` times one row's weight larger. The test uses that bound, as Wilson's
    interval does for a proportion.
    """
    ours, our_residuals = _residuals(first)
    theirs, their_residuals = _residuals(second)
    value = round(ours - theirs, 12)
    residuals = our_residuals - their_residuals
    if (count := len(residuals)) < 2:
        return None
    variance = np.square(residuals).sum() * count / (count - 1) / share
    step = first.weights.max() / share
    t = special.stdtrit(count - 1, 1 - ALPHA / 2)
    margin = t * t * step / 2 + t * np.sqrt(variance + (t * step / 2) ** 2)
    statistic = abs(value) / np.sqrt(variance + step * abs(value)) if value else 0
    return _difference(SCORE, value, value, margin, 2 * special.stdtr(count - 1, -statistic))


def _residuals(hits: Hits) -> tuple[float, Floats]:
    """The balanced accuracy, and the residual of each independent unit: a row, or a group."""
    weights = hits.weights
    gains = hits.correct * weights
    if hits.groups is None:
        means = np.bincount(hits.labels, gains) / np.bincount(hits.labels).clip(1)
        return gains.sum(), gains - means[hits.labels]
    places = np.unique(hits.groups, return_inverse=True)[1]  # a class may have only one group
    return gains.sum(), np.asarray(np.bincount(places, gains - gains.sum() * weights), float)


def corrected_t(differences: Floats, ratio: float, step: float, alone: bool) -> Difference:
    """Nadeau and Bengio's t-test of a difference on each split. It allows for splits that overlap.

    `ratio` is test rows over training rows. One row can move a score by `step`, so the variance is
    at least that of rounding to such steps. `alone` says that no other test must agree with it.
    """
    count = len(differences)
    mean = differences.mean()
    variance = max(differences.var(ddof=1), step**2 / 12)
    error = np.sqrt(variance * (1 / count + ratio * (_WHOLE_OVERLAP if alone else 1)))
    margin = special.stdtrit(count - 1, 1 - ALPHA / 2) * error
    p = 2 * special.stdtr(count - 1, -abs(mean) / error)
    return _difference(CORRECTED_T, mean, mean, margin, p)


def adjusted(p_values: Sequence[float], picked_from: int = 0) -> list[float]:
    """Holm's adjustment. Where these tests were picked from more, Bonferroni's for all of those."""
    from statsmodels.stats.multitest import multipletests

    if picked_from > len(p_values) or len(p_values) < 2:
        return [min(1, p * max(1, picked_from)) for p in p_values]
    gc.freeze()  # statsmodels runs the garbage collector, which would walk every object there is
    try:
        return list(multipletests(p_values, method="holm")[1].tolist())
    finally:
        gc.unfreeze()


def _difference(
    test: str, value: float, centre: float, margin: float, p: SupportsFloat
) -> Difference:
    low = max(centre - margin, -1)
    high = min(centre + margin, 1)
    return Difference(test, float(value), float(low), float(high), min(float(p), 1))
