"""Signals that are the same but for precision, rounding, gain or offset.

Two signals are copies if a gain and an offset turn one into the other, with no greater error than
the rounding of their own values explains, and if other signals are much farther away. So spectra
that are all very alike stay distinct. Far enough from all others, a small error needs no
explanation: the rounding may have come before the gain.
"""

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components
from scipy.spatial import KDTree

from parity_bench.compute.arrays import Floats, Mask, Places, Rows, blocks
from parity_bench.compute.parallel import workers
from parity_bench.task.inputs import Signals, rows_by_value

# Errors are the largest difference of a sample, in deviations of its channel.
_ARITHMETIC = 2e-5  # what a few steps in single precision leave
_COARSEST = 0.1  # rounding that is coarser than this makes distinct signals equal
_SMALL = 0.01
_CROWD = 24  # the neighbour whose distance says how alike signals are hereabouts
_APART = 5  # that distance over the pair's, where rounding explains the error
_FAR_APART = 30  # and where it does not
# Of the search for candidates.
_DIMENSIONS = 6
_REACH = 0.13
_NEIGHBOURS = 2
_PROBES = 16  # samples of each signal that rule out nearly all candidates
_BITS_PER_VALUE = 10  # at most; values may be small whole numbers, which often agree by chance


def components(first: Rows | Places, second: Rows | Places, count: int) -> Places:
    """A number for each of `count` things, which is the same for those that these pairs join."""
    pairs = coo_array((np.ones(len(first), dtype=bool), (first, second)), shape=(count, count))
    return np.asarray(connected_components(pairs, directed=False)[1], dtype=np.intp)


def originals(signals: Signals) -> Places:
    """For each row, a row that stands for all its copies."""
    _, distinct, places = np.unique(signals.keys(), return_index=True, return_inverse=True)
    original: Places = np.arange(len(signals))
    for own in rows_by_value(signals.lengths[distinct]):
        if len(rows := np.sort(distinct[own])) > 1:
            original[rows] = rows[_originals_of_one_length(signals[rows])]
    return original[distinct[places]]


def _originals_of_one_length(signals: Signals) -> Places:
    """Each round joins rows with their nearest neighbours, and goes on with one row of each set."""
    points, probes = _sketched(signals)
    original = np.arange(len(signals))
    left = np.flatnonzero(points.any(axis=1))  # flat signals have no shape to share
    asking = left
    while len(asking) and len(left) > 1:
        tree = KDTree(points[left], balanced_tree=False)
        in_tree_order = left[tree.indices]  # which keeps the search in the processor's cache
        asking = in_tree_order[np.isin(in_tree_order, asking)]
        near = _query(tree, points[asking], 1 + _NEIGHBOURS, _REACH)[1]
        rows, ranks = np.nonzero(near < len(left))
        first = asking[rows]
        second = left[near[rows, ranks]]
        pairs = np.array([first, second])[:, first != second]
        alike = (np.abs(probes[pairs[0]] - probes[pairs[1]]) <= _COARSEST).all(axis=1)
        if not alike.any():
            break
        first, second = np.unique(np.sort(pairs[:, alike], axis=0), axis=1)
        same = np.zeros(len(first), dtype=bool)
        for part in blocks(len(first), signals.channels * int(signals.lengths[0])):
            ours = np.asarray(signals[first[part]])
            theirs = np.asarray(signals[second[part]])
            same[part] = _are_copies(
                ours, theirs, tree, points[first[part]], points[second[part]], len(signals)
            )
        sets = components(first[same], second[same], len(signals))
        leaders = np.unique(sets, return_index=True)[1][sets]
        original = leaders[original]
        left = np.unique(original[left])
        asking = np.unique(leaders[first[same]])
    return original


def _query(
    tree: "KDTree[None, None]", points: Floats, ranks: int | list[int], reach: float
) -> tuple[Floats, Places]:
    """The distances and places of neighbours. Threads only pay for many points."""
    threads = workers() if len(points) > 1_000 else 1
    distances, places = tree.query(points, ranks, distance_upper_bound=reach, workers=threads)
    return np.asarray(distances), np.asarray(places)


def _sketched(signals: Signals) -> tuple[Floats, Floats]:
    """For each signal, a few coordinates and a few samples' sizes. No gain or offset moves them."""
    size = signals.channels * int(signals.lengths[0])
    directions = np.random.default_rng(0).standard_normal((size, _DIMENSIONS)) / np.sqrt(size)
    directions = np.ascontiguousarray(directions.T)
    probed = np.linspace(0, size - 1, _PROBES).astype(np.intp)
    points = np.empty((len(signals), _DIMENSIONS))
    probes = np.empty((len(signals), _PROBES))
    for rows, block in signals.blocks():
        flat = _standardised(block)[0].reshape(len(rows), -1)
        # A matrix product would wake BLAS's threads, which then spin for longer than it takes.
        points[rows] = np.einsum("rt,dt->rd", flat, directions)
        probes[rows] = flat[:, probed]
    return np.abs(points), np.abs(probes)


def _standardised(signals: Floats) -> tuple[Floats, Floats]:
    """Each channel with mean 0 and deviation 1, or all zeros if it is flat; and its deviation."""
    with np.errstate(all="ignore"):  # the squares of huge values overflow
        centred = signals - signals[..., :1]  # so that a flat channel gives exact zeros
        centred -= centred.mean(axis=2, keepdims=True)
        deviation = np.sqrt(np.einsum("rct,rct->rc", centred, centred) / signals.shape[2])
        centred /= deviation[..., None]
    centred[~(np.isfinite(deviation) & (deviation > 0))] = 0
    return centred, deviation


def _are_copies(
    first: Floats,
    second: Floats,
    tree: "KDTree[None, None]",
    here: Floats,
    there: Floats,
    among: int,
) -> Mask:
    """For pairs of signals, picked from `among` signals, whose points lie `here` and `there`."""
    (ours, our_deviation) = _standardised(first)
    (theirs, their_deviation) = _standardised(second)
    gain = np.einsum("rct,rct->rc", ours, theirs)[..., None]
    errors = np.abs(np.where(gain < 0, -ours, ours) - theirs).max(axis=2)
    same = errors.max(axis=1) <= _COARSEST
    for every in (max(1, first.shape[2] // 4), 1):  # a few samples rule out nearly all
        rows = np.flatnonzero(same)
        explained = errors[rows] <= _ARITHMETIC
        for signals, deviation in ((first, our_deviation), (second, their_deviation)):
            explained |= _is_rounded(signals[rows], every, errors[rows] * deviation[rows])
        same[rows] = explained.all(axis=1)
    worst = errors.max(axis=1)
    rows = np.flatnonzero((same | (worst <= _SMALL)) & (worst > _ARITHMETIC))
    gaps = np.linalg.norm(here[rows] - there[rows], axis=1)
    room = np.where(same[rows], _APART, _FAR_APART) * gaps
    crowd = _query(tree, here[rows], [min(_CROWD, tree.n)], room.max(initial=0))[0]
    same[rows] = crowd.ravel() >= room
    # Short or simple signals agree by chance. Any two values fit some gain and offset.
    levels = (np.sort(ours[same]) / (4 * errors[same, :, None].clip(_ARITHMETIC))).round()
    free = np.count_nonzero(np.diff(levels, axis=2), axis=2) - 1
    bits = free.clip(0) * -np.log2(errors[same].clip(2.0**-_BITS_PER_VALUE))
    same[same] = bits.sum(axis=1) >= 2 * np.log2(among) + 10
    return np.asarray(same)


def _is_rounded(signals: Floats, every: int, errors: Floats) -> Mask:
    """For each channel, whether it has so few decimal or binary digits that they explain its error.

    Two roundings and the fitted gain can together be off by a little over one step.
    """
    peaks = np.abs(signals).max(axis=2, keepdims=True)
    sizes = np.abs(signals[..., ::every])
    rounded = np.zeros(errors.shape, dtype=bool)
    with np.errstate(all="ignore"):  # zeros have no logarithm, and lie on every grid
        for base, log in ((10.0, np.log10), (2.0, np.log2)):
            # A format with a fixed number of digits has finer steps for smaller values.
            finer = np.floor(log(sizes)) - np.floor(log(peaks))
            steps = sizes / base ** (np.ceil(log(errors / 1.25))[..., None] + finer)
            off_grid = np.abs(steps - steps.round()) > np.minimum(2e-7 * steps, 0.1)
            rounded |= ~off_grid.any(axis=2) & (errors > 0)
    return rounded
