"""Wavelet transforms, on PyWavelets."""

from functools import cache, lru_cache

import numpy as np
import pywt

from parity_bench.compute import limits
from parity_bench.compute.arrays import Floats
from parity_bench.errors import check_int
from parity_bench.transform.bands import (
    Bands,
    Spans,
    every_level,
    frequencies,
    linear,
    octaves,
    without_rounding_error,
)

WAVELETS: tuple[str, ...] = tuple(pywt.wavelist(kind="discrete"))
BOUNDARIES: tuple[str, ...] = tuple(pywt.Modes.modes)
_MATRIX_UP_TO = 256  # samples; up to here a matrix product is faster than filtering
_wavelet = cache(pywt.Wavelet)


def deepest_level(length: int, wavelet: str) -> int:
    """The deepest level that PyWavelets advises for a signal of this length, and at least 1."""
    return max(1, int(pywt.dwt_max_level(length, wavelet)))


def _step(signals: Floats, wavelet: str, boundary: str) -> tuple[Floats, Floats]:
    if signals.shape[1] == 1 and boundary.endswith("reflect"):
        boundary = "constant"  # one sample is its own reflection, which PyWavelets refuses
    approximation, detail = pywt.dwt(signals, _wavelet(wavelet), boundary, axis=1)
    return approximation, detail


@linear
def dwt_levels(signals: Floats, wavelet: str, boundary: str, level: int) -> Bands:
    """The bands that `dwt` has at any level up to this one."""
    names = [f"{kind}{depth}" for depth in range(1, level + 1) for kind in "AD"]
    return _dwt_bands(signals, wavelet, boundary, level, names)


@linear
@frequencies(octaves)
@every_level(dwt_levels)
def dwt(signals: Floats, wavelet: str, boundary: str, level: int) -> Bands:
    """The bands of `pywt.wavedec`, in its order, without its warning about deep levels."""
    names = [f"A{level}", *(f"D{depth}" for depth in range(level, 0, -1))]
    return _dwt_bands(signals, wavelet, boundary, level, names)


def _dwt_bands(signals: Floats, wavelet: str, boundary: str, level: int, names: list[str]) -> Bands:
    if signals.shape[1] <= _MATRIX_UP_TO:
        matrices = _matrices(signals.shape[1], wavelet, boundary, level)
        return without_rounding_error({name: signals @ matrices[name] for name in names}, signals)
    bands = {"A0": signals}
    for depth in range(1, level + 1):
        bands = _deeper(bands, wavelet, boundary, depth)
    return without_rounding_error({name: bands[name] for name in names}, signals)


def _deeper(bands: Bands, wavelet: str, boundary: str, depth: int) -> Bands:
    approximation, detail = _step(bands[f"A{depth - 1}"], wavelet, boundary)
    return bands | {f"A{depth}": approximation, f"D{depth}": detail}


@lru_cache(maxsize=32)
def _matrices(length: int, wavelet: str, boundary: str, level: int) -> Bands:
    """Every boundary mode is linear, so the bands of the identity do the cascade's work."""
    above = _matrices(length, wavelet, boundary, level - 1) if level > 1 else {"A0": np.eye(length)}
    return _deeper(above, wavelet, boundary, level)


def _leaves(level: int) -> Spans:
    """Each detail step mirrors the spectrum, so the paths rise in the order of a Gray code."""
    codes = (f"{at ^ at >> 1:0{level}b}" for at in range(2**level))
    paths = (code.replace("0", "a").replace("1", "d") for code in codes)
    return {
        path: (at / 2 ** (level + 1), (at + 1) / 2 ** (level + 1)) for at, path in enumerate(paths)
    }


@linear
@frequencies(_leaves)
def packet(signals: Floats, wavelet: str, boundary: str, level: int) -> Bands:
    """The leaves of the full packet tree, named by their paths: `aaa`, `aad`, ..., `ddd`."""
    check_int("level under transform=packet", level, 1, limits.PACKET_LEVEL)
    bands = {"": signals}
    for _ in range(level):
        bands = {
            path + turn: child
            for path, band in bands.items()
            for turn, child in zip("ad", _step(band, wavelet, boundary), strict=True)
        }
    return without_rounding_error(bands, signals)
