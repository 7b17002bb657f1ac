"""Wavelet transforms, on PyWavelets."""

import pywt

from parity_bench import limits
from parity_bench.arrays import Floats
from parity_bench.errors import check_int
from parity_bench.transform.bands import Bands, denoised, linear

WAVELETS: tuple[str, ...] = tuple(pywt.wavelist(kind="discrete"))
BOUNDARIES: tuple[str, ...] = tuple(pywt.Modes.modes)


def deepest_level(length: int, wavelet: str) -> int:
    """The deepest level that PyWavelets advises for a signal of this length, and at least 1."""
    return max(1, int(pywt.dwt_max_level(length, wavelet)))


def _step(signals: Floats, wavelet: str, boundary: str) -> tuple[Floats, Floats]:
    if signals.shape[1] == 1 and boundary.endswith("reflect"):
        boundary = "constant"  # one sample is its own reflection, which PyWavelets refuses
    approximation, detail = pywt.dwt(signals, wavelet, boundary, axis=1)
    return approximation, detail


@linear
def dwt(signals: Floats, wavelet: str, boundary: str, level: int) -> Bands:
    """The bands of `pywt.wavedec`, in its order, without its warning about deep levels."""
    approximation, details = signals, {}
    for depth in range(1, level + 1):
        approximation, details[f"D{depth}"] = _step(approximation, wavelet, boundary)
    return denoised({f"A{level}": approximation} | dict(reversed(details.items())), signals)


@linear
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
    return denoised(bands, signals)
