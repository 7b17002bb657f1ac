"""Paired tests of whether two configurations differ. A difference is first less second."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy import special
from statsmodels.stats.contingency_tables import mcnemar as statsmodels_mcnemar
from statsmodels.stats.multitest import multipletests

from parity_bench.arrays import Labels

ALPHA = 0.05


@dataclass(frozen=True)
class Difference:
    """An estimate, its 95% interval and its two-sided p-value."""

    value: float
    low: float
    high: float
    p: float


def mcnemar(first_correct: Labels, second_correct: Labels) -> Difference:
    """McNemar's exact test of accuracy on shared rows.

    The interval is Agresti and Min's, which keeps a width when the predictions are identical.
    """
    wins = int(np.count_nonzero(first_correct & ~second_correct))
    losses = int(np.count_nonzero(second_correct & ~first_correct))
    p = statsmodels_mcnemar([[0, wins], [losses, 0]], exact=True).pvalue
    padded = len(first_correct) + 2
    centre = (wins - losses) / padded
    error = np.sqrt(wins + losses + 1 - (wins - losses) ** 2 / padded) / padded
    margin = special.ndtri(1 - ALPHA / 2) * error
    return _difference((wins - losses) / len(first_correct), centre, margin, p)


def corrected_t(
    first: Sequence[float], second: Sequence[float], test_rows: int, training_rows: int
) -> Difference:
    """Nadeau and Bengio's t-test, whose variance allows for splits that overlap.

    Scores move in steps of one test row. The variance is at least that of rounding to such steps,
    so differences that never vary still give a finite statistic.
    """
    differences = np.subtract(first, second)
    count, mean = len(differences), differences.mean()
    variance = max(differences.var(ddof=1), 1 / (12 * test_rows**2))
    error = np.sqrt(variance * (1 / count + test_rows / training_rows))
    margin = special.stdtrit(count - 1, 1 - ALPHA / 2) * error
    return _difference(mean, mean, margin, 2 * special.stdtr(count - 1, -abs(mean) / error))


def holm(p_values: Sequence[float]) -> list[float]:
    return list(multipletests(p_values, method="holm")[1].tolist()) if p_values else []


def _difference(value: float, centre: float, margin: float, p: float) -> Difference:
    low, high = np.clip([centre - margin, centre + margin], -1, 1).tolist()
    return Difference(float(value), low, high, float(p))
