"""Any scikit-learn classifier as a model here, so that it predicts rare classes too."""

from typing import Any

import numpy as np
from sklearn.base import clone
from sklearn.utils.class_weight import compute_sample_weight
from sklearn.utils.metaestimators import available_if
from sklearn.utils.validation import check_is_fitted, has_fit_parameter, validate_data

from parity_bench.arrays import Floats, Labels, Rows, blocks, is_unbalanced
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
    unbalanced labels, other thresholds are tried on folds of the training rows as well.

    Parameters
    ----------
    estimator
        The classifier.
    weigh
        False leaves its `class_weight` as it is, even if that is None.
    """

    needs_scaling = True

    def __init__(self, estimator: Any, weigh: bool = True) -> None:
        self.estimator = estimator
        self.weigh = weigh

    def working_values(self, rows: int, columns: int) -> int:
        return working_values(self.estimator, rows, columns)

    def _learn(self, features: Floats, labels: Labels, groups: Rows | None) -> float | None:
        counts = np.bincount(labels)
        self.estimator_, weighed = self._fitted(features, labels)
        # A class's margin is its log probability or its score, less `tilt` times its log share.
        self.log_shares_ = np.log(counts / len(labels))
        self.tilt_ = float(not weighed and hasattr(self.estimator_, "predict_proba"))
        last = self.estimator_[-1] if hasattr(self.estimator_, "steps") else self.estimator_
        linear = weighed and hasattr(last, "coef_")  # it cannot memorise, so weights suffice
        if is_unbalanced(counts) and not linear and counts.min() >= 2 * _FOLDS:
            self.tilt_ = self._best_tilt(features, labels, groups)
        if len(counts) > 2:
            return None
        cut = self.tilt_ * (self.log_shares_[1] - self.log_shares_[0])
        return float(cut if self._has_margins else np.exp(-np.logaddexp(0, -cut)))

    def _fitted(self, features: Floats, labels: Labels) -> tuple[Any, bool]:
        estimator, answers, extra = clone(self.estimator), labels.astype(int), {}
        weights = {
            k: self._by_place(v) for k, v in nested_parameters(estimator, "class_weight").items()
        }
        # Scores need a column for each class, and not for each pair. An SVC's fit is the same.
        shapes = dict.fromkeys(nested_parameters(estimator, "decision_function_shape"), "ovr")
        estimator.set_params(**weights, **shapes)
        if self.weigh and weights:
            estimator.set_params(**{key: value or "balanced" for key, value in weights.items()})
        elif self.weigh and has_fit_parameter(estimator, "sample_weight"):
            extra["sample_weight"] = compute_sample_weight("balanced", answers)
        with reproducibly(estimator):
            estimator.fit(features, answers, **extra)
        weighed = bool(extra) or any(self.weigh or value for value in weights.values())
        return estimator, weighed

    def _by_place(self, weights: Any) -> Any:
        """The user's `class_weight` names labels, and the classifier sees their places."""
        if not isinstance(weights, dict):
            return weights
        labels = self.classes_.tolist()
        if strays := [key for key in weights if key not in labels]:
            raise InputError(
                f"class_weight names {strays[0]!r}. Use the labels "
                f"{listed(list(map(repr, labels)))}."
            )
        return {place: weights.get(label, 1) for place, label in enumerate(labels)}

    def _best_tilt(self, features: Floats, labels: Labels, groups: Rows | None) -> float:
        """The present tilt, unless another gains over two standard errors on held-out folds."""
        if not (folds := _folds(labels, groups)):
            return self.tilt_
        raw = np.empty((len(labels), len(self.classes_)))
        for train, held in folds:
            fitted, _ = self._fitted(features[train], labels[train])
            raw[held] = self._raw(self._scores_of(fitted, features[held]))
        counts, shares = np.bincount(labels), self.log_shares_

        def recalls(tilt: float) -> Floats:
            right = (raw - tilt * shares).argmax(axis=1) == labels
            return np.asarray(np.bincount(labels, right) / counts)

        # These are the tilts at which a row moves from the commonest class to the rarest.
        turns = (raw[:, shares.argmax()] - raw[:, shares.argmin()]) / np.ptp(shares)
        edges = np.unique(np.quantile(turns, _TRIED, method="lower"))
        tilts = np.append((edges[1:] + edges[:-1]) / 2, self.tilt_)
        found = np.array(list(map(recalls, tilts)))
        totals, best = found.sum(axis=1), found[found.sum(axis=1).argmax()]
        error = np.sqrt((best * (1 - best) / counts).sum())
        if totals.max() - totals[-1] <= 2 * error:
            return self.tilt_
        # The very best is partly luck, so take the middle of those that are about as good.
        return float(np.quantile(tilts[totals >= totals.max() - error], 0.5, method="lower"))

    @property
    def _has_margins(self) -> bool:
        fitted = self.estimator_
        return hasattr(fitted, "decision_function") and not hasattr(fitted, "predict_proba")

    def scores(self, features: Floats) -> Floats:
        return self._scores_of(self.estimator_, features)

    def _scores_of(self, fitted: Any, features: Floats) -> Floats:
        """In blocks: a kernel or a hidden layer is many times wider than the features."""

        def score(block: Floats) -> Floats:
            if self._has_margins:
                return np.asarray(fitted.decision_function(block))
            if hasattr(fitted, "predict_proba"):
                shares = fitted.predict_proba(block)
            else:
                shares = np.eye(len(self.classes_))[fitted.predict(block)]
            return np.asarray(shares[:, 1] if shares.shape[1] == 2 else shares)

        return np.concatenate([score(features[at]) for at in blocks(len(features), 1, _BLOCK_ROWS)])

    def _raw(self, scores: Floats) -> Floats:
        """A column for each class, on a scale where an offset moves the decision."""
        if scores.ndim == 1:
            scores = np.column_stack([0 * scores if self._has_margins else 1 - scores, scores])
        return scores if self._has_margins else np.log(scores + _TINY)

    def _margins(self, scores: Floats) -> Floats:
        return np.asarray(self._raw(scores) - self.tilt_ * self.log_shares_)

    @available_if(lambda self: hasattr(self.estimator, "predict_proba"))  # type: ignore[untyped-decorator]
    def predict_proba(self, X: Any) -> Floats:
        """The classifier's own probabilities. `predict` may weigh them towards a rare class."""
        check_is_fitted(self)
        features = validate_data(self, X, reset=False, dtype=np.float64)
        return np.asarray(self.estimator_.predict_proba(features))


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
