"""Any scikit-learn classifier as a model here."""

from typing import Any

import numpy as np
from sklearn.base import clone
from sklearn.utils.class_weight import compute_sample_weight
from sklearn.utils.validation import has_fit_parameter

from parity_bench.arrays import Floats, Labels
from parity_bench.model.scored import ScoredClassifier

_BLOCK_ROWS = 2**14


def nested_parameters(estimator: Any, name: str) -> dict[str, Any]:
    """Every parameter called `name`, in the estimator or in those inside it."""
    settings = estimator.get_params()
    return {key: value for key, value in settings.items() if key.rpartition("__")[2] == name}


class Balanced(ScoredClassifier):
    """Makes a classifier weigh both classes the same, so that a rare one is still predicted.

    It uses class weights, or else sample weights. With neither, the threshold on the classifier's
    probability becomes the training share of positives.
    """

    def __init__(self, estimator: Any) -> None:
        self.estimator = estimator

    def learn(self, features: Floats, positive: Labels) -> None:
        estimator, labels, threshold = clone(self.estimator), positive.astype(int), 0.5
        if weights := nested_parameters(estimator, "class_weight"):
            estimator.set_params(**{key: value or "balanced" for key, value in weights.items()})
            estimator.fit(features, labels)
        elif has_fit_parameter(estimator, "sample_weight"):
            estimator.fit(features, labels, sample_weight=compute_sample_weight("balanced", labels))
        else:
            estimator.fit(features, labels)
            threshold = float(positive.mean())
        self.estimator_ = estimator
        self.threshold_ = 0.0 if self._scored_by_margin else threshold

    @property
    def _scored_by_margin(self) -> bool:
        fitted = self.estimator_
        return hasattr(fitted, "decision_function") and not hasattr(fitted, "predict_proba")

    def scores(self, features: Floats) -> Floats:
        """In blocks: a kernel or a hidden layer is many times wider than the features."""
        starts = range(0, len(features), _BLOCK_ROWS)
        return np.concatenate([self._scores(features[at : at + _BLOCK_ROWS]) for at in starts])

    def _scores(self, features: Floats) -> Floats:
        if self._scored_by_margin:
            return np.asarray(self.estimator_.decision_function(features))
        if hasattr(self.estimator_, "predict_proba"):
            return np.asarray(self.estimator_.predict_proba(features)[:, 1])
        return np.asarray(self.estimator_.predict(features), dtype=float)


def rbf_svm(C: float = 1.0, gamma: float | None = None, n_components: int = 100) -> Any:
    """An SVM on a Nyström approximation of the RBF kernel, whose cost is linear in the rows."""
    from sklearn.kernel_approximation import Nystroem
    from sklearn.pipeline import make_pipeline
    from sklearn.svm import LinearSVC

    # The primal solver draws no random numbers, so fits on several threads cannot interfere.
    # The tolerance is LIBLINEAR's own default for it.
    svm = LinearSVC(C=C, dual=False, tol=0.01)
    return make_pipeline(Nystroem(gamma=gamma, n_components=n_components), svm)
