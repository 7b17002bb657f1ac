"""Statistics of a band. Each takes its coefficients, a row per signal.

A statistic returns one value per row, a matrix of them, or a dict of named columns.
"""

from collections.abc import Callable

import numpy as np

from parity_bench.compute.arrays import FLAT, Floats, Places
from parity_bench.errors import check_int

Statistic = Callable[[Floats], Floats | dict[str, Floats]]

SILENCE = 1e-30  # is added to an energy, so that its logarithm is finite


def mav(band: Floats) -> Floats:
    """Mean absolute value."""
    return np.asarray(np.abs(band).sum(axis=1) / band.shape[1])


def energy(band: Floats) -> Floats:
    """Sum of squares."""
    return np.asarray(np.einsum("ij,ij->i", band, band))


def log_energy(band: Floats, parts: int = 1) -> Floats | dict[str, Floats]:
    """The natural logarithm of the sum of squares, in each of `parts` stretches of time."""
    if check_int("feature.parts", parts, 1, 1000) == 1:
        return np.log(energy(band) + SILENCE)
    sums, _ = stretch_sums(np.square(band, dtype=np.float64), parts)
    return {f"part{n}": column for n, column in enumerate(np.log(sums + SILENCE), start=1)}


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
    return np.asarray(np.sqrt(np.where(spread > FLAT**2 * energy(band), spread, 0) / band.shape[1]))


def quantiles(band: Floats, count: int = 5) -> dict[str, Floats]:
    """Evenly spaced quantiles, from the minimum to the maximum."""
    shares = np.linspace(0, 1, check_int("feature.count", count, 2, 1001))
    ordered = np.sort(band, axis=1)
    places = shares * (band.shape[1] - 1)
    below = ordered[:, np.floor(places).astype(int)]
    above = ordered[:, np.ceil(places).astype(int)]
    values = below + (above - below) * (places % 1)  # as numpy.quantile, in a fifth of its time
    return {f"q{100 * share:.4g}": column for share, column in zip(shares, values.T, strict=True)}


def entropy(band: Floats) -> Floats:
    """Shannon entropy, in bits, of the coefficients' shares of the energy. 0 for a flat band."""
    shares = band * band / np.where(std(band) > 0, energy(band), np.inf)[:, None]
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


def stretched(band: Floats) -> Floats:
    """Every coefficient, for signals of any lengths. `Layout` resamples them to one length."""
    return band


def stretch_sums(band: Floats, parts: int) -> tuple[Floats, Places]:
    """A row for each of `parts` stretches, and their sizes. A shorter band repeats its values."""
    edges = np.arange(parts + 1) * band.shape[1] // parts
    sums = np.add.reduceat(band, edges[:-1], axis=1)
    return np.ascontiguousarray(sums.T), np.diff(edges).clip(1)[:, None]


def _standardised(band: Floats) -> Floats:
    deviation = std(band)
    centred = band - band.mean(axis=1, keepdims=True)
    return np.asarray(centred / np.where(deviation > 0, deviation, np.inf)[:, None])
