"""Blocks of features side by side, scaled so that each weighs the same."""

from collections.abc import Sequence
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from sklearn.base import BaseEstimator, clone

from parity_bench.compute.arrays import Floats

_CONSTANT = 1e-9  # a deviation below this share of the mean is rounding error


class EqualBlocks(BaseEstimator):  # type: ignore[misc]
    """Standardises each feature, then gives each block the same total variance.

    The variances average 1, as after a `StandardScaler`, so a model's settings keep their meaning.

    Parameters
    ----------
    sizes
        How many features each block has. The first may have none.
    reducer
        A transformer for the first block.
    """

    def __init__(self, sizes: Sequence[int], reducer: Any = None) -> None:
        self.sizes = sizes
        self.reducer = reducer

    def fit(self, X: Floats, y: Any = None) -> Self:
        self.fit_transform(X, y)
        return self

    def fit_transform(self, X: Floats, y: Any = None) -> Floats:
        first, self.reducer_ = X[:, : self.sizes[0]], None
        if self.reducer is not None and first.size:
            self.reducer_ = clone(self.reducer)
            first = dense(self.reducer_.fit_transform(first, y))
        others = X[:, self.sizes[0] :]
        self.mean_ = np.concatenate([first.mean(axis=0), others.mean(axis=0)])
        centred = self._centred(first, others)
        deviation = np.sqrt(np.einsum("ij,ij->j", centred, centred) / len(centred))
        varies = deviation > _CONSTANT * np.abs(self.mean_)
        block = np.repeat(np.arange(len(self.sizes)), [first.shape[1], *self.sizes[1:]])
        counts = np.bincount(block, varies)
        share = varies.sum() / max(1, np.count_nonzero(counts))
        self.scale_ = np.sqrt(share / counts.clip(1))[block] / np.where(varies, deviation, np.inf)
        centred *= self.scale_
        return centred

    def transform(self, X: Floats) -> Floats:
        first = X[:, : self.sizes[0]]
        if self.reducer_ is not None:
            first = dense(self.reducer_.transform(first))
        centred = self._centred(first, X[:, self.sizes[0] :])
        centred *= self.scale_
        return centred

    def _centred(self, first: Floats, others: Floats) -> Floats:
        centred, cut = np.empty_like(others, shape=(len(first), len(self.mean_))), first.shape[1]
        np.subtract(first, self.mean_[:cut], out=centred[:, :cut])
        np.subtract(others, self.mean_[cut:], out=centred[:, cut:])
        return centred

    def get_feature_names_out(self, input_features: Sequence[str]) -> NDArray[Any]:
        first = input_features[: self.sizes[0]]
        if self.reducer_ is not None:
            first = self.reducer_.get_feature_names_out(first)
        return np.array([*first, *input_features[self.sizes[0] :]], dtype=object)


def dense(features: Any) -> Floats:
    """What any scikit-learn transformer returns, as a plain matrix."""
    is_sparse = hasattr(features, "toarray")
    return np.asarray(features.toarray() if is_sparse else features, dtype=np.float64)
