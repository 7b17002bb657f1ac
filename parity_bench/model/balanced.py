"""Any scikit-learn classifier as a model here, so that it predicts rare classes too."""

from collections.abc import Callable
from typing import Any

import numpy as np
from sklearn.base import clone
from sklearn.utils.class_weight import compute_sample_weight
from sklearn.utils.metaestimators import available_if
from sklearn.utils.validation import has_fit_parameter

from parity_bench.compute.arrays import Floats, Labels, Rows, blocks, is_unbalanced
from parity_bench.errors import InputError, listed
from parity_bench.model.fitting import nested_parameters, reproducibly, working_values
from parity_bench.model.scored import ScoredClassifier

_BLOCK_ROWS = 2**14
_FOLDS = 3
_TRIED = np.linspace(0, 1, 201)  # the quantiles of the scores at which the threshold is tried
_TINY = 1e-12


class Balanced(ScoredClassifier):
    """Makes a classifier weigh all classes the same.

    It gets class weights, or else sample weights; with neither, its probabilities are weighed.
    Weights do little for a classifier that memorises its rows or calibrates itself. So on
    unbalanced labels, other thresholds are tried on folds of the training rows as well. Unless one
    of these moves the threshold, the classifier's own `predict` decides.

    Parameters
    ----------
    estimator
        The classifier. It sees the task's own labels.
    weigh
        False leaves its `class_weight` as it is, even if that is None.
    balance
        False fits and uses it as it is.

    Attributes
    ----------
    estimator_
        The fitted classifier. Its own attributes, such as `coef_`, show here too.
    prior_correction_
        A class's margin is its log probability or its score, less this times its log share.
    """

    needs_scaling = True

    def __init__(self, estimator: Any, weigh: bool = True, balance: bool = True) -> None:
        self.estimator = estimator
        self.weigh = weigh
        self.balance = balance

    def __getattr__(self, name: str) -> Any:
        if name.endswith("_") and not name.startswith("_") and "estimator_" in vars(self):
            return getattr(self.estimator_, name)
        raise AttributeError(f"{type(self).__name__!r} object has no attribute {name!r}")

    def working_values(self, rows: int, columns: int) -> int:
        return working_values(self.estimator, rows, columns)

    def _learn(self, features: Floats, labels: Labels, groups: Rows | None) -> float | None:
        counts = np.bincount(labels)
        self.estimator_, weighed = self._fitted(features, labels)
        self.log_shares_ = np.log(counts / len(labels))
        self.prior_correction_ = 0.0
        if self.balance and np.ptp(counts) and not self._named_weights():
            self.prior_correction_ = float(not weighed and self._has("predict_proba"))
            last = self.estimator_[-1] if self._has("steps") else self.estimator_
            linear = weighed and hasattr(last, "coef_")  # it cannot memorise, so weights suffice
            if is_unbalanced(counts) and not linear and counts.min() >= 2 * _FOLDS:
                self.prior_correction_ = self._best_correction(features, labels, groups)
        if len(counts) > 2:
            return None
        cut = self.prior_correction_ * (self.log_shares_[1] - self.log_shares_[0])
        return float(cut if self._has_margins else np.exp(-np.logaddexp(0, -cut)))

    def _fitted(self, features: Floats, labels: Labels) -> tuple[Any, bool]:
        """A new classifier, and whether it weighs the classes."""
        estimator = clone(self.estimator)
        answers = self.classes_[labels]
        extra = {}
        weights = nested_parameters(estimator, "class_weight")
        weigh = self.weigh and self.balance
        if weigh and weights:
            weights = {key: value or "balanced" for key, value in weights.items()}
            estimator.set_params(**weights)
        elif weigh and has_fit_parameter(estimator, "sample_weight"):
            extra["sample_weight"] = compute_sample_weight("balanced", labels)
        known = self.classes_.tolist()
        if strays := [label for label in self._named_weights() if label not in known]:
            raise InputError(
                f"class_weight names {strays[0]!r}. Use the labels "
                f"{listed(list(map(repr, known)))}."
            )
        _score_by_class(estimator)
        with reproducibly(estimator):
            estimator.fit(features, answers, **extra)
        _score_by_class(getattr(estimator, "best_estimator_", estimator))
        return estimator, bool(extra) or any(weights.values())

    def _named_weights(self) -> list[Any]:
        """The labels to which the user has given weights. Those stand as they are."""
        given = nested_parameters(self.estimator, "class_weight").values()
        return [label for weights in given if isinstance(weights, dict) for label in weights]

    def _best_correction(self, features: Floats, labels: Labels, groups: Rows | None) -> float:
        """The present one, unless another gains over two standard errors on held-out folds."""
        if not (folds := _folds(labels, groups)):
            return self.prior_correction_
        raw = np.empty((len(labels), len(self.classes_)))
        for train, held in folds:
            fitted, _ = self._fitted(features[train], labels[train])
            raw[held] = self._raw(self._scores_of(fitted, features[held]))
        counts = np.bincount(labels)
        shares = self.log_shares_

        def recalls(correction: float) -> Floats:
            right = (raw - correction * shares).argmax(axis=1) == labels
            return np.asarray(np.bincount(labels, right) / counts)

        # These are the corrections at which a row moves from the commonest class to the rarest.
        turns = (raw[:, shares.argmax()] - raw[:, shares.argmin()]) / np.ptp(shares)
        edges = np.unique(np.quantile(turns, _TRIED, method="lower"))
        tried = np.append((edges[1:] + edges[:-1]) / 2, self.prior_correction_)
        found = np.array(list(map(recalls, tried)))
        totals = found.sum(axis=1)
        best = found[found.sum(axis=1).argmax()]
        error = np.sqrt((best * (1 - best) / counts).sum())
        if totals.max() - totals[-1] <= 2 * error:
            return self.prior_correction_
        # The very best is partly luck, so take the middle of those that are about as good.
        return float(np.quantile(tried[totals >= totals.max() - error], 0.5, method="lower"))

    def _has(self, name: str) -> bool:
        return hasattr(self.estimator_, name)

    @property
    def _has_margins(self) -> bool:
        return self._has("decision_function") and not self._has("predict_proba")

    def scores(self, features: Floats) -> Floats:
        return self._scores_of(self.estimator_, features)

    def classify(self, features: Floats, scores: Floats | None = None) -> Labels:
        if self.prior_correction_:
            return super().classify(features, scores)
        return self._places(_in_blocks(self.estimator_.predict, features))

    def _places(self, answers: Any) -> Labels:
        order = self.classes_.argsort()
        places = order[self.classes_.searchsorted(answers, sorter=order)]
        return np.asarray(places, dtype=np.min_scalar_type(len(order) - 1))

    def _scores_of(self, fitted: Any, features: Floats) -> Floats:
        """In the order of `classes_`, whose positive class is last however it sorts."""
        ranks = self.classes_.argsort().argsort()
        if self._has_margins:
            scores = _in_blocks(fitted.decision_function, features)
            if scores.ndim == 1:
                return scores if ranks[1] else -scores
            scores = scores[:, ranks]
        elif self._has("predict_proba"):
            scores = _in_blocks(fitted.predict_proba, features)[:, ranks]
        else:
            scores = np.eye(len(ranks))[self._places(_in_blocks(fitted.predict, features))]
        return scores[:, 1] if len(ranks) == 2 else scores

    def _raw(self, scores: Floats) -> Floats:
        """A column for each class, on a scale where an offset moves the decision."""
        if scores.ndim == 1:
            scores = np.column_stack([0 * scores if self._has_margins else 1 - scores, scores])
        return scores if self._has_margins else np.log(scores + _TINY)

    def _margins(self, scores: Floats) -> Floats:
        return np.asarray(self._raw(scores) - self.prior_correction_ * self.log_shares_)

    def _gives_probabilities(self) -> bool:
        return hasattr(vars(self).get("estimator_", self.estimator), "predict_proba")

    @available_if(_gives_probabilities)  # type: ignore[untyped-decorator]
    def predict_proba(self, X: Any) -> Floats:
        """The classifier's own probabilities. `predict` may weigh them towards a rare class."""
        features = self._checked(X)
        shares = self.estimator_.predict_proba(features)
        return np.asarray(shares[:, self.classes_.argsort().argsort()])


def _score_by_class(estimator: Any) -> None:
    """An SVC may give a score for each pair of classes. That changes no prediction."""
    shapes = nested_parameters(estimator, "decision_function_shape")
    estimator.set_params(**dict.fromkeys(shapes, "ovr"))


def _in_blocks(method: Callable[[Floats], Any], features: Floats) -> Floats:
    """A kernel or a hidden layer is many times wider than the features."""
    return np.concatenate([method(features[at]) for at in blocks(len(features), 1, _BLOCK_ROWS)])


def _folds(labels: Labels, groups: Rows | None) -> list[tuple[Rows, Rows]]:
    """Empty where the groups are too few for every fold to train on each class."""
    from sklearn.model_selection import StratifiedGroupKFold, StratifiedKFold

    if groups is None:
        return list(StratifiedKFold(_FOLDS, shuffle=True, random_state=0).split(labels, labels))
    if not groups.any():
        return []
    folds = list(StratifiedGroupKFold(min(_FOLDS, groups.max() + 1)).split(labels, labels, groups))
    usable = all(
        len(held) and len(np.unique(labels[train])) == labels.max() + 1 for train, held in folds
    )
    return folds if usable else []
