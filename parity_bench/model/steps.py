"""A step that lets a linear model bend each feature."""

from collections.abc import Sequence
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils.validation import check_is_fitted, validate_data

from parity_bench.compute.arrays import FLAT, Floats, blocks
from parity_bench.compute.parallel import for_each
from parity_bench.errors import check_int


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
        ordered = np.array(validate_data(self, X, dtype=np.float64).T, order="C")
        ordered.sort(axis=1)
        count = check_int("reducer.steps", self.steps, 1, 100)
        rows = ordered.shape[1]
        self.thresholds_ = ordered[:, np.arange(1, 2 * count, 2) * rows // (2 * count)]
        median = ordered[:, rows // 2].copy()
        ordered -= median[:, None]
        spread = np.abs(ordered, out=ordered).mean(axis=1)
        self.slopes_ = 2 / np.where(spread > FLAT * np.abs(median), spread, np.inf)
        return self

    def transform(self, X: ArrayLike) -> Floats:
        check_is_fitted(self)
        features = validate_data(self, X, reset=False, dtype=np.float64)
        steps = np.empty((len(features), *self.thresholds_.shape))

        def fill(rows: slice) -> None:
            for step, thresholds in enumerate(self.thresholds_.T.copy()):
                own = features[rows] - thresholds
                own *= self.slopes_
                steps[rows, :, step] = np.tanh(own, out=own)

        for_each(fill, list(blocks(len(steps), self.thresholds_.size)), "steps")
        return steps.reshape(len(features), -1)

    def get_feature_names_out(self, input_features: Sequence[str] | None = None) -> NDArray[Any]:
        numbered = [f"x{index}" for index in range(self.n_features_in_)]
        names = (
            getattr(self, "feature_names_in_", numbered)
            if input_features is None
            else input_features
        )
        steps = range(1, self.steps + 1)
        return np.array([f"{name} step{step}" for name in names for step in steps], dtype=object)
