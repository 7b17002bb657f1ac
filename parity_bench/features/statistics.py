"""Statistics of a band. Each takes its coefficients, a row per signal.

A statistic returns one value per row, a matrix of them, or a dict of named columns.
"""

from collections.abc import Callable

import numpy as np

from parity_bench.arrays import Floats
from parity_bench.errors import check_int

Statistic = Callable[[Floats], Floats | dict[str, Floats]]

_FLAT = 1e-18  # a variance below this share of the mean square is rounding error


def mav(band: Floats) -> Floats:
    """Mean absolute value."""
    return np.asarray(np.abs(band).sum(axis=1) / band.shape[1])


def energy(band: Floats) -> Floats:
    """Sum of squares."""
    return np.asarray(np.einsum("ij,ij->i", band, band))


def l2(band: Floats) -> Floats:
    """Euclidean norm."""
    return np.sqrt(energy(band))


def classic(band: Floats) -> dict[str, Floats]:
    """The first study's three statistics."""
    return {"energy": energy(band), "l2": l2(band), "mav": mav(band)}


def std(band: Floats) -> Floats:
    """Standard deviation."""
    centred = band - band.mean(axis=1, keepdims=True)
    spread = energy(centred)
    return np.asarray(np.sqrt(np.where(spread > _FLAT * energy(band), spread, 0) / band.shape[1]))


def quantiles(band: Floats, count: int = 5) -> dict[str, Floats]:
    """Evenly spaced quantiles, from the minimum to the maximum."""
    shares = np.linspace(0, 1, check_int("feature.count", count, 2, 1001))
    ordered, places = np.sort(band, axis=1), shares * (band.shape[1] - 1)
    below, above = ordered[:, np.floor(places).astype(int)], ordered[:, np.ceil(places).astype(int)]
    values = below + (above - below) * (places % 1)  # as numpy.quantile, in a fifth of its time
    return {f"q{100 * share:.4g}": column for share, column in zip(shares, values.T, strict=True)}


def entropy(band: Floats) -> Floats:
    """Shannon entropy, in bits, of the coefficients' shares of the band's energy."""
    total = energy(band)
    shares = band * band / np.where(total > 0, total, np.inf)[:, None]
    return np.asarray(-(shares * np.log2(shares + np.finfo(float).tiny)).sum(axis=1))


def skewness(band: Floats) -> Floats:
    """Third standardised moment."""
    z = _standardised(band)
    return np.asarray((z * z * z).mean(axis=1))


def kurtosis(band: Floats) -> Floats:
    """Fourth standardised moment, less the normal distribution's 3."""
    fourth = np.square(np.square(_standardised(band))).mean(axis=1)
    return np.where(fourth > 0, fourth - 3, 0.0)


def coefficients(band: Floats) -> Floats:
    """No summary: every coefficient is a feature."""
    return band


def _standardised(band: Floats) -> Floats:
    deviation = std(band)
    centred = band - band.mean(axis=1, keepdims=True)
    return np.asarray(centred / np.where(deviation > 0, deviation, np.inf)[:, None])
