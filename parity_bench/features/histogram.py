"""A feature for bands whose values are codes, such as those of `sign_patterns`."""

from typing import Any

import numpy as np
from numba import njit
from numpy.typing import NDArray

from parity_bench.compute.arrays import Floats
from parity_bench.errors import InputError, check_int


def histogram(band: NDArray[Any], bins: int = 128) -> Floats:
    """The square root of each code's share of the time, which evens out the shares' noise."""
    check_int("feature.bins", bins, 2, 256)
    if band.dtype.kind not in "biu" or band.min() < 0 or band.max() >= bins:
        raise InputError(
            f"feature=histogram counts whole numbers from 0 to {bins - 1}, which this transform "
            "does not give. Use transform=sign_patterns, or feature=quantiles."
        )
    return _root_shares(np.ascontiguousarray(band, dtype=np.uint8), bins)


@njit(cache=True, nogil=True, error_model="numpy")
def _root_shares(band: NDArray[np.uint8], bins: int) -> Floats:
    """`numpy.bincount` would take one row at a time, as 64-bit integers."""
    rows, length = band.shape
    roots = np.sqrt(np.arange(length + 1) / length)
    found = np.empty((rows, bins))
    counts = np.empty(bins, np.uint32)
    for row in range(rows):
        counts[:] = 0
        for code in band[row]:
            counts[code] += 1
        for code in range(bins):
            found[row, code] = roots[counts[code]]
    return found
