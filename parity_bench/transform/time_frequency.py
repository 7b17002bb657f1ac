"""The scalogram and the spectrogram: a band for each frequency, with its magnitude over time."""

from functools import lru_cache
from typing import Any

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray
from scipy import fft

from parity_bench.compute.arrays import Floats, Places
from parity_bench.errors import InputError, check_int
from parity_bench.transform.bands import Bands, Spans, frequencies, without_rounding_error

_TOP = 0.45  # the highest band's centre, in cycles a sample
_MATRIX_UP_TO = 160  # samples; up to here a matrix product is faster than Fourier transforms
_REACH = 2.5  # the wavelet's envelope is exp(-t²), and is cut where t passes this


def _centres(length: int, voices: int, octaves: int) -> Floats:
    """A row for each octave, from the top down. The longest period is at most twice the length."""
    check_int("transform.voices", voices, 1, 32)
    fitting = min(check_int("transform.octaves", octaves, 1, 16), max(1, length.bit_length() - 2))
    return _TOP / 2 ** (np.arange(fitting)[:, None] + np.arange(voices) / voices)


def _cwt_spans(length: int, voices: int = 4, octaves: int = 6) -> Spans:
    half_step = 2 ** (0.5 / voices)
    centres = _centres(length, voices, octaves).ravel().tolist()
    return {f"C{n}": (f / half_step, min(0.5, f * half_step)) for n, f in enumerate(centres, 1)}


@frequencies(_cwt_spans)
def cwt(
    signals: Floats,
    voices: int = 4,
    octaves: int = 6,
    bandwidth: float = 1.5,
    decimate: bool = False,
) -> Bands:
    """The magnitudes of `pywt.cwt` with the complex Morlet wavelet `cmor{bandwidth}-1.0`.

    `C1` is centred on 0.45 cycles a sample, and there are `voices` bands to an octave below it.
    With `decimate`, the top octave keeps every second sample, the next every fourth, and so on.
    """
    if not isinstance(bandwidth, int | float) or not 1 <= bandwidth <= 100:
        raise InputError(f"transform.bandwidth must be a number from 1 to 100, not {bandwidth!r}.")
    length = signals.shape[1]
    _centres(length, voices, octaves)  # checks them, before they are a cache's key
    settings = voices, octaves, bandwidth, bool(decimate)
    if length > _MATRIX_UP_TO:
        found = _filtered(signals, *settings)
    else:
        found = [(signals @ matrix).view(complex) for matrix in _matrices(length, *settings)]
    magnitudes = {str(at): np.abs(own).reshape(len(signals), -1) for at, own in enumerate(found)}
    stacks = without_rounding_error(magnitudes, signals).values()
    bands = [band for stack in stacks for band in np.split(stack, voices, axis=1)]
    return {f"C{number}": bands[number - 1] for number in range(len(bands), 0, -1)}


def _filtered(
    signals: Floats, voices: int, octaves: int, bandwidth: float, decimate: bool
) -> list[NDArray[np.complex128]]:
    """For each octave, the coefficients as signals × voices × time, but for their phase."""
    length = signals.shape[1]
    centres = _centres(length, voices, octaves)
    # Zeros follow the signal as far as the widest wavelet reaches, so that it does not wrap around.
    step = 2 ** len(centres)
    reach = int(_REACH * bandwidth**0.5 / centres.min())
    size = step * fft.next_fast_len(-(-(length + reach) // step))
    spectrum = fft.fft(signals, size)
    found = []
    for octave, own in enumerate(centres, start=1):
        hop = 2**octave if decimate else 1
        bins, responses = _morlet(tuple(own), bandwidth, size, hop)
        product = spectrum.take(bins, axis=1)
        product *= responses
        found.append(fft.ifft(product, overwrite_x=True)[..., : -(-length // hop)])
    return found


@lru_cache(maxsize=32)
def _matrices(length: int, *settings: Any) -> list[Floats]:
    """The coefficients of the identity, with their real and imaginary parts side by side."""
    found = _filtered(np.eye(length), *settings)
    return [np.ascontiguousarray(own).reshape(length, -1).view(np.float64) for own in found]


@lru_cache(maxsize=32)
def _morlet(
    centres: tuple[float, ...], bandwidth: float, size: int, hop: int
) -> tuple[Places, Floats]:
    """The size / hop Fourier bins around each centre, and the wavelet's spectrum there.

    A spectrum may be shifted, since that changes no magnitude. As in PyWavelets, a wavelet is
    averaged over each sample's width, and is centred only to within half a sample.
    """
    scales = 1 / np.array(centres)[:, None]
    bins = np.arange(size // hop) - size // hop // 2 + (size / scales).astype(np.intp)
    frequency = bins / size
    gaussian = np.sqrt(scales) * np.exp(-bandwidth * (np.pi * (scales * frequency - 1)) ** 2)
    delay = np.exp(-2j * np.pi * frequency * (0.5 - 8 * scales % 1))
    return bins % size, gaussian * np.sinc(frequency) * delay / hop


def _stft_spans(window: int = 64) -> Spans:
    edges = ((np.arange(window // 2 + 2) - 0.5) / window).clip(0, 0.5).tolist()
    return {f"B{k}": (edges[k], edges[k + 1]) for k in range(window // 2 + 1)}


@frequencies(_stft_spans)
def stft(signals: Floats, window: int = 64, hop: int | None = None) -> Bands:
    """The magnitudes of `scipy.signal.stft`, with Hann windows that overlap by half unless told.

    `Bk` is at k / `window` cycles a sample. Windows are centred on every `hop`th sample, and
    beyond its ends a signal is zero.
    """
    check_int("transform.window", window, 2, 2**13)
    hop = window // 2 if hop is None else check_int("transform.hop", hop, 1, window)
    hann = np.hanning(window + 1)[:-1]
    half = window // 2
    ends = half, half + -(signals.shape[1] + 2 * half - window) % hop
    frames = sliding_window_view(np.pad(signals, ((0, 0), ends)), window, axis=1)[:, ::hop]
    magnitudes = np.abs(fft.rfft(frames * (hann / hann.sum()))).transpose(2, 0, 1)
    bands = {f"B{k}": band for k, band in enumerate(np.ascontiguousarray(magnitudes))}
    return without_rounding_error(bands, signals)
