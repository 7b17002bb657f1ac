"""Statistics of a band. Each takes its coefficients, a row per integer.

A statistic returns one value per row, a matrix of them, or a dict of named columns.
"""

from collections.abc import Callable

import numpy as np

from parity_bench.arrays import Floats

Statistic = Callable[[Floats], Floats | dict[str, Floats]]

# Shape statistics divide by a sum of squares. Below this it is rounding error, and they give 0.
_NOISE = 1e-18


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


def entropy(band: Floats) -> Floats:
    """Shannon entropy, in bits, of the coefficients' shares of the band's energy."""
    total = energy(band)
    shares = band * band / np.where(total > _NOISE, total, np.inf)[:, None]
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
    centred = band - band.mean(axis=1, keepdims=True)
    spread = energy(centred)
    varies = spread > _NOISE * np.maximum(1, energy(band))
    return np.asarray(centred / np.where(varies, np.sqrt(spread / band.shape[1]), np.inf)[:, None])
