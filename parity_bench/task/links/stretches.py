"""Signals that share a stretch of samples, as overlapping windows do.

Stretches are compared by their hashes. A flat, clipped or straight stretch says nothing of where
it came from, so a stretch is as long as it takes to hold enough *fresh* samples: those that repeat
neither a recent value nor a recent step.
"""

from dataclasses import replace
from math import log2

import numpy as np
from numpy.typing import NDArray

from parity_bench.arrays import Floats, Integers, Mask, Places
from parity_bench.task.inputs import Signals

_RECENT = 4  # samples
_BITS = 56  # of information in a stretch, so that no two agree by chance
_FEWEST, _MOST = 4, 12  # fresh samples in a stretch
_BASE = 0x9E3779B97F4A7C15  # of the rolling hash
_TURNS = 100  # distinct angles in a radian: coarse enough to survive rounding
_KEPT_EVERY, _TABLE_BITS = 16, 24
Singles = NDArray[np.float32]


def shared_stretches(signals: Signals, caution: int = 1) -> tuple[Places, Places]:
    """Pairs of a row and the number of a stretch that it holds, for stretches that recur.

    Only each row's first stretch and a sample of the others are compared. That finds every pair of
    overlapping windows, since one of the two starts inside the other. `caution` multiplies the
    length of a stretch.
    """
    rails = _single(np.array([signals.samples.min(axis=1), signals.samples.max(axis=1)]))
    count = caution * _fresh_samples_needed(signals, rails)
    found = [(rows, *_stretches(_single(block), rails, count)) for rows, block in signals.blocks()]
    wanted, shift = np.zeros(2**_TABLE_BITS, dtype=bool), np.uint64(64 - _TABLE_BITS)
    wanted[::_KEPT_EVERY] = True
    for _, sizes, hashes in found:
        wanted[hashes[(np.cumsum(sizes) - sizes)[sizes > 0]] >> shift] = True
    holders, kept = [], []
    for rows, sizes, hashes in found:
        chosen = wanted[hashes >> shift]
        holders.append(np.repeat(rows, sizes)[chosen])
        kept.append(hashes[chosen])
    _, numbers, counts = np.unique(np.concatenate(kept), return_inverse=True, return_counts=True)
    recurs = counts[numbers] > 1
    return np.concatenate(holders)[recurs], numbers[recurs]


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
    return replace(
        found, starts=found.starts + (found.lengths > 2), lengths=(found.lengths - 2).clip(1)
    )


def _single(values: Floats) -> Singles:
    """A window may have been saved in single precision, and its neighbour in double."""
    largest = np.finfo(np.float32).max / 8
    return np.asarray(values.clip(-largest, largest).astype(np.float32) + np.float32(0))


def _fresh(block: Singles, rails: Singles) -> Mask:
    """Which samples are fresh, from the fifth on. `rails` are each channel's lowest and highest."""
    steps, now = np.diff(block, axis=2), block[..., _RECENT:]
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


def _stretches(block: Singles, rails: Singles, count: int) -> tuple[Places, Integers]:
    """How many stretches of `count` fresh samples each row has, and their hashes in order."""
    size, channels, length = block.shape
    if length < _RECENT + count:
        return np.zeros(size, dtype=np.intp), np.zeros(0, dtype=np.uint64)
    rows, times = np.nonzero(_fresh(block, rails).any(axis=1))
    firsts = np.flatnonzero(rows[: 1 - count] == rows[count - 1 :])
    rows, starts, ends = rows[firsts], times[firsts], times[firsts + count - 1] + _RECENT + 1
    words = block.view(np.uint32).astype(np.uint64)
    words *= _powers(_BASE + 2, channels)[:, None]
    words ^= words >> np.uint64(32)
    sums = np.zeros((size, length + 1), dtype=np.uint64)
    np.cumsum(words.sum(axis=1) * _powers(_BASE, length), axis=1, out=sums[:, 1:])
    hashes = (sums[rows, ends] - sums[rows, starts]) * _powers(pow(_BASE, -1, 2**64), length)[
        starts
    ]
    return np.bincount(rows, minlength=size), hashes


def _powers(base: int, count: int) -> Integers:
    return np.full(count, base, dtype=np.uint64).cumprod()
