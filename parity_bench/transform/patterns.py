"""A transform that says how bands move together, where the others describe each band alone."""

from typing import Any

import numpy as np
from numba import njit
from numpy.typing import NDArray

from parity_bench.compute.arrays import FLAT, Floats

_BOXES = 8


def sign_patterns(signals: Floats) -> dict[str, NDArray[Any]]:
    """At each sample and scale, the signs of seven Haar packet details as a number below 128.

    The band `S4` sums the 32 samples around each one in eight boxes of 4. Bit k of its value is
    set if row k + 1 of `scipy.linalg.hadamard(8)` gives those sums a positive product. Boxes grow
    by half octaves, up to an eighth of the length. Beyond its ends, a signal is its own mean. The
    band `D4` is the same for the differences between its samples.
    """
    noise = FLAT * np.abs(signals).max(axis=1)
    half_octaves = int(2 * np.log2(max(1, signals.shape[1] / _BOXES))) + 1
    widths = sorted({round(2 ** (step / 2)) for step in range(half_octaves)})
    centred = signals - signals.mean(axis=1, keepdims=True)
    bands: dict[str, NDArray[Any]] = {}
    # The running sum of the differences is the signal, less its first sample.
    for kind, sums in (("S", centred.cumsum(axis=1)), ("D", centred - centred[:, :1])):
        codes = _codes(np.ascontiguousarray(sums), np.array(widths), noise)
        bands |= {f"{kind}{width}": band for width, band in zip(widths, codes, strict=True)}
    return bands


@njit(cache=True, nogil=True)
def _codes(sums: Floats, widths: NDArray[np.intp], noise: Floats) -> NDArray[np.uint8]:
    """`sums` are the signals' running sums, so a box is the difference of two."""
    rows, length = sums.shape
    codes = np.empty((len(widths), rows, length), np.uint8)
    reach = _BOXES // 2 * widths[-1]
    padded = np.zeros(length + 2 * reach + 1)
    boxes = np.empty(length + 2 * reach)
    for row in range(rows):
        padded[reach + 1 : reach + 1 + length] = sums[row]
        padded[reach + 1 + length :] = sums[row, -1]
        for scale, width in enumerate(widths):
            starts = padded[reach - _BOXES // 2 * width :]
            ends = starts[width:]
            for at in range(length + (_BOXES - 1) * width):
                boxes[at] = ends[at] - starts[at]
            _signs(boxes, width, noise[row] * width, codes[scale, row])
    return codes


@njit(cache=True, nogil=True)
def _signs(boxes: Floats, width: int, noise: float, codes: NDArray[np.uint8]) -> None:
    """Three butterfly steps give the seven details."""
    a, b, c, d = boxes, boxes[width:], boxes[2 * width :], boxes[3 * width :]
    e, f, g, h = boxes[4 * width :], boxes[5 * width :], boxes[6 * width :], boxes[7 * width :]
    for at in range(len(codes)):
        sum1, sum2, sum3, sum4 = a[at] + b[at], c[at] + d[at], e[at] + f[at], g[at] + h[at]
        gap1, gap2, gap3, gap4 = a[at] - b[at], c[at] - d[at], e[at] - f[at], g[at] - h[at]
        codes[at] = (
            ((gap1 + gap2) + (gap3 + gap4) > noise)
            | ((sum1 - sum2) + (sum3 - sum4) > noise) << 1
            | ((gap1 - gap2) + (gap3 - gap4) > noise) << 2
            | ((sum1 + sum2) - (sum3 + sum4) > noise) << 3
            | ((gap1 + gap2) - (gap3 + gap4) > noise) << 4
            | ((sum1 - sum2) - (sum3 - sum4) > noise) << 5
            | ((gap1 - gap2) - (gap3 - gap4) > noise) << 6
        )
