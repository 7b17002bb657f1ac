"""A feature that describes a band fully enough for a linear model."""

import numpy as np

from parity_bench.arrays import Floats

_FLAT = 1e-9  # a spread below this share of the values is rounding error, and has no shape


def profile(band: Floats) -> dict[str, Floats]:
    """How large a band's values are, how they are distributed, and how they change over time.

    `eighth1` to `eighth8` are the means of the sorted values' eighths, and `shape1` to `shape8` are
    the same without their level and spread. `roughness` is the mean step between neighbours, over
    that spread. `quarter1` to `quarter4` are the means of the band's quarters in time.
    """
    eighths = _means(np.sort(band, axis=1), 8)
    centred = eighths - eighths.mean(axis=0)
    spread = np.abs(centred).mean(axis=0)
    spread[spread <= _FLAT * np.abs(eighths).max(axis=0)] = np.inf
    steps = np.diff(band, axis=1)
    roughness = np.abs(steps, out=steps).sum(axis=1) / max(1, steps.shape[1]) / spread
    return (
        {f"eighth{n}": column for n, column in enumerate(eighths, start=1)}
        | {f"shape{n}": column for n, column in enumerate(centred / spread, start=1)}
        | {"roughness": roughness}
        | {f"quarter{n}": column for n, column in enumerate(_means(band, 4), start=1)}
    )


def _means(band: Floats, parts: int) -> Floats:
    """A row for each of `parts` stretches. In a band shorter than that, they repeat values."""
    edges = np.arange(parts + 1) * band.shape[1] // parts
    sums = np.add.reduceat(band, edges[:-1], axis=1)
    return np.asarray(np.ascontiguousarray(sums.T) / np.diff(edges).clip(1)[:, None])
