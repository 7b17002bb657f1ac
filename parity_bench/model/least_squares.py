"""Penalised least squares on centred rows, with the penalty chosen on left-out rows."""

from functools import partial
from typing import NamedTuple

import numpy as np

from parity_bench.arrays import Floats, Places, Rows
from parity_bench.errors import InputError

DIRECT = 1000  # the largest eigendecomposition: its time is cubic
_FOLDS = 10
_TOLERANCE = 1e-6


class Solution(NamedTuple):
    """`held_out` is what the `rows` that chose the penalty are given when they are left out."""

    alpha: float
    slopes: Floats
    held_out: Floats
    rows: Places | slice


def solve(
    rows: Floats, targets: Floats, base: Floats, alphas: Floats, groups: Rows | None
) -> Solution:
    """`base` is each row's leverage on the intercept."""
    if min(rows.shape) > DIRECT:
        return _iterate(rows, targets, alphas, groups)
    wide = rows.shape[1] > len(rows)
    squares, vectors = _spectrum(rows @ rows.T if wide else rows.T @ rows)
    basis = vectors * np.sqrt(squares) if wide else rows @ vectors
    alpha, held_out = _best_alpha(basis, squares, targets, base, alphas, groups)
    along = basis.T @ targets / (squares + alpha)[:, None]
    slopes = rows.T @ (vectors @ (along / np.sqrt(squares)[:, None])) if wide else vectors @ along
    return Solution(alpha, slopes, held_out, slice(None))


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
) -> tuple[float, Floats]:
    """One eigendecomposition gives what every penalty predicts for left-out rows."""
    if groups is not None and not np.ptp(groups):
        middle = np.sort(alphas)[[len(alphas) // 2]]
        return _best_alpha(basis, squares, targets, base, middle, None)
    projected, shrink = basis.T @ targets, 1 / (squares + alphas[:, None])
    if groups is not None:
        residuals = targets - basis @ (shrink[..., None] * projected)
        with_intercept = np.column_stack([basis, np.sqrt(base)])
        unshrunk = np.column_stack([shrink, np.ones(len(alphas))])
        scores = targets - _left_out(with_intercept, unshrunk, residuals, groups % _FOLDS)
        # A new group's scores are often too large, and shrinking them would change no decision.
        sizes = np.linalg.norm(scores, axis=(1, 2)).clip(np.finfo(float).tiny)
        best = np.argmax((np.einsum("aij,ij->a", scores, targets) / sizes).round(12))
        return float(alphas[best]), scores[best]
    remaining = 1 - base - shrink @ (basis * basis).T

    def errors_of(at: int) -> Floats:
        fitted = basis @ (shrink[at, :, None] * projected)
        return np.asarray((targets - fitted) / remaining[at, :, None])

    best = np.argmin([np.vdot(errors, errors) for errors in map(errors_of, range(len(alphas)))])
    return float(alphas[best]), targets - errors_of(int(best))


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


def _iterate(rows: Floats, targets: Floats, alphas: Floats, groups: Rows | None) -> Solution:
    """Conjugate gradients on all rows, in time that is linear in them.

    A sample of the rows chooses the penalty, and its own ridge system is the preconditioner.
    """
    from scipy.sparse.linalg import LinearOperator, cg

    chosen = np.sort(np.random.default_rng(0).permutation(len(rows))[:DIRECT])
    sample, (count, columns) = rows[chosen], rows.shape
    squares, vectors = _spectrum(sample @ sample.T)
    alpha, held_out = _best_alpha(
        vectors * np.sqrt(squares),
        squares,
        targets[chosen],
        np.zeros(DIRECT),
        alphas,
        None if groups is None else groups[chosen],
    )
    # The sample's weakest directions stand for the unseen. This affects only the speed.
    floor = alpha * DIRECT / count + 20 * squares[: DIRECT // 2].sum() / columns
    inverse = vectors / (squares + floor) @ vectors.T

    def system(flat: Floats) -> Floats:
        slopes = flat.reshape(-1, columns)
        return np.ravel(slopes @ rows.T @ rows + alpha * slopes)

    def guess(flat: Floats) -> Floats:
        residual = flat.reshape(-1, columns)
        return np.ravel(residual - residual @ sample.T @ inverse @ sample)

    wanted = np.ravel(targets.T @ rows)
    operator = partial(LinearOperator, (len(wanted), len(wanted)), dtype=float)
    slopes, failed = cg(operator(system), wanted, M=operator(guess), rtol=_TOLERANCE)
    if failed:
        raise InputError("Ridge regression did not converge. Raise the smallest of model.alphas.")
    return Solution(alpha, slopes.reshape(-1, columns).T, held_out, chosen)
