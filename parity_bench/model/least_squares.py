"""Penalised least squares on centred rows, with the penalty chosen on left-out rows."""

from functools import partial, reduce
from typing import NamedTuple

import numpy as np

from parity_bench.compute.arrays import Floats, Places, Rows, blocks
from parity_bench.compute.parallel import thread_map
from parity_bench.errors import InputError

DIRECT = 1000  # the largest eigendecomposition: its time is cubic
_FOLDS = 10
_PIECE_VALUES = 2**20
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
    squares, vectors = _spectrum(_gram(rows) if wide else rows.T @ rows)
    basis = vectors * np.sqrt(squares) if wide else rows @ vectors
    alpha, held_out = _best_alpha(basis, squares, targets, base, alphas, groups)
    along = basis.T @ targets / (squares + alpha)[:, None]
    slopes = rows.T @ (vectors @ (along / np.sqrt(squares)[:, None])) if wide else vectors @ along
    return Solution(alpha, slopes, held_out, slice(None))


def _gram(rows: Floats) -> Floats:
    """Summed over pieces that do not depend on the number of cores, so that nor does the sum."""
    if rows.size < _PIECE_VALUES:
        return rows @ rows.T
    pieces = np.array_split(rows, 4, axis=1)
    return reduce(np.add, thread_map(lambda own: own @ own.T, pieces, "ridge"))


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
    if groups is not None and np.ptp(groups):
        return _by_folds(basis, squares, targets, base, alphas, groups % _FOLDS)
    if groups is not None:
        alphas = np.sort(alphas)[[len(alphas) // 2]]
    shrink = 1 / (squares + alphas[:, None])
    slopes = shrink[:, None] * (targets.T @ basis)  # penalties × classes × directions
    inflation = 1 / (1 - base - shrink @ np.square(basis).T)
    losses = np.zeros(len(alphas))
    for own in blocks(len(basis), targets.shape[1] * len(alphas)):
        errors = slopes @ basis[own].T - targets[own].T
        errors *= inflation[:, None, own]
        losses += np.einsum("aij,aij->a", errors, errors)
    best = losses.argmin()
    residuals = targets - basis @ slopes[best].T
    return float(alphas[best]), targets - residuals * inflation[best, :, None]


def _by_folds(
    basis: Floats, squares: Floats, targets: Floats, base: Floats, alphas: Floats, folds: Rows
) -> tuple[float, Floats]:
    """The penalty whose scores for left-out folds correlate best with the targets.

    A new group's scores are often too large, and shrinking them would change no decision.
    """
    columns = np.column_stack([basis, np.sqrt(base)])  # the last is the intercept
    diagonal = np.column_stack([squares + alphas[:, None], np.ones(len(alphas))])
    projected = columns.T @ targets
    places = [np.flatnonzero(folds == fold) for fold in range(folds.max() + 1)]
    parts = [(columns.take(own, axis=0), targets.take(own, axis=0)) for own in places]
    slopes = []
    products = np.zeros(len(alphas))
    sizes = np.zeros(len(alphas))
    for own, answers in parts:
        moments = own.T @ answers
        if len(own) > own.shape[1]:
            gram = own.T @ own
            found = np.linalg.solve(
                diagonal[:, None] * np.eye(len(gram)) - gram, projected - moments
            )
            sizes += np.einsum("aij,aij->a", found, gram @ found)
        else:  # Woodbury's identity gives a smaller system
            found = (projected - moments) / diagonal[..., None]
            shrunk = own / diagonal[:, None]
            scores = np.linalg.solve(np.eye(len(own)) - shrunk @ own.T, own @ found)
            found += shrunk.transpose(0, 2, 1) @ scores
            sizes += np.einsum("aij,aij->a", scores, scores)
        products += np.einsum("aij,ij->a", found, moments)
        slopes.append(found)
    best = np.argmax((products / np.sqrt(sizes.clip(np.finfo(float).tiny))).round(12))
    held_out = np.empty_like(targets)
    for rows, (own, _), found in zip(places, parts, slopes, strict=True):
        held_out[rows] = own @ found[best]
    return float(alphas[best]), held_out


def _iterate(rows: Floats, targets: Floats, alphas: Floats, groups: Rows | None) -> Solution:
    """Conjugate gradients on all rows, in time that is linear in them.

    A sample of the rows chooses the penalty, and its own ridge system is the preconditioner.
    """
    from scipy.sparse.linalg import LinearOperator, cg

    chosen = np.sort(np.random.default_rng(0).permutation(len(rows))[:DIRECT])
    sample = rows[chosen]
    (count, columns) = rows.shape
    squares, vectors = _spectrum(_gram(sample))
    alpha, held_out = _best_alpha(
        vectors * np.sqrt(squares),
        squares,
        targets[chosen],
        np.zeros(DIRECT),
        alphas,
        None if groups is None else groups[chosen],
    )
    # The sample's weakest directions stand for the unseen. Neither that nor single
    # precision here affects anything but the speed.
    floor = alpha * DIRECT / count + 20 * squares[: DIRECT // 2].sum() / columns
    rough = sample.astype(np.float32)

    def system(flat: Floats) -> Floats:
        slopes = flat.reshape(-1, columns)

        def product(own: Floats) -> Floats:
            """In blocks, so that each is still in the processor's cache for its second use."""
            cut = (own[at] for at in blocks(*own.shape))
            # For so small a result, `@` would keep the interpreter's lock.
            return np.asarray(sum(block.dot(slopes.T).T.dot(block) for block in cut))

        products = thread_map(product, np.array_split(rows, 4), "ridge")
        return np.ravel(reduce(np.add, products) + alpha * slopes)

    def guess(flat: Floats) -> Floats:
        residual = flat.reshape(-1, columns)
        seen = (rough @ residual.T.astype(np.float32)).T @ vectors / (squares + floor) @ vectors.T
        return np.ravel(residual - seen.astype(np.float32) @ rough)

    wanted = np.ravel(targets.T @ rows)
    operator = partial(LinearOperator, (len(wanted), len(wanted)), dtype=float)
    slopes, failed = cg(operator(system), wanted, M=operator(guess), rtol=_TOLERANCE)
    if failed:
        raise InputError("Ridge regression did not converge. Raise the smallest of model.alphas.")
    return Solution(alpha, slopes.reshape(-1, columns).T, held_out, chosen)
