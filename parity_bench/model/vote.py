"""The studies' classifier: cluster each feature, calibrate the clusters, average their votes."""

from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import clone

from parity_bench import method
from parity_bench.compute import limits
from parity_bench.compute.arrays import Floats, Labels, Rows
from parity_bench.errors import InputError, check_fraction, check_int
from parity_bench.model.clusters import find_clusters
from parity_bench.model.exact import Exact
from parity_bench.model.fitting import nested_parameters
from parity_bench.model.scored import ScoredClassifier
from parity_bench.options.files import named
from parity_bench.options.signatures import wanted

# Scores that are equal in exact arithmetic must not be told apart by rounding error.
_SCORE_DECIMALS = 12


class VoteClassifier(ScoredClassifier):
    """Clusters of each feature, each voting its training share of every class.

    The clusters ignore the labels, but their shares use them, so the classifier is supervised. Of
    more than two classes, it takes the one whose mean share is highest against its training share.

    Parameters
    ----------
    clusterer
        "kmeans" (as published), "exact" (the optimal clusters), "gmm", or any scikit-learn
        clusterer that has `predict`.
    n_init, n_clusters
        Restarts, and clusters per feature, of a clusterer that is given by name.
    weights
        A weight per feature. Equal by default.
    threshold
        Of two classes, a row is in the second when its score is strictly above this. By default it
        is that class's training share, so that a rare class is still predicted.
    random_state
        The clusterer's seed, unless it has one of its own.
    balance
        False takes the class with the highest mean share, however rare the others are.

    Attributes
    ----------
    votes_, weights_
        Each feature's clusters with their shares, and its weight.

    Examples
    --------
    >>> VoteClassifier().fit([[0], [1], [8], [9]], [0, 0, 1, 1]).predict([[2], [7]])
    array([0, 1])
    """

    def __init__(
        self,
        clusterer: Any = "kmeans",
        n_init: int = 10,
        weights: Sequence[float] | None = None,
        threshold: float | None = None,
        random_state: int | None = 42,
        n_clusters: int = 2,
        balance: bool = True,
    ) -> None:
        self.clusterer = clusterer
        self.n_init = n_init
        self.weights = weights
        self.threshold = threshold
        self.random_state = random_state
        self.n_clusters = n_clusters
        self.balance = balance

    def check_settings(self, classes: int) -> None:
        if self.threshold is not None:
            check_fraction("model.threshold", self.threshold)
            if classes > 2:
                raise InputError(f"A threshold parts two classes, not {classes}. Set it to null.")
        if not isinstance(self.clusterer, str) and not hasattr(self.clusterer, "predict"):
            raise InputError(
                f"{type(self.clusterer).__name__} has no predict, so it cannot place rows that it "
                "was not fitted on. Choose a clusterer that has."
            )

    def _learn(self, features: Floats, labels: Labels, groups: Rows | None) -> float | None:
        self.check_settings(len(self.classes_))
        cluster = partial(find_clusters, self._clusterer())
        self.weights_ = _normalised(self.weights, features.shape[1])
        self.votes_ = [method.learn(feature, labels, cluster) for feature in features.T]
        counts = np.bincount(labels) if self.balance else np.ones(len(self.classes_))
        self.shares_ = counts / counts.sum()
        if len(self.classes_) > 2:
            return None
        threshold = self.shares_[1] if self.threshold is None else self.threshold
        return float(np.round(threshold, _SCORE_DECIMALS))

    def _clusterer(self) -> Any:
        if isinstance(self.clusterer, Exact):  # it has no seed
            return self.clusterer
        if not isinstance(self.clusterer, str):
            seeds = nested_parameters(self.clusterer, "random_state")
            unset = {key: self.random_state for key, seed in seeds.items() if seed is None}
            return clone(self.clusterer).set_params(**unset) if unset else self.clusterer
        make: Any = named("clusterer", self.clusterer)
        return make(**wanted(make, clusterer_settings(self.get_params())))

    def scores(self, features: Floats) -> Floats:
        classes = 1 if len(self.classes_) == 2 else slice(None)
        scores = method.score(features, self.votes_, self.weights_, classes)
        return scores.round(_SCORE_DECIMALS, out=scores)

    def _margins(self, scores: Floats) -> Floats:
        return np.asarray(scores / self.shares_).round(_SCORE_DECIMALS - 3)

    def predict_proba(self, X: ArrayLike) -> Floats:
        """The weighted mean of the clusters' shares of each class.

        `predict` weighs these against the training shares, so it may choose a smaller one.
        """
        scores = self.score_samples(X)
        return scores if scores.ndim == 2 else np.column_stack([1 - scores, scores])


def clusterer_settings(settings: dict[str, Any]) -> dict[str, Any]:
    """What a clusterer is offered, under the names that scikit-learn's clusterers have for it."""
    count = check_int("clusterer.n_clusters", settings["n_clusters"], 1, limits.CLUSTERS)
    return {
        "n_clusters": count,
        "n_components": count,
        "n_init": check_int("clusterer.n_init", settings["n_init"], 1, 1000),
        "random_state": settings["random_state"],
    }


def _normalised(weights: Sequence[float] | None, count: int) -> list[float]:
    values = np.ones(count) if weights is None else np.asarray(weights, dtype=float)
    if values.shape != (count,) or (values < 0).any() or not 0 < values.sum() < np.inf:
        raise InputError(f"weights must be {count} numbers, none negative and not all zero.")
    return list((values / values.sum()).tolist())
