"""The revised study's controls: what is left of the result without a wavelet."""

import numpy as np

from parity_bench.compute.arrays import Floats
from parity_bench.transform.bands import Bands, frequencies, linear, octaves


@linear
def raw(signals: Floats) -> Bands:
    """The signals themselves."""
    return {"bits": signals}


@linear
@frequencies(octaves)
def pooling(signals: Floats, level: int) -> Bands:
    """Average neighbouring pairs, `level` times. A last sample with no partner is paired with 0."""
    for _ in range(level):
        padded = np.pad(signals, ((0, 0), (0, signals.shape[1] % 2)))
        signals = (padded[:, ::2] + padded[:, 1::2]) / 2
    return {f"A{level}": signals}


@linear
@frequencies(octaves)
def triangular(signals: Floats, level: int) -> Bands:
    """Filter with [1, 2, 1] / 4, zeros beyond the ends, and keep even samples, `level` times."""
    for _ in range(level):
        padded = np.pad(signals, ((0, 0), (1, 1)))
        signals = ((padded[:, :-2] + 2 * signals + padded[:, 2:]) / 4)[:, ::2]
    return {f"A{level}": signals}
