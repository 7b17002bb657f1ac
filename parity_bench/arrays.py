"""Names for the kinds of array that the steps hand to each other."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

Integers = NDArray[np.uint64]
Floats = NDArray[np.float64]
# Integers, or recorded signals as rows × channels × time. A shorter signal ends in NaN.
Inputs = NDArray[Any]
Labels = NDArray[np.unsignedinteger[Any]]  # each row's class, as its place among the classes
Mask = NDArray[np.bool_]
Rows = NDArray[np.int32]  # positions in a data set

BLOCK_VALUES = 2**17  # a block of this many floats stays in the processor's cache


def is_recorded(inputs: Inputs) -> bool:
    return inputs.ndim == 3


def lengths_of(signals: Floats) -> NDArray[np.intp]:
    """The length of each recorded signal, without its padding."""
    lengths = np.full(len(signals), signals.shape[2])
    short = np.isnan(signals[:, 0, -1])
    lengths[short] = np.isnan(signals[short, 0]).argmax(axis=1)
    return lengths


def longest_of(signals: Floats) -> Floats:
    """The longest recorded signal as a data set of one row, without padding."""
    lengths = lengths_of(signals)
    return signals[[lengths.argmax()], :, : lengths.max()]


def power_of_two(most: int) -> int:
    """A block size: the largest power of two up to `most`, and at least 1."""
    return 1 << max(0, most.bit_length() - 1)


def blocks(rows: int, width: int, values: int | None = None) -> Iterator[slice]:
    """Cut rows of `width` values each into blocks of about `values`."""
    size = power_of_two((values or BLOCK_VALUES) // width)
    return (slice(start, start + size) for start in range(0, rows, size))


def sample_rows(count: int) -> list[int]:
    """A few rows from all over, on which to check that a user's function works row by row."""
    return sorted({0, count - 1, *np.random.default_rng(0).integers(count, size=14).tolist()})


def row_keys(signals: Floats) -> Integers:
    """A 64-bit hash of each row. Equal signals have equal keys."""
    flat = signals.reshape(len(signals), -1)
    odd = np.random.default_rng(0).integers(2**64, size=flat.shape[1], dtype=np.uint64) | 1
    keys = np.empty(len(flat), dtype=np.uint64)
    for rows in blocks(*flat.shape):
        words = (flat[rows] + 0.0).view(np.uint64)  # the sum makes -0.0 equal to 0.0
        words ^= words >> 32  # round numbers differ in their high bits only
        words *= odd
        words ^= words >> 29
        keys[rows] = (words * odd).sum(axis=1)
    return keys


def is_unbalanced(counts: NDArray[Any]) -> bool:
    """Whether accuracy alone misleads: a class has under 80% of an equal share (40% of two)."""
    return bool(5 * len(counts) * counts.min() < 4 * counts.sum())
