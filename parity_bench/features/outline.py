"""A description of a band that needs no sorting, and so is quicker than `profile`."""

import numpy as np
from numba import njit

from parity_bench.compute.arrays import FLAT, Floats

_NAMES = (
    *("min", "max", "spread", "high", "low", "upper_tail", "lower_tail"),
    *("above_mean", "far_above", "far_below", "positive", "crossings", "rising", "turns"),
    *("roughness", "positive_time", "spread_time"),
)


def outline(band: Floats) -> dict[str, Floats]:
    """How large a band's values are, how they are distributed, and how they change over time.

    `spread` is their mean distance from their mean, and a value is *far* if it lies beyond that.
    `far_above` and `far_below` are the shares of such values, the two tails their mean excess in
    spreads, and `high` and `low` their typical size. `above_mean`, `positive` and `rising` are
    shares of the time, and `crossings` and `turns` say how often the last two change. `roughness`
    is the mean step between neighbours, in spreads. `positive_time` and `spread_time` say where
    the positive values and the spread lie on average, from 0 to 1.
    """
    found = _outlines(np.ascontiguousarray(band, dtype=np.float64))
    return dict(zip(_NAMES, found.T, strict=True))


@njit(cache=True, nogil=True, fastmath=True, error_model="numpy")
def _outlines(band: Floats) -> Floats:
    """Each loop is simple enough to be compiled to vector instructions."""
    rows, length = band.shape
    found = np.empty((rows, len(_NAMES)))
    times = (np.arange(length) + 0.5) / length
    for row in range(rows):
        values = band[row]
        least, most = _extremes(values)
        total = 0.0
        for at in range(length):
            total += values[at]
        mean = total / length
        noise = FLAT * max(most, -least)

        distance = timed_distance = above = 0.0
        for at in range(length):
            distance += abs(values[at] - mean)
            timed_distance += abs(values[at] - mean) * times[at]
            above += 1.0 if values[at] > mean + noise else 0.0
        positive = timed_positive = 0.0
        for at in range(length):
            positive += 1.0 if values[at] > noise else 0.0
        for at in range(length):
            time = times[at]
            timed_positive += time if values[at] > noise else 0.0
        flat = distance / length <= noise
        spread = 0.0 if flat else distance / length
        per_spread = 0.0 if flat else 1 / distance

        upper = mean + spread + noise
        lower = mean - spread - noise
        excess = shortfall = far_above = far_below = 0.0
        for at in range(length):
            excess += values[at] - upper if values[at] > upper else 0.0
            shortfall += lower - values[at] if values[at] < lower else 0.0
            far_above += 1.0 if values[at] > upper else 0.0
            far_below += 1.0 if values[at] < lower else 0.0

        second = values[1:]
        third = values[2:]
        steps = rising = crossings = turns = 0.0
        for at in range(length - 1):
            steps += abs(second[at] - values[at])
            rising += 1.0 if second[at] - values[at] > noise else 0.0
            crossings += 1.0 if (second[at] > noise) != (values[at] > noise) else 0.0
        for at in range(length - 2):
            rose = second[at] - values[at] > noise
            rises = third[at] - second[at] > noise
            turns += 1.0 if rose != rises else 0.0

        found[row] = (
            least,
            most,
            spread,
            mean + spread + 4 * excess / length,
            mean - spread - 4 * shortfall / length,
            excess * per_spread,
            shortfall * per_spread,
            above / length,
            far_above / length,
            far_below / length,
            positive / length,
            crossings / length,
            rising / length,
            turns / length,
            steps * per_spread,
            timed_positive / max(positive, 1.0),
            timed_distance * per_spread,
        )
    return found


@njit(cache=True, nogil=True, fastmath=True)
def _extremes(values: Floats) -> tuple[float, float]:
    """Four values at a time, since this loop alone is not compiled to vector instructions."""
    least = most = values[0]
    for at in range(0, len(values) - 3, 4):
        a, b, c, d = values[at], values[at + 1], values[at + 2], values[at + 3]
        least = min(a, b, c, d, least)
        most = max(a, b, c, d, most)
    for value in values[-3:]:
        least = min(least, value)
        most = max(most, value)
    return least, most
