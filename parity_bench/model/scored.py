"""What every model here shares: scores for each row, and a rule that turns them into a class."""

from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from parity_bench.arrays import Floats, Labels


class ScoredClassifier(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """Of two classes, a row has one score, and is in the second class above `threshold_`.

    Of more, it has a score for each class, and is in the one with the highest margin.
    """

    needs_scaling: ClassVar[bool] = False
    threshold_: float | None

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        features, answers = validate_data(self, X, y, dtype=np.float64)
        check_classification_targets(answers)
        classes, labels = np.unique(answers, return_inverse=True)
        if len(classes) < 2:
            raise ValueError("The training rows hold one class, and two are needed.")
        return self.fit_checked(features, labels.astype(np.uint32), classes)

    def fit_checked(self, features: Floats, labels: Labels, classes: NDArray[Any]) -> Self:
        """`fit` without its checks, which take longer than the work on a few thousand rows."""
        self.classes_, self.n_features_in_ = classes, features.shape[1]
        self.threshold_ = self._learn(features, labels)
        return self

    def check_settings(self, classes: int) -> None:
        """Refuse, before any work, settings that cannot serve this many classes."""

    def working_values(self, rows: int, columns: int) -> int:
        """Roughly how many floats a fit holds, beside its input."""
        return 0

    def _learn(self, features: Floats, labels: Labels) -> float | None:
        """Fit, and return the threshold if there are two classes."""
        raise NotImplementedError

    def scores(self, features: Floats) -> Floats:
        """`score_samples` without its checks."""
        raise NotImplementedError

    def _margins(self, scores: Floats) -> Floats:
        return scores

    def decide(self, scores: Floats) -> Labels:
        """Each row's class, as its place in `classes_`."""
        if self.threshold_ is not None:
            return (scores > self.threshold_).view(np.uint8)
        places = self._margins(scores).argmax(axis=1)
        return np.asarray(places, dtype=np.min_scalar_type(len(self.classes_) - 1))

    def score_samples(self, X: ArrayLike) -> Floats:
        """Each row's score for the second of two classes, or else for every class."""
        check_is_fitted(self, "threshold_")
        return self.scores(validate_data(self, X, reset=False, dtype=np.float64))

    def decision_function(self, X: ArrayLike) -> Floats:
        """How far each row's score lies above the threshold, or else every class's margin."""
        scores = self.score_samples(X)
        return self._margins(scores) if self.threshold_ is None else scores - self.threshold_

    def predict(self, X: ArrayLike) -> NDArray[Any]:
        scores = self.score_samples(X)
        return np.asarray(self.classes_[self.decide(scores)])
