"""A feature that describes a band fully enough for a linear model."""

import numpy as np

from parity_bench.compute.arrays import FLAT, Floats, Mask
from parity_bench.features.statistics import stretch_sums


def profile(band: Floats) -> dict[str, Floats]:
    """How large a band's values are, how they are distributed, and how they change over time.

    `eighth1` to `eighth8` are the means of the sorted values' eighths, and `shape1` to `shape8` are
    the same without their level and spread. `roughness` is the mean step between neighbours, over
    that spread. `positive` and `rising` are shares of the time, and `crossings` and `turns` say how
    often each of those changes. `quarter1` to `quarter4` are the means of the quarters in time.
    """
    ordered = np.sort(band, axis=1)
    steps = np.diff(band, axis=1)
    least = ordered[:, 0].copy()
    most = ordered[:, -1].copy()
    noise = FLAT * np.maximum(most, -least)
    eighths = _means(ordered, 8)
    centred = eighths - eighths.mean(axis=0)
    spread = np.abs(centred).mean(axis=0)
    spread[spread <= noise] = np.inf
    positive = band > noise[:, None]
    rising = steps > noise[:, None]
    roughness = np.abs(steps, out=steps).sum(axis=1) / max(1, steps.shape[1]) / spread
    return (
        {f"eighth{n}": column for n, column in enumerate(eighths, start=1)}
        | {f"shape{n}": column for n, column in enumerate(centred / spread, start=1)}
        | {"min": least, "max": most, "roughness": roughness}
        | {"positive": _share(positive), "crossings": _share(positive[:, 1:] ^ positive[:, :-1])}
        | {"rising": _share(rising), "turns": _share(rising[:, 1:] ^ rising[:, :-1])}
        | {f"quarter{n}": column for n, column in enumerate(_means(band, 4), start=1)}
    )


def _share(flags: Mask) -> Floats:
    """Counted eight at a time, which takes a fraction of the time of a sum."""
    counts = np.bitwise_count(np.packbits(flags, axis=1)).sum(axis=1)
    return np.asarray(counts / max(1, flags.shape[1]))


def _means(band: Floats, parts: int) -> Floats:
    sums, sizes = stretch_sums(band, parts)
    return sums / sizes
