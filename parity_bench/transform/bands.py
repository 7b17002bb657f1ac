"""What every transform returns, and what it may say of itself."""

from collections.abc import Callable
from typing import TypeVar

import numpy as np

from parity_bench.compute.arrays import Floats
from parity_bench.errors import InputError

Bands = dict[str, Floats]
Transform = Callable[..., Bands]
Spans = dict[str, tuple[float, float]]  # each band's frequencies, in cycles a sample
Marked = TypeVar("Marked", bound=Transform)

# A coefficient below this share of its signal's peak is rounding error.
NOISE = 1e-12
# Some wavelets are tabulated to twelve digits only, and leave more than that of a flat signal.
_LEFT_OF_FLAT = 1e-8


def linear(transform: Marked) -> Marked:
    """Mark a transform as linear, which lets a matrix product do its work on bits."""
    transform.__dict__["linear"] = True
    return transform


def frequencies(spans: Callable[..., Spans]) -> Callable[[Marked], Marked]:
    """Say what a transform's bands hold. `spans` takes `length`, and any of its settings."""

    def mark(transform: Marked) -> Marked:
        transform.__dict__["frequencies"] = spans
        return transform

    return mark


def every_level(cascade: Transform) -> Callable[[Marked], Marked]:
    """Name a transform that gives this one's bands for all levels at once, for a search."""

    def mark(transform: Marked) -> Marked:
        transform.__dict__["every_level"] = cascade
        return transform

    return mark


def octaves(level: int) -> Spans:
    """Of the details and approximations of a wavelet transform."""
    spans = {f"A{depth}": (0.0, 0.5 ** (depth + 1)) for depth in range(level + 1)}
    return spans | {f"D{depth}": (0.5 ** (depth + 1), 0.5**depth) for depth in range(1, level + 1)}


def without_rounding_error(bands: Bands, signals: Floats) -> Bands:
    """Make exact zeros of what is zero but for rounding, or a scaler would make a feature of it."""
    least = signals.min(axis=1, keepdims=True)
    most = signals.max(axis=1, keepdims=True)
    peak = np.maximum(most, -least)
    floor = peak * np.where(most - least <= NOISE * peak, _LEFT_OF_FLAT, NOISE)
    for band in bands.values():
        np.putmask(band, np.abs(band) < floor, 0)
    return bands


def checked(bands: object, rows: int) -> Bands:
    def is_band(band: object) -> bool:
        if not isinstance(band, np.ndarray):
            return False
        return band.ndim == 2 and len(band) == rows and band.size > 0 and band.dtype.kind in "biuf"

    if not isinstance(bands, dict) or not bands or not all(map(is_band, bands.values())):
        raise InputError(
            "A transform must return a dict of bands, each a real array with a row per signal."
        )
    return bands
