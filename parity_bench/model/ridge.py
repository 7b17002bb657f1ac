"""A ridge classifier that is quick enough to be fitted for every point of a search."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from parity_bench.compute.arrays import Floats, Labels, Rows
from parity_bench.errors import InputError
from parity_bench.model import least_squares
from parity_bench.model.scored import ScoredClassifier

_ALPHAS = (0.001, 0.003, 0.01, 0.03, 0.1, 0.3, 1, 3, 10)
_CONSTANT = 1e-11  # a deviation below this share of the mean is rounding error
_CALIBRATING = 10_000  # rows


class Ridge(ScoredClassifier):
    """Ridge regression of each class against the rest, with the penalty that predicts best.

    By default it equals scikit-learn's `StandardScaler` and `RidgeClassifierCV` with balanced
    class weights, whose checks take most of their time on few rows. With groups, whole groups are
    left out, in up to ten folds, and the penalty is the one whose scores correlate best with the
    classes. A single group gets the middle penalty. With over 1,000 of both rows and features,
    1,000 of the rows choose the penalty.

    Parameters
    ----------
    alphas
        The penalties to try, each times the number of features that vary.
    balance
        True weighs all classes the same, and False all rows.
    standardise
        False is for features that are centred and scaled already, to variances that average 1.

    Attributes
    ----------
    alpha_, coef_, intercept_
        As in scikit-learn, for the features as they were given.
    """

    def __init__(
        self, alphas: Sequence[float] = _ALPHAS, balance: bool = True, standardise: bool = True
    ) -> None:
        self.alphas = alphas
        self.balance = balance
        self.standardise = standardise

    def working_values(self, rows: int, columns: int) -> int:
        smaller = min(rows, columns, least_squares.DIRECT)
        return rows * (columns + 2 * smaller) + smaller * (columns + 4 * smaller)

    def _learn(self, features: Floats, labels: Labels, groups: Rows | None) -> float | None:
        alphas = np.asarray(self.alphas, dtype=float).ravel()
        if not len(alphas) or not (alphas > 0).all():
            raise InputError(f"model.alphas must list positive numbers, not {self.alphas!r}.")
        counts = np.bincount(labels)
        weights = self._weights(labels)
        roots = np.sqrt(weights)[:, None]
        scored = [1] if len(counts) == 2 else range(len(counts))
        targets = np.where(labels[:, None] == scored, 1.0, -1.0)
        centre = weights @ features / len(labels)
        offset = weights @ targets / len(labels)
        rows = features - centre
        scale: Floats | float = 1.0
        if self.standardise:
            variance = np.einsum("ij,ij->j", rows, rows) / len(rows) - rows.mean(axis=0) ** 2
            varies = variance > (_CONSTANT * centre) ** 2
            scale = np.where(varies, np.sqrt(np.abs(variance)), np.inf)
            rows /= scale
            alphas = alphas * max(1, varies.sum())
        else:
            alphas = alphas * max(1, round(np.linalg.norm(features) ** 2 / len(rows)))
        if np.ptp(weights):
            rows *= roots
        targets = (targets - offset) * roots
        found = least_squares.solve(rows, targets, weights / len(rows), alphas, groups)
        self.alpha_ = found.alpha
        self.coef_ = found.slopes.T / scale
        self.centre_ = centre
        self.offset_ = offset
        self.held_out_ = found.held_out / roots[found.rows] + offset, labels[found.rows]
        return 0.0 if len(counts) == 2 else None

    def _weights(self, labels: Labels) -> Floats:
        """Each row's. They average 1."""
        if not self.balance:
            return np.ones(len(labels))
        counts = np.bincount(labels)[labels]
        return np.asarray(len(labels) / len(self.classes_) / counts)

    @property
    def intercept_(self) -> Floats:
        return np.asarray(self.offset_ - self.coef_ @ self.centre_)

    def scores(self, features: Floats) -> Floats:
        if self.standardise:  # a large offset would take digits from the product
            scores = (features - self.centre_) @ self.coef_.T + self.offset_
        else:
            scores = features @ self.coef_.T + self.intercept_
        return np.asarray((scores[:, 0] if len(self.classes_) == 2 else scores).round(9))

    def predict_proba(self, X: ArrayLike) -> Floats:
        """The softmax of the scores, at the temperature that suits left-out training rows best.

        So the most probable class is the predicted one. With `balance`, these are the
        probabilities for classes that are equally common.
        """
        from scipy.optimize import minimize_scalar
        from scipy.special import log_softmax, softmax

        scores = _by_class(self.score_samples(X))
        some = np.random.default_rng(0).permutation(len(self.held_out_[1]))[:_CALIBRATING]
        held_out = _by_class(self.held_out_[0][some])
        labels = self.held_out_[1][some]
        # Laplace's rule keeps a few rows that are all right from giving certainty.
        classes = len(self.classes_)
        shares = (len(labels) * np.eye(classes)[labels] + 1) / (len(labels) + classes)
        shares *= self._weights(labels)[:, None]

        def loss(sharpness: float) -> Any:
            return -np.sum(shares * log_softmax(sharpness * held_out, axis=1))

        return np.asarray(softmax(minimize_scalar(loss, bounds=(0.01, 100)).x * scores, axis=1))


def _by_class(scores: Floats) -> Floats:
    scores = scores.reshape(len(scores), -1)
    return np.hstack([-scores, scores]) if scores.shape[1] == 1 else scores
