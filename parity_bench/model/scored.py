"""What every model here shares: scores for each row, and a rule that turns them into a class."""

from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_consistent_length, check_is_fitted, validate_data

from parity_bench.compute.arrays import Floats, Labels, Rows, numbered, unsparse
from parity_bench.compute.parallel import one_native_thread


class ScoredClassifier(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """Of two classes, a row has one score, and is in the second class above `threshold_`.

    Of more, it has a score for each class, and is in the one with the highest margin.
    """

    needs_scaling: ClassVar[bool] = False
    threshold_: float | None
    __metadata_request__fit: ClassVar = {"groups": True}

    def fit(self, X: ArrayLike, y: ArrayLike, groups: ArrayLike | None = None) -> Self:
        """Rows of one of the `groups` stay together where the model holds rows out for a choice."""
        features, answers = validate_data(self, unsparse(X), y, dtype=np.float64)
        check_classification_targets(answers)
        classes, labels = np.unique(answers, return_inverse=True)
        if len(classes) < 2:
            raise ValueError("The training rows hold one class, and two are needed.")
        if groups is not None:
            check_consistent_length(features, groups := np.ravel(groups))
        with one_native_thread():
            return self.fit_checked(features, labels.astype(np.uint32), classes, groups)

    def fit_checked(
        self,
        features: Floats,
        labels: Labels,
        classes: NDArray[Any],
        groups: NDArray[Any] | None = None,
    ) -> Self:
        """`fit` without its checks, which take longer than the work on a few thousand rows."""
        self.classes_ = classes
        self.n_features_in_ = features.shape[1]
        own = None if groups is None else numbered(groups)
        alone = own is not None and own.max() + 1 == len(labels)  # each row is a group
        self.threshold_ = self._learn(features, labels, None if alone else own)
        return self

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        return tags

    def check_settings(self, classes: int) -> None:
        """Refuse, before any work, settings that cannot serve this many classes."""

    def working_values(self, rows: int, columns: int) -> int:
        """Roughly how many floats a fit holds, beside its input."""
        return 0

    def _learn(self, features: Floats, labels: Labels, groups: Rows | None) -> float | None:
        """Fit, and return the threshold if there are two classes."""
        raise NotImplementedError

    def scores(self, features: Floats) -> Floats:
        """`score_samples` without its checks."""
        raise NotImplementedError

    def _margins(self, scores: Floats) -> Floats:
        return scores

    def decide(self, scores: Floats) -> Labels:
        """The class that each row's scores point to, as its place in `classes_`."""
        if self.threshold_ is not None:
            return (scores > self.threshold_).view(np.uint8)
        places = self._margins(scores).argmax(axis=1)
        return np.asarray(places, dtype=np.min_scalar_type(len(self.classes_) - 1))

    def classify(self, features: Floats, scores: Floats | None = None) -> Labels:
        """`predict` without its checks, as places in `classes_`. Known `scores` may save work."""
        return self.decide(self.scores(features) if scores is None else scores)

    def _checked(self, X: ArrayLike) -> Floats:
        check_is_fitted(self, "threshold_")
        return np.asarray(validate_data(self, unsparse(X), reset=False, dtype=np.float64))

    def score_samples(self, X: ArrayLike) -> Floats:
        """Each row's score for the second of two classes, or else for every class."""
        with one_native_thread():
            return self.scores(self._checked(X))

    def decision_function(self, X: ArrayLike) -> Floats:
        """How far each row's score lies above the threshold, or else every class's margin."""
        scores = self.score_samples(X)
        return self._margins(scores) if self.threshold_ is None else scores - self.threshold_

    def predict(self, X: ArrayLike) -> NDArray[Any]:
        with one_native_thread():
            places = self.classify(self._checked(X))
        return np.asarray(self.classes_[places])
