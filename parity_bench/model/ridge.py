"""A ridge classifier that is quick enough to be fitted for every point of a search."""

from collections.abc import Sequence

import numpy as np

from parity_bench.arrays import Floats, Labels
from parity_bench.errors import InputError
from parity_bench.model.scored import ScoredClassifier

_ALPHAS = (0.001, 0.003, 0.01, 0.03, 0.1, 0.3, 1, 3, 10)
_CONSTANT = 1e-11  # a deviation below this share of the mean is rounding error


class Ridge(ScoredClassifier):
    """Ridge regression of each class against the rest, on standardised features.

    Classes weigh the same, and the penalty is the one of `alphas`, times the number of features
    that vary, with the least leave-one-out error. It equals scikit-learn's `StandardScaler` and
    `RidgeClassifierCV(class_weight="balanced")`, whose checks take most of their time on few rows.
    """

    def __init__(self, alphas: Sequence[float] = _ALPHAS) -> None:
        self.alphas = alphas

    def working_values(self, rows: int, columns: int) -> int:
        smaller = min(rows, columns)
        return rows * (columns + 2 * smaller) + 4 * smaller**2

    def _learn(self, features: Floats, labels: Labels) -> float | None:
        alphas = np.asarray(self.alphas, dtype=float).ravel()
        if not len(alphas) or not (alphas > 0).all():
            raise InputError(f"model.alphas must list positive numbers, not {self.alphas!r}.")
        counts = np.bincount(labels)
        weights = (len(labels) / len(counts) / counts)[labels]
        roots = np.sqrt(weights)[:, None]
        targets = 2.0 * (labels[:, None] == np.arange(len(counts) == 2, len(counts))) - 1
        centre, offset = weights @ features / len(labels), weights @ targets / len(labels)
        rows = features - centre
        variance = np.einsum("ij,ij->j", rows, rows) / len(rows) - rows.mean(axis=0) ** 2
        scale = np.where(variance > (_CONSTANT * centre) ** 2, np.sqrt(np.abs(variance)), np.inf)
        alphas = alphas * max(1, np.isfinite(scale).sum())
        rows /= scale
        rows *= roots
        self.alpha_, slopes = _solve(rows, (targets - offset) * roots, weights / len(rows), alphas)
        self.centre_, self.slopes_, self.offset_ = centre, slopes / scale[:, None], offset
        return 0.0 if len(counts) == 2 else None

    def scores(self, features: Floats) -> Floats:
        scores = ((features - self.centre_) @ self.slopes_ + self.offset_).round(9)
        return np.asarray(scores[:, 0] if len(self.classes_) == 2 else scores)


def _solve(rows: Floats, targets: Floats, base: Floats, alphas: Floats) -> tuple[float, Floats]:
    """One eigendecomposition of the smaller Gram matrix serves every penalty.

    `base` is each row's leverage on the intercept.
    """
    wide = rows.shape[1] > len(rows)
    squares, vectors = np.linalg.eigh(rows @ rows.T if wide else rows.T @ rows)
    kept = squares > 1e-13 * squares[-1]
    squares, vectors = squares[kept], vectors[:, kept]
    basis = vectors * np.sqrt(squares) if wide else rows @ vectors
    projected, shrink = basis.T @ targets, 1 / (squares + alphas[:, None])
    leverages = shrink @ (basis * basis).T + base
    errors = []
    for factors, leverage in zip(shrink, leverages, strict=True):
        residuals = targets - basis @ (factors[:, None] * projected)
        errors.append(np.einsum("ij,ij->i", residuals, residuals) @ (1 - leverage) ** -2.0)
    best = int(np.argmin(errors))
    along = shrink[best][:, None] * projected
    if wide:
        return float(alphas[best]), rows.T @ (vectors @ (along / np.sqrt(squares)[:, None]))
    return float(alphas[best]), vectors @ along
