"""Ways to split one feature into two clusters, without labels."""

from collections.abc import Callable
from dataclasses import dataclass
from math import inf, isclose

import numpy as np

from parity_bench.arrays import Floats, Labels
from parity_bench.parallel import one_native_thread


@dataclass(frozen=True)
class Split:
    """Two clusters on a line: the second holds the values above `low` and up to `high`."""

    centres: tuple[float, float]
    low: float
    high: float = inf

    @classmethod
    def nearest(cls, lower: float, upper: float) -> "Split":
        """Each value goes to the nearer centre."""
        return cls((float(lower), float(upper)), float(lower + upper) / 2)

    @classmethod
    def none(cls, centre: float) -> "Split":
        """Every value goes to the first cluster."""
        return cls((float(centre), float(centre)), inf)

    def in_second(self, values: Floats) -> Labels:
        above = values > self.low
        return above if self.high == inf else above & (values <= self.high)


@dataclass(frozen=True)
class Vote:
    """A feature's two clusters, and the share of positives among the training rows of each."""

    split: Split
    shares: tuple[float, float]
    weight: float


def kmeans(values: Floats, n_init: int, random_state: int | None) -> Split:
    """scikit-learn's k-means, as in both studies. It stops at a tolerance, near an optimum."""
    from sklearn.cluster import KMeans

    with one_native_thread():
        fitted = KMeans(2, n_init=n_init, random_state=random_state).fit(values[:, None])
    return Split.nearest(*np.sort(fitted.cluster_centers_[:, 0]))


def exact(values: Floats) -> Split:
    """The split with the least sum of squares: the best of all cuts of the sorted values."""
    ordered, mean, n = np.sort(values), values.mean(), len(values)
    cuts = np.flatnonzero(ordered[1:] != ordered[:-1])
    below, count = np.cumsum(ordered - mean)[cuts], cuts + 1.0
    best = np.argmax(below * below / (count * (n - count)))  # the variance between the clusters
    return Split.nearest(mean + below[best] / count[best], mean - below[best] / (n - count[best]))


def gmm(values: Floats, n_init: int, random_state: int | None) -> Split:
    """A mixture of two Gaussians. The narrower one wins between the points where they cross."""
    from sklearn.mixture import GaussianMixture

    mixture = GaussianMixture(2, covariance_type="diag", n_init=n_init, random_state=random_state)
    with one_native_thread():
        mixture.fit(values[:, None])
    order = mixture.precisions_[:, 0].argsort()
    mean, precision = mixture.means_[order, 0], mixture.precisions_[order, 0]
    height = np.log(mixture.weights_[order]) + np.log(precision) / 2
    wide, narrow = np.transpose(
        [-precision / 2, precision * mean, height - precision * mean**2 / 2]
    )
    if isclose(precision[0], precision[1]):  # equal widths cross once
        _, slope, offset = narrow - wide
        return Split(tuple(np.sort(mean).tolist()), float(-offset / slope))
    crossings = np.roots(narrow - wide)
    if np.iscomplexobj(crossings):
        return Split.none(values.mean())
    return Split(tuple(mean.tolist()), *np.sort(crossings).tolist())


CLUSTERERS: dict[str, Callable[..., Split]] = {"kmeans": kmeans, "exact": exact, "gmm": gmm}
