"""What every model here shares: a score per row, and a threshold."""

from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.multiclass import type_of_target
from sklearn.utils.validation import check_is_fitted, validate_data

from parity_bench.arrays import Floats, Labels


class ScoredClassifier(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """A binary classifier that predicts the second class where its score is above `threshold_`."""

    threshold_: float

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        features, labels = validate_data(self, X, y, dtype=np.float64)
        if (kind := type_of_target(labels, "y", raise_unknown=True)) != "binary":
            raise ValueError(f"Only binary classification is supported, but y is {kind}.")
        self.classes_ = np.unique(labels)
        if len(self.classes_) < 2:
            raise ValueError("The training rows hold one class, and two are needed.")
        self.learn(features, labels == self.classes_[1])
        return self

    def learn(self, features: Floats, positive: Labels) -> None:
        """`fit` without its checks, which take longer than the work on a few thousand rows."""
        raise NotImplementedError

    def scores(self, features: Floats) -> Floats:
        """`score_samples` without its checks."""
        raise NotImplementedError

    def score_samples(self, X: ArrayLike) -> Floats:
        """Each row's score. Higher means more likely positive."""
        check_is_fitted(self, "threshold_")
        return self.scores(validate_data(self, X, reset=False, dtype=np.float64))

    def decision_function(self, X: ArrayLike) -> Floats:
        """How far each row's score lies above the threshold."""
        return self.score_samples(X) - self.threshold_

    def predict(self, X: ArrayLike) -> NDArray[Any]:
        positive = self.decision_function(X) > 0
        return np.asarray(self.classes_[positive.astype(np.intp)])

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_class = False
        return tags
