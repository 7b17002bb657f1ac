"""A feature for the magnitudes of `cwt` and `stft`: how a band's power rises and falls."""

import numpy as np
from numba import njit

from parity_bench.compute.arrays import FLAT, Floats
from parity_bench.errors import check_int
from parity_bench.features.statistics import SILENCE

_QUIET = 1e-3  # the power's floor, as a share of its band's mean


def envelope(band: Floats, parts: int = 6) -> dict[str, Floats]:
    """The log power's mean in each of `parts` stretches of time, its deviation and its extremes."""
    names = [f"part{n + 1}" for n in range(check_int("feature.parts", parts, 1, 1000))]
    power = np.square(band, dtype=np.float64, order="C")
    power += (_QUIET / band.shape[1] * np.einsum("ij->i", power) + SILENCE)[:, None]
    found = _summaries(np.log(power, out=power), parts)
    return dict(zip([*names, "std", "min", "max"], found.T, strict=True))


@njit(cache=True, nogil=True, fastmath=True, error_model="numpy")
def _summaries(levels: Floats, parts: int) -> Floats:
    """NumPy is slow to reduce rows as short as a decimated band's."""
    rows, length = levels.shape
    found = np.empty((rows, parts + 3))
    edges = np.arange(parts + 1) * length // parts
    for row in range(rows):
        values = levels[row]
        for part in range(parts):  # a band that is shorter than `parts` repeats its values
            start = edges[part]
            end = max(edges[part + 1], edges[part] + 1)
            total = 0.0
            for at in range(start, end):
                total += values[at]
            found[row, part] = total / (end - start)
        total = squares = 0.0
        least = most = values[0]
        for value in values:
            total += value - values[0]
            squares += (value - values[0]) ** 2
            least = min(least, value)
            most = max(most, value)
        variance = squares / length - (total / length) ** 2
        found[row, parts] = np.sqrt(variance) if most - least > FLAT else 0.0
        found[row, parts + 1] = least
        found[row, parts + 2] = most
    return found
