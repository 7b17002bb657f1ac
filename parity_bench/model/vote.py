"""The studies' classifier: cluster each feature, calibrate the clusters, average their votes."""

from collections.abc import Sequence

import numpy as np

from parity_bench.arrays import Floats, Labels
from parity_bench.errors import InputError, check_choice, check_fraction, check_int
from parity_bench.features.extractor import DECIMALS
from parity_bench.model.clusterers import CLUSTERERS, Split, Vote
from parity_bench.model.scored import ScoredClassifier
from parity_bench.signatures import wanted

# A score that equals the threshold in exact arithmetic must not pass it by rounding error.
_SCORE_DECIMALS = 12


class VoteClassifier(ScoredClassifier):
    """Two clusters per feature, each voting its training share of positives.

    The clusters ignore the labels, but their shares use them, so the classifier is supervised.

    Parameters
    ----------
    clusterer
        "kmeans" (as published), "exact" (the optimal split) or "gmm".
    n_init, random_state
        Restarts and seed of the clusterer, where it has them.
    weights
        A weight per feature. Equal by default.
    threshold
        A row is positive when its score is strictly above this. By default it is the training
        share of positives, so that a rare class is still predicted.

    Attributes
    ----------
    votes_
        Each feature's clusters, shares and weight.

    Examples
    --------
    >>> VoteClassifier().fit([[0], [1], [8], [9]], [0, 0, 1, 1]).predict([[2], [7]])
    array([0, 1])
    """

    def __init__(
        self,
        clusterer: str = "kmeans",
        n_init: int = 10,
        weights: Sequence[float] | None = None,
        threshold: float | None = None,
        random_state: int | None = 42,
    ) -> None:
        self.clusterer = clusterer
        self.n_init = n_init
        self.weights = weights
        self.threshold = threshold
        self.random_state = random_state

    def check_settings(self) -> None:
        check_choice("clusterer", self.clusterer, CLUSTERERS)
        check_int("clusterer.n_init", self.n_init, 1, 1000)
        if self.threshold is not None:
            check_fraction("model.threshold", self.threshold)

    def learn(self, features: Floats, positive: Labels) -> None:
        self.check_settings()
        weights = _normalised(self.weights, features.shape[1])
        self.votes_ = [
            _calibrate(self._cluster(values), values, positive, weight)
            for values, weight in zip(features.T, weights, strict=True)
        ]
        threshold = positive.mean() if self.threshold is None else self.threshold
        self.threshold_ = float(np.round(threshold, _SCORE_DECIMALS))

    def _cluster(self, values: Floats) -> Split:
        low, high = values.min(), values.max()
        # Rounding error can move a feature by one step of its last decimal, or more if it is huge.
        if high - low <= 1.5 * 10.0**-DECIMALS + 1e-11 * abs(high):
            return Split.none(low)
        cluster = CLUSTERERS[self.clusterer]
        settings = {"n_init": self.n_init, "random_state": self.random_state}
        return cluster(values, **wanted(cluster, settings))

    def scores(self, features: Floats) -> Floats:
        scores = np.full(len(features), sum(vote.weight * vote.shares[0] for vote in self.votes_))
        for values, vote in zip(features.T, self.votes_, strict=True):
            first, second = vote.shares
            scores += vote.split.in_second(values) * (vote.weight * (second - first))
        return scores.round(_SCORE_DECIMALS, out=scores)


def _calibrate(split: Split, values: Floats, positive: Labels, weight: float) -> Vote:
    """A cluster without training rows votes the share of all of them."""

    def share(rows: Labels) -> float:
        size = np.count_nonzero(rows)
        return float(np.count_nonzero(positive & rows) / size if size else positive.mean())

    second = split.in_second(values)
    return Vote(split, (share(~second), share(second)), weight)


def _normalised(weights: Sequence[float] | None, count: int) -> list[float]:
    values = np.ones(count) if weights is None else np.asarray(weights, dtype=float)
    if values.shape != (count,) or (values < 0).any() or not 0 < values.sum() < np.inf:
        raise InputError(f"weights must be {count} numbers, none negative and not all zero.")
    return list((values / values.sum()).tolist())
