"""The inner loop of `swt_packet`. It has a file to itself, since importing Numba takes a while."""

import numpy as np
from numba import njit

from parity_bench.compute.arrays import Floats


@njit(cache=True, nogil=True)
def convolved(band: Floats, filters: Floats, spacing: int) -> Floats:
    """Each filter's centred response, with its taps `spacing` apart and zeros outside the band."""
    (rows, length) = band.shape
    taps = filters.shape[1]
    responses = np.empty((len(filters), rows, length))
    reach = (taps - 1) * spacing
    padded = np.zeros(length + reach)
    inside = padded[reach // 2 :]
    for row in range(rows):
        for at in range(length):
            inside[at] = band[row, at]
        for which in range(len(filters)):
            response = responses[which, row]
            weight = filters[which, 0]
            shifted = padded[reach:]
            for at in range(length):
                response[at] = weight * shifted[at]
            for tap in range(1, taps):
                weight = filters[which, tap]
                shifted = padded[reach - tap * spacing :]
                for at in range(length):
                    response[at] += weight * shifted[at]
    return responses
