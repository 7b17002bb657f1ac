"""A step that lets a linear model bend each feature."""

from collections.abc import Sequence
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils.validation import check_is_fitted, validate_data

from parity_bench.compute.arrays import Floats, blocks
from parity_bench.compute.parallel import thread_map
from parity_bench.errors import check_int

_CONSTANT = 1e-9  # a spread below this share of the values is rounding error


class SoftSteps(TransformerMixin, BaseEstimator):  # type: ignore[misc]
    """Each feature becomes `steps` soft answers: is it above a low, a middling, a high value?

    Those values are evenly spaced quantiles of the training rows, so no unit or outlier matters.
    """

    needs_scaling = False

    def __init__(self, steps: int = 3) -> None:
        self.steps = steps

    @property
    def widening(self) -> int:
        return self.steps

    def fit(self, X: ArrayLike, y: object = None) -> Self:
        ordered = np.sort(validate_data(self, X, dtype=np.float64).T, axis=1)
        count, rows = check_int("reducer.steps", self.steps, 1, 100), ordered.shape[1]
        self.thresholds_ = ordered[:, np.arange(1, 2 * count, 2) * rows // (2 * count)]
        median = ordered[:, rows // 2].copy()
        ordered -= median[:, None]
        spread = np.abs(ordered, out=ordered).mean(axis=1)
        self.slopes_ = 2 / np.where(spread > _CONSTANT * np.abs(median), spread, np.inf)
        return self

    def transform(self, X: ArrayLike) -> Floats:
        check_is_fitted(self)
        features = validate_data(self, X, reset=False, dtype=np.float64).T
        steps = np.empty((*self.thresholds_.shape, features.shape[1]))

        def fill(own: slice) -> None:
            np.subtract(features[own, None], self.thresholds_[own, :, None], out=steps[own])
            steps[own] *= self.slopes_[own, None, None]
            np.tanh(steps[own], out=steps[own])

        list(thread_map(fill, list(blocks(len(steps), steps[0].size)), "steps"))
        return steps.reshape(-1, features.shape[1]).T

    def get_feature_names_out(self, input_features: Sequence[str] | None = None) -> NDArray[Any]:
        numbered = [f"x{index}" for index in range(self.n_features_in_)]
        names = (
            getattr(self, "feature_names_in_", numbered)
            if input_features is None
            else input_features
        )
        steps = range(1, self.steps + 1)
        return np.array([f"{name} step{step}" for name in names for step in steps], dtype=object)
