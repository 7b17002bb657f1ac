"""Signals that share a stretch of samples, as overlapping windows do.

Stretches are compared by their hashes. A flat, clipped or straight stretch says nothing of where
it came from, so a stretch is as long as it takes to hold enough *fresh* samples: those that repeat
neither a recent value nor a recent step.
"""

from dataclasses import replace
from math import log2

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from parity_bench.compute.arrays import BLOCK_VALUES, Floats, Integers, Mask, Places
from parity_bench.task.inputs import Signals

_RECENT = 4  # samples
_BITS = 56  # of information in a stretch, so that no two agree by chance
_FEWEST = 4  # fresh samples in a stretch
_MOST = 12
_BASE = 0x9E3779B97F4A7C15  # of the rolling hash
_TURNS = 100  # distinct angles in a radian: coarse enough to survive rounding
_KEPT_EVERY = 16
_TABLE_BITS = 24
_SIEVE_SIZE = 2**20  # a folded copy of the table, which stays in the processor's cache
Singles = NDArray[np.float32]


def shared_stretches(signals: Signals, caution: int = 1) -> tuple[Places, Places]:
    """Pairs of a row and the number of a stretch that it holds, for stretches that recur.

    Only each row's first stretch and a sample of the others are compared. That finds every pair of
    overlapping windows, since one of the two starts inside the other. `caution` multiplies the
    length of a stretch.
    """
    rails = _single(np.array([signals.samples.min(axis=1), signals.samples.max(axis=1)]))
    count = caution * _fresh_samples_needed(signals, rails)
    size = min(int(signals.lengths.sum()), max(BLOCK_VALUES, signals.longest))
    powers = np.array([_powers(_BASE, size), _powers(pow(_BASE, -1, 2**64), size)])
    found = [
        (rows, *_stretches(_single(block), rails, count, powers))
        for rows, block in signals.blocks()
    ]
    wanted = np.zeros(2**_TABLE_BITS, dtype=bool)
    wanted[::_KEPT_EVERY] = True
    for _, sizes, hashes in found:
        wanted[_slots(hashes[(np.cumsum(sizes) - sizes)[sizes > 0]])] = True
    sieve = np.asarray(wanted.reshape(-1, _SIEVE_SIZE).any(axis=0))
    holders = []
    kept = []
    for rows, sizes, hashes in found:
        slots = _slots(hashes)
        chosen = np.flatnonzero(sieve.take(slots & (_SIEVE_SIZE - 1)))
        chosen = chosen[wanted[slots[chosen]]]
        holders.append(rows[sizes.cumsum().searchsorted(chosen, side="right")])
        kept.append(hashes[chosen])
    return _recurring(np.concatenate(holders), np.concatenate(kept))


def _recurring(holders: Places, hashes: Integers) -> tuple[Places, Places]:
    """The holders of the hashes that occur more than once, and a number for each such hash."""
    ordered = np.sort(hashes)
    recurring = pd.Index(ordered[1:][ordered[1:] == ordered[:-1]]).unique()
    numbers = recurring.get_indexer(pd.Index(hashes))
    return holders[numbers >= 0], numbers[numbers >= 0]


def _slots(hashes: Integers) -> NDArray[np.int64]:
    """Each hash's place in the table of those that are compared."""
    return (hashes >> np.uint64(64 - _TABLE_BITS)).view(np.int64)


def are_normalised(signals: Signals) -> bool:
    """Whether every row has the same mean, median, minimum or peak."""
    rows = [signals[row][0] for row in range(0, len(signals), max(1, len(signals) // 50))]
    if all((row == row.round()).all() for row in rows):  # counts often share a minimum
        return False
    rows = [_single(row).astype(float) for row in rows]
    marks = np.array([[row.mean(), np.median(row), row.min(), np.abs(row).max()] for row in rows])
    return bool((np.ptp(marks, axis=0) <= 1e-3 * np.median([np.ptp(row) for row in rows])).any())


def turns_of(signals: Signals) -> Signals:
    """The first channel as the angles between its steps, which no gain or offset moves."""

    def turns(block: Floats) -> Floats:
        steps = np.diff(block, axis=2, prepend=block[..., :1], append=block[..., -1:])
        return np.asarray(np.floor(np.arctan2(steps[..., 1:], steps[..., :-1]) * _TURNS + 0.3))

    found = replace(signals, samples=signals.samples[:1]).changed(turns)
    # A signal's two ends have no angle.
    starts = np.where(found.lengths > 2, found.starts + 1, found.starts)
    return replace(found, starts=starts, lengths=(found.lengths - 2).clip(1))


def _single(values: Floats) -> Singles:
    """A window may have been saved in single precision, and its neighbour in double."""
    largest = np.finfo(np.float32).max / 8
    with np.errstate(over="ignore"):
        singles = values.astype(np.float32)
    singles += 0  # turns -0.0 into 0.0
    return singles.clip(-largest, largest, out=singles)


def _fresh(block: Singles, rails: Singles) -> Mask:
    """Which samples are fresh, from the fifth on. `rails` are each channel's lowest and highest."""
    steps = np.diff(block, axis=2)
    now = block[..., _RECENT:]
    fresh = (now != rails[0, :, None]) & (now != rails[1, :, None])
    for back in range(1, _RECENT + 1):
        fresh &= now != block[..., _RECENT - back : -back]
    for back in range(1, _RECENT):
        fresh &= steps[..., _RECENT - 1 :] != steps[..., _RECENT - 1 - back : -back]
    return np.asarray(fresh)


def _fresh_samples_needed(signals: Signals, rails: Singles) -> int:
    """Fewer where values have many digits: by how often two of their second differences agree."""
    every = max(1, signals.channels * int(signals.lengths.sum()) // 2**16)
    bends = [
        np.diff(single, 2, axis=2)[..., _RECENT - 2 :][_fresh(single, rails)]
        for single in (_single(block) for _, block in signals[::every].blocks())
        if single.shape[2] > _RECENT
    ]
    values = np.concatenate([np.zeros(1), *bends])
    grain = 1e-6 * np.abs(rails).max() or 1  # below it, differences are rounding error
    counts = np.unique((values / grain).round(), return_counts=True)[1]
    bits = -log2((1 + int(counts @ (counts - 1))) / len(values) ** 2)
    return int(np.clip(np.ceil(_BITS / max(bits, 1)), _FEWEST, _MOST))


def _stretches(
    block: Singles, rails: Singles, count: int, powers: Integers
) -> tuple[Places, Integers]:
    """How many stretches of `count` fresh samples each row has, and their hashes in order.

    The rows are hashed end to end. `powers` holds those of the hash's base, and of its inverse.
    """
    size, channels, length = block.shape
    if length < _RECENT + count:
        return np.zeros(size, dtype=np.intp), np.zeros(0, dtype=np.uint64)
    opens = np.zeros((size, length), dtype=bool)  # a stretch starts a little before a fresh sample
    _fresh(block, rails).any(axis=1, out=opens[:, :-_RECENT])
    places = np.flatnonzero(opens)
    starts = places[: 1 - count]
    lasts = places[count - 1 :]
    words = block.view(np.uint32).astype(np.uint64)
    words *= _powers(_BASE + 2, channels)[:, None]
    words ^= words >> np.uint64(32)
    sums = np.zeros(1 + opens.size, dtype=np.uint64)
    np.multiply(words.sum(axis=1).ravel(), powers[0, : opens.size], out=sums[1:])
    sums.cumsum(out=sums)
    hashes = sums[_RECENT + 1 :].take(lasts)
    hashes -= sums.take(starts)
    hashes *= powers[1].take(starts)
    fresh = np.diff(places.searchsorted(np.arange(size + 1) * length))
    return (fresh - count + 1).clip(0), hashes[starts // length == lasts // length]


def _powers(base: int, count: int) -> Integers:
    return np.full(count, base, dtype=np.uint64).cumprod()
