"""Transforms over the whole signal, with their coefficients grouped by octave."""

import numpy as np

from parity_bench.compute.arrays import Floats
from parity_bench.errors import InputError
from parity_bench.transform.bands import Bands, Spans, frequencies, linear, without_rounding_error


def _fourier_spans(length: int) -> Spans:
    bins = _octaves("F", np.fft.rfftfreq(length)[None].astype(float))
    return {name: (float(own.min()), float(own.max())) for name, own in bins.items()}


@frequencies(_fourier_spans)
def fourier(signals: Floats, longest: int | None = None) -> Bands:
    """Magnitudes of the orthonormal Fourier transform, from the mean (F0) to the top frequency.

    The octaves are those of a signal of the `longest` length, so that a band holds the same
    frequencies whatever the length. One that is too narrow for this length gets the next bin.
    """
    length = signals.shape[1]
    longest = longest or length
    spectrum = np.abs(np.fft.rfft(signals, axis=1, norm="ortho"))
    bands = {"F0": spectrum[:, :1]}
    for octave in range(1, (longest // 2).bit_length() + 1):
        low, high = (-(-(length << edge) // longest) for edge in (octave - 1, octave))
        low = min(low, length // 2)
        bands[f"F{octave}"] = spectrum[:, low : max(high, low + 1)]
    return without_rounding_error(bands, signals)


@linear
def hadamard(signals: Floats) -> Bands:
    """The orthonormal Walsh-Hadamard transform, ordered by the number of sign changes."""
    length = signals.shape[1]
    if length.bit_count() != 1:
        raise InputError(
            f"transform=hadamard needs signals whose length is a power of two, not {length}. "
            "Change encoding.width, or the transform."
        )
    # Each pass splits every part into sums and differences, in the order of their sign changes.
    parts = signals[:, None, :]
    while parts.shape[2] > 1:
        sums = parts[..., ::2] + parts[..., 1::2]
        differences = parts[..., ::2] - parts[..., 1::2]
        pairs = np.stack([sums, differences], axis=2)
        pairs[:, 1::2] = pairs[:, 1::2, ::-1].copy()
        parts = pairs.reshape(len(signals), -1, pairs.shape[3])
    return without_rounding_error(_octaves("H", parts[..., 0] / np.sqrt(length)), signals)


def _octaves(prefix: str, spectrum: Floats) -> Bands:
    """Band 0 holds coefficient 0; band k holds those from 2^(k-1) to 2^k - 1."""
    count = (spectrum.shape[1] - 1).bit_length() + 1
    return {f"{prefix}{k}": spectrum[:, (1 << k) // 2 : 1 << k] for k in range(count)}
