"""Transforms over the whole signal, with their coefficients grouped by octave."""

import numpy as np

from parity_bench.arrays import Floats
from parity_bench.errors import InputError
from parity_bench.transform.bank import Bands, linear


def fourier(signals: Floats) -> Bands:
    """Magnitudes of the orthonormal Fourier transform, from the mean (F0) to the top frequency."""
    return _octaves("F", np.abs(np.fft.rfft(signals, axis=1, norm="ortho")))


@linear
def hadamard(signals: Floats) -> Bands:
    """The orthonormal Walsh-Hadamard transform, ordered by the number of sign changes."""
    length = signals.shape[1]
    if length.bit_count() != 1:
        raise InputError(
            f"transform=hadamard needs a power of two for encoding.width, not {length}."
        )
    index = np.arange(length)
    walsh = (-1.0) ** np.bitwise_count(index[:, None] & index)
    sign_changes = np.count_nonzero(np.diff(walsh), axis=1)
    return _octaves("H", signals @ walsh[sign_changes.argsort()].T / np.sqrt(length))


def _octaves(prefix: str, spectrum: Floats) -> Bands:
    """Band 0 holds coefficient 0; band k holds those from 2^(k-1) to 2^k - 1."""
    count = (spectrum.shape[1] - 1).bit_length() + 1
    return {f"{prefix}{k}": spectrum[:, (1 << k) // 2 : 1 << k] for k in range(count)}
