"""The clusters of one feature, from any scikit-learn clusterer that can predict."""

from collections.abc import Callable
from dataclasses import dataclass
from hashlib import sha256
from threading import Lock
from typing import Any

import numpy as np
from cachetools import LRUCache, cached
from sklearn import config_context
from sklearn.base import clone

from parity_bench.compute.arrays import Floats, Labels
from parity_bench.compute.parallel import one_native_thread
from parity_bench.model.exact import Exact
from parity_bench.model.fitting import reproducibly

_CONSTANT = 4e-9  # a range below this share of the values is rounding error
_PROBES = 1024


@dataclass(frozen=True)
class Cuts:
    """Each value goes to the nearest centre."""

    centres: tuple[float, ...]

    @property
    def boundaries(self) -> tuple[float, ...]:
        return tuple((a + b) / 2 for a, b in zip(self.centres, self.centres[1:], strict=False))

    def __call__(self, values: Floats) -> Labels:
        first, *others = self.boundaries or [np.inf]
        places = (values > first).view(np.uint8)
        for boundary in others:
            places += values > boundary
        return places


class Predicted:
    """A clusterer's own predictions, numbered from the left.

    It sees standardised values, since some have settings in absolute units.
    """

    def __init__(self, clusterer: Any, values: Floats) -> None:
        self._mean = values.mean()
        self._deviation = values.std()
        self._clusterer = clusterer.fit(self._standardised(values))
        found = clusterer.predict(self._standardised(values))
        names = np.unique(found)
        lowest = [values[found == name].min() for name in names]
        self._names = names[np.argsort(lowest)]
        self.centres = tuple(float(values[found == name].mean()) for name in self._names)
        probes = np.linspace(values.min(), values.max(), _PROBES)
        changes = np.flatnonzero(np.diff(self(probes)))
        self.boundaries = tuple(((probes[changes] + probes[changes + 1]) / 2).tolist())

    def __call__(self, values: Floats) -> Labels:
        found = self._clusterer.predict(self._standardised(values))
        places = np.full(len(values), len(self._names), dtype=np.uint32)
        for place, name in enumerate(self._names):
            places[found == name] = place
        return places

    def _standardised(self, values: Floats) -> Floats:
        return np.asarray((values - self._mean) / self._deviation).round(9)[:, None]


def find_clusters(clusterer: Any, values: Floats) -> Cuts | Predicted:
    low = values.min()
    high = values.max()
    if high - low <= _CONSTANT * abs(high):
        return Cuts((float(low),))
    if isinstance(clusterer, Exact):
        return _remembered(clusterer, values, _exact)

    from sklearn.cluster import KMeans

    if type(clusterer) is KMeans:  # unscaled, as published; it has no setting with a unit
        seeded = isinstance(clusterer.random_state, int) and isinstance(clusterer.init, str)
        return _remembered(clusterer, values, _kmeans) if seeded else _kmeans(clusterer, values)
    with reproducibly(clusterer):
        return Predicted(_no_more_than_distinct(clone(clusterer), values), values)


def _key(clusterer: Any, values: Floats, fit: object) -> tuple[str, bytes]:
    return repr(vars(clusterer)), sha256(np.ascontiguousarray(values).data).digest()


@cached(LRUCache(20_000), _key, Lock())
def _remembered(clusterer: Any, values: Floats, fit: Callable[[Any, Floats], Cuts]) -> Cuts:
    """A sweep meets the same feature many times: levels share bands, and modes often agree."""
    return fit(clusterer, values)


def _exact(clusterer: Exact, values: Floats) -> Cuts:
    return _cuts(Exact(clusterer.n_clusters).fit(values[:, None]))


def _kmeans(clusterer: Any, values: Floats) -> Cuts:
    with one_native_thread(), config_context(assume_finite=True):
        return _cuts(_no_more_than_distinct(clone(clusterer), values).fit(values[:, None]))


def _cuts(fitted: Any) -> Cuts:
    return Cuts(tuple(np.sort(fitted.cluster_centers_[:, 0]).tolist()))


def _no_more_than_distinct(clusterer: Any, values: Floats) -> Any:
    for key in ("n_clusters", "n_components"):
        if isinstance(asked := getattr(clusterer, key, None), int) and asked > 2:
            clusterer.set_params(**{key: min(asked, len(np.unique(values)))})
    return clusterer


def gaussian_mixture(n_clusters: int = 2, n_init: int = 10, random_state: int | None = 42) -> Any:
    """On a line all kinds of covariance are alike, and the diagonal one is the fastest."""
    from sklearn.mixture import GaussianMixture

    return GaussianMixture(
        n_clusters, covariance_type="diag", n_init=n_init, random_state=random_state
    )
