"""What every model here shares: a score per row, and a threshold."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.multiclass import type_of_target
from sklearn.utils.validation import check_is_fitted, validate_data

from parity_bench.arrays import Floats, Labels


class ScoredClassifier(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """A binary classifier that predicts the second class where its score is above `threshold_`."""

    threshold_: float

    def score_samples(self, X: ArrayLike) -> Floats:
        """Each row's score. Higher means more likely positive."""
        check_is_fitted(self, "threshold_")
        return self._scores(validate_data(self, X, reset=False, dtype=np.float64))

    def decision_function(self, X: ArrayLike) -> Floats:
        """How far each row's score lies above the threshold."""
        return self.score_samples(X) - self.threshold_

    def predict(self, X: ArrayLike) -> NDArray[Any]:
        positive = self.decision_function(X) > 0
        return np.asarray(self.classes_[positive.astype(np.intp)])

    def _scores(self, X: Floats) -> Floats:
        raise NotImplementedError

    def _training_rows(self, X: ArrayLike, y: ArrayLike) -> tuple[Floats, Labels]:
        """Check the training rows, and set `classes_`."""
        features, labels = validate_data(self, X, y, dtype=np.float64)
        if labels.dtype != bool and type_of_target(labels, "y", raise_unknown=True) != "binary":
            raise ValueError("Only binary classification is supported. Unknown label type.")
        self.classes_ = np.unique(labels)
        if len(self.classes_) < 2:
            raise ValueError("The training rows hold one class, and two are needed.")
        return features, labels == self.classes_[1]

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_class = False
        return tags
