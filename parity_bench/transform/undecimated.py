"""Wavelet transforms that keep every sample, so that a band moves with its signal."""

import numpy as np
import pywt

from parity_bench.compute.arrays import Floats
from parity_bench.transform.bands import (
    Bands,
    Spans,
    frequencies,
    linear,
    octaves,
    without_rounding_error,
)

_GAP = 2  # a second detail step comes at most this many levels after the first


@linear
@frequencies(octaves)
def swt(signals: Floats, wavelet: str, level: int) -> Bands:
    """The bands of `pywt.swt` with `trim_approx=True`, but for signals of any length.

    Like that, it wraps around at the ends. Each filter is a product in the frequency domain.
    """
    length = signals.shape[1]
    filters = np.array(pywt.Wavelet(wavelet).filter_bank[:2])
    delays = np.arange(filters.shape[1]) - filters.shape[1] // 2
    spectrum = np.fft.rfft(signals)
    details = {}
    for depth in range(1, level + 1):
        kernels = np.zeros((2, length))
        np.add.at(kernels.T, delays * 2 ** (depth - 1) % length, filters.T)
        low, high = np.fft.rfft(kernels)
        details[f"D{depth}"] = np.fft.irfft(spectrum * high, length)
        spectrum *= low
    bands = {f"A{level}": np.fft.irfft(spectrum, length)} | dict(reversed(details.items()))
    return without_rounding_error(bands, signals)


def _packet_spans(level: int) -> Spans:
    """A second detail step narrows a band to its own octave."""
    spans = octaves(level)
    for depth in range(1, level + 1):
        low, high = spans[f"D{depth}"]
        for parent in ("", *(f"D{above}" for above in range(max(1, depth - _GAP), depth))):
            spans |= {f"{parent}D{depth}": (low, high), f"{parent}D{depth}x3": (low / 3, high / 3)}
    return spans


@frequencies(_packet_spans)
def swt_packet(signals: Floats, wavelet: str, level: int) -> Bands:
    """Undecimated packets with at most two detail steps, as deep as `level` and the length allow.

    `A2` and `D2` are the approximation and the detail at level 2, and `D2D4` is the level 4 detail
    of `D2`. `x3` marks a second tree with its taps three times as far apart, which fills in the
    octaves. Beyond its ends, a signal is its own mean.
    """
    from parity_bench.transform.convolution import convolved

    filters = np.array(pywt.Wavelet(wavelet).filter_bank[:2]) / np.sqrt(2)
    level = min(level, max(2, signals.shape[1].bit_length() - 1))
    mean = signals.mean(axis=1, keepdims=True)
    # Subtracting a sample first gives a constant signal exact zeros.
    centred = np.subtract(signals, signals[:, :1], dtype=np.float64, order="C")
    centred -= centred.mean(axis=1, keepdims=True)
    bands = {"A0": signals}
    for stretch, mark, levels in ((1, "", level), (3, "x3", level - 1)):
        parents = {"": centred}
        for depth in range(1, levels + 1):
            for name, band in list(parents.items()):
                low, detail = convolved(band, filters, stretch * 2 ** (depth - 1))
                parents[name] = low
                bands[f"{name}D{depth}{mark}"] = detail
            parents[f"D{depth}"] = bands[f"D{depth}{mark}"]
            parents.pop(f"D{depth - _GAP}", None)
            if stretch == 1:
                bands[f"A{depth}"] = parents[""] + mean
    return bands
