"""Blocks of features side by side, scaled so that each weighs the same."""

from collections.abc import Sequence
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from sklearn.base import BaseEstimator, clone

from parity_bench.compute.arrays import FLAT, Floats, blocks, dense
from parity_bench.compute.parallel import for_each

_BLOCK_VALUES = 2**19  # enough to pay for a reducer's checks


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
        first = X[:, : self.sizes[0]]
        self.reducer_ = None
        if self.reducer is not None and first.size:
            self.reducer_ = clone(self.reducer)
            first = dense(self.reducer_.fit_transform(first, y))
        others = X[:, self.sizes[0] :]
        self.mean_ = np.concatenate([first.mean(axis=0), others.mean(axis=0)])
        centred = np.empty((len(X), len(self.mean_)))
        cut = list(blocks(len(X), len(self.mean_), _BLOCK_VALUES))
        for_each(
            lambda rows: self._centre(first[rows], others[rows], centred[rows]), cut, "scaling"
        )
        deviation = np.sqrt(np.einsum("ij,ij->j", centred, centred) / len(centred))
        varies = deviation > FLAT * np.abs(self.mean_)
        block = np.repeat(np.arange(len(self.sizes)), [first.shape[1], *self.sizes[1:]])
        counts = np.bincount(block, varies)
        share = varies.sum() / max(1, np.count_nonzero(counts))
        self.scale_ = np.sqrt(share / counts.clip(1))[block] / np.where(varies, deviation, np.inf)
        centred *= self.scale_
        return centred

    def transform(self, X: Floats) -> Floats:
        scaled = np.empty((len(X), len(self.mean_)))

        def fill(rows: slice) -> None:
            first = X[rows, : self.sizes[0]]
            if self.reducer_ is not None:
                first = dense(self.reducer_.transform(first))
            self._centre(first, X[rows, self.sizes[0] :], scaled[rows])
            scaled[rows] *= self.scale_

        for_each(fill, list(blocks(len(X), len(self.mean_), _BLOCK_VALUES)), "scaling")
        return scaled

    def _centre(self, first: Floats, others: Floats, out: Floats) -> None:
        cut = first.shape[1]
        np.subtract(first, self.mean_[:cut], out=out[:, :cut])
        np.subtract(others, self.mean_[cut:], out=out[:, cut:])

    def get_feature_names_out(self, input_features: Sequence[str]) -> NDArray[Any]:
        first = input_features[: self.sizes[0]]
        if self.reducer_ is not None:
            first = self.reducer_.get_feature_names_out(first)
        return np.array([*first, *input_features[self.sizes[0] :]], dtype=object)
