"""A ridge classifier that is quick enough to be fitted for every point of a search."""

from collections.abc import Sequence
from functools import partial

import numpy as np

from parity_bench.arrays import Floats, Labels, Rows
from parity_bench.errors import InputError
from parity_bench.model.scored import ScoredClassifier

_ALPHAS = (0.001, 0.003, 0.01, 0.03, 0.1, 0.3, 1, 3, 10)
_DIRECT = 1000  # the largest eigendecomposition: its time is cubic
_FOLDS = 10
_TOLERANCE = 1e-6
_CONSTANT = 1e-11  # a deviation below this share of the mean is rounding error


class Ridge(ScoredClassifier):
    """Ridge regression of each class against the rest, on standardised features.

    Classes weigh the same, and the penalty is the one of `alphas`, times the number of features
    that vary, with the least leave-one-out error. It equals scikit-learn's `StandardScaler` and
    `RidgeClassifierCV(class_weight="balanced")`, whose checks take most of their time on few rows.
    With groups, whole groups are left out, in up to ten folds, and the penalty is the one whose
    scores correlate best with the classes. A single group gets the middle penalty.
    With over 1,000 of both rows and features, 1,000 of the rows choose the penalty.
    """

    def __init__(self, alphas: Sequence[float] = _ALPHAS) -> None:
        self.alphas = alphas

    def working_values(self, rows: int, columns: int) -> int:
        smaller = min(rows, columns, _DIRECT)
        return rows * (columns + 2 * smaller) + smaller * (columns + 4 * smaller)

    def _learn(self, features: Floats, labels: Labels, groups: Rows | None) -> float | None:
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
        self.alpha_, slopes = _solve(
            rows, (targets - offset) * roots, weights / len(rows), alphas, groups
        )
        self.centre_, self.slopes_, self.offset_ = centre, slopes / scale[:, None], offset
        return 0.0 if len(counts) == 2 else None

    def scores(self, features: Floats) -> Floats:
        scores = ((features - self.centre_) @ self.slopes_ + self.offset_).round(9)
        return np.asarray(scores[:, 0] if len(self.classes_) == 2 else scores)


def _solve(
    rows: Floats, targets: Floats, base: Floats, alphas: Floats, groups: Rows | None
) -> tuple[float, Floats]:
    """The penalty and the slopes. `base` is each row's leverage on the intercept."""
    if min(rows.shape) > _DIRECT:
        return _iterate(rows, targets, alphas, groups)
    wide = rows.shape[1] > len(rows)
    squares, vectors = _spectrum(rows @ rows.T if wide else rows.T @ rows)
    basis = vectors * np.sqrt(squares) if wide else rows @ vectors
    alpha = _best_alpha(basis, squares, targets, base, alphas, groups)
    along = basis.T @ targets / (squares + alpha)[:, None]
    if wide:
        return alpha, rows.T @ (vectors @ (along / np.sqrt(squares)[:, None]))
    return alpha, vectors @ along


def _spectrum(gram: Floats) -> tuple[Floats, Floats]:
    squares, vectors = np.linalg.eigh(gram)
    kept = squares > 1e-13 * squares[-1]
    return squares[kept], vectors[:, kept]


def _best_alpha(
    basis: Floats,
    squares: Floats,
    targets: Floats,
    base: Floats,
    alphas: Floats,
    groups: Rows | None,
) -> float:
    """One eigendecomposition gives the leave-one-out error of every penalty."""
    projected, shrink = basis.T @ targets, 1 / (squares + alphas[:, None])
    if groups is not None and not np.ptp(groups):
        return float(np.sort(alphas)[len(alphas) // 2])
    if groups is not None:
        residuals = targets - basis @ (shrink[..., None] * projected)
        with_intercept = (
            np.column_stack([basis, np.sqrt(base)]),
            np.c_[shrink, np.ones(len(alphas))],
        )
        scores = targets - _left_out(*with_intercept, residuals, groups % _FOLDS)
        # A new group's scores are often too large, and shrinking them would change no decision.
        sizes = np.linalg.norm(scores, axis=(1, 2)).clip(np.finfo(float).tiny)
        return float(alphas[np.argmax((np.einsum("aij,ij->a", scores, targets) / sizes).round(12))])
    leverages = shrink @ (basis * basis).T + base
    errors = []
    for factors, leverage in zip(shrink, leverages, strict=True):
        residuals = targets - basis @ (factors[:, None] * projected)
        errors.append(np.einsum("ij,ij->i", residuals, residuals) @ (1 - leverage) ** -2.0)
    return float(alphas[np.argmin(errors)])


def _left_out(basis: Floats, shrink: Floats, residuals: Floats, folds: Rows) -> Floats:
    """For each penalty, the residuals of the folds, each as if it had been left out.

    That is a fold's residual times the inverse of I - H, where H is its block of the hat matrix.
    """
    found = np.empty_like(residuals)
    for fold in np.unique(folds):
        own, left = basis[folds == fold], residuals[:, folds == fold]
        if len(own) <= own.shape[1]:
            left = np.linalg.solve(np.eye(len(own)) - (own * shrink[:, None]) @ own.T, left)
        else:  # Woodbury's identity gives a smaller system
            system = np.eye(own.shape[1]) / shrink[:, None] - own.T @ own
            left = left + own @ np.linalg.solve(system, own.T @ left)
        found[:, folds == fold] = left
    return found


def _iterate(
    rows: Floats, targets: Floats, alphas: Floats, groups: Rows | None
) -> tuple[float, Floats]:
    """Conjugate gradients on all rows, in time that is linear in them.

    A sample of the rows chooses the penalty, and its own ridge system is the preconditioner.
    """
    from scipy.sparse.linalg import LinearOperator, cg

    chosen = np.sort(np.random.default_rng(0).permutation(len(rows))[:_DIRECT])
    sample, (count, columns) = rows[chosen], rows.shape
    squares, vectors = _spectrum(sample @ sample.T)
    alpha = _best_alpha(
        vectors * np.sqrt(squares),
        squares,
        targets[chosen],
        np.zeros(_DIRECT),
        alphas,
        None if groups is None else groups[chosen],
    )
    # The sample's weakest directions stand for the unseen. This affects only the speed.
    floor = alpha * _DIRECT / count + 20 * squares[: _DIRECT // 2].sum() / columns
    inverse = vectors / (squares + floor) @ vectors.T

    def system(flat: Floats) -> Floats:
        slopes = flat.reshape(-1, columns)
        return np.ravel(slopes @ rows.T @ rows + alpha * slopes)

    def guess(flat: Floats) -> Floats:
        residual = flat.reshape(-1, columns)
        return np.ravel(residual - residual @ sample.T @ inverse @ sample)

    wanted = np.ravel(targets.T @ rows)
    operator = partial(LinearOperator, (len(wanted), len(wanted)), dtype=float)
    slopes, _ = cg(operator(system), wanted, M=operator(guess), rtol=_TOLERANCE)
    return alpha, slopes.reshape(-1, columns).T
