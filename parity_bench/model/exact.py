"""Optimal k-means on a line."""

from typing import Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, ClusterMixin

from parity_bench.compute.arrays import Floats

Places = NDArray[np.intp]


class Exact(ClusterMixin, BaseEstimator):  # type: ignore[misc]
    """The clusters of one feature that have the least sum of squares.

    On a line they are stretches of the sorted values, so there is no seed and no restart.

    Examples
    --------
    >>> Exact(3).fit([[1], [2], [5], [6], [20]]).cluster_centers_.ravel()
    array([ 1.5,  5.5, 20. ])
    """

    def __init__(self, n_clusters: int = 2) -> None:
        self.n_clusters = n_clusters

    def fit(self, X: ArrayLike, y: object = None) -> Self:
        values = _column(X)
        ordered = np.sort(values)
        mean = values.mean()
        # A cluster may end wherever the value changes. These are the rows and sums up to there.
        rows = np.concatenate([[0], np.flatnonzero(ordered[1:] != ordered[:-1]) + 1, [len(values)]])
        sums = np.concatenate([[0], np.cumsum(ordered - mean)[rows[1:-1] - 1], [0]])
        ends = _best_ends(rows, sums, min(self.n_clusters, len(rows) - 1))
        self.cluster_centers_ = (mean + np.diff(sums[ends]) / np.diff(rows[ends]))[:, None]
        return self

    def predict(self, X: ArrayLike) -> Places:
        centres = self.cluster_centers_[:, 0]
        return np.asarray(np.searchsorted((centres[1:] + centres[:-1]) / 2, _column(X)))

    def fit_predict(self, X: ArrayLike, y: object = None) -> Places:
        return self.fit(X).predict(X)


def _column(X: ArrayLike) -> Floats:
    values = np.asarray(X, dtype=np.float64)
    if values.shape[1:] != (1,):
        raise ValueError(f"Exact clusters one feature, but X has the shape {values.shape}.")
    return values[:, 0]


def _best_ends(rows: Places, sums: Floats, count: int) -> list[int]:
    """Maximise the variance between the clusters, adding one cluster at a time."""
    last = len(rows) - 1
    if count == 1:
        return [0, last]
    gains = sums * sums / np.maximum(rows, 1)
    starts = []
    for earlier in range(1, count - 1):
        gains, start = _add_cluster(gains, rows, sums, earlier)
        starts.append(start)
    inner = slice(count - 1, last)
    totals = gains[inner] + sums[inner] ** 2 / (rows[last] - rows[inner])
    # Of cuts that are equal but for rounding, the first wins, whatever the values' unit.
    ends = [last, count - 1 + int(np.argmax(totals >= totals.max() * (1 - 1e-11)))]
    for start in reversed(starts):
        ends.append(int(start[ends[-1]]))
    return [0, *reversed(ends)]


def _add_cluster(gains: Floats, rows: Places, sums: Floats, earlier: int) -> tuple[Floats, Places]:
    """For each end, the best gain with one more cluster, and where that cluster starts.

    The best start never moves left as the end moves right. So each round solves the ends halfway
    between solved ones, and looks only between those neighbours' starts.
    """
    last = len(rows) - 1
    best = np.zeros(last + 1)
    start = np.full(last + 2, earlier)
    start[-1] = last
    for step in 1 << np.arange((last - earlier).bit_length())[::-1]:
        ends = np.arange(earlier + step, last + 1, 2 * step)
        low = start[ends - step]
        sizes = np.minimum(start[np.minimum(ends + step, last + 1)], ends - 1) - low + 1
        first = np.cumsum(sizes) - sizes
        tried = np.arange(sizes.sum()) + np.repeat(low - first, sizes)
        end = np.repeat(ends, sizes)
        totals = gains[tried] + (sums[end] - sums[tried]) ** 2 / (rows[end] - rows[tried])
        best[ends] = np.maximum.reduceat(totals, first)
        start[ends] = np.minimum.reduceat(np.where(totals == best[end], tried, last), first)
    return best, start
