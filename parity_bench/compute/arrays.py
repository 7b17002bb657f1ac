"""Names for the kinds of array that the steps hand to each other."""

from collections.abc import Iterator
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

Integers = NDArray[np.uint64]
Floats = NDArray[np.float64]
Labels = NDArray[np.unsignedinteger[Any]]  # each row's class, as its place among the classes
Mask = NDArray[np.bool_]
Places = NDArray[np.intp]
Rows = NDArray[np.int32]  # positions in a data set

FLAT = 1e-9  # a spread below this share of the values is rounding error, with no shape or sign
BLOCK_VALUES = 2**17  # a block of this many floats stays in the processor's cache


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
    flat = signals.reshape(len(signals), 1, -1)
    return np.asarray(column_hashes(flat, flat.shape[2]).sum(axis=(1, 2)))


def column_hashes(signals: Floats, longest: int) -> Integers:
    """A hash of each sample and its place, in channels that have room for `longest` samples."""
    _, channels, length = signals.shape
    odd = _odd_numbers(channels * longest).reshape(channels, longest)[:, :length]
    words = (signals + 0.0).view(np.uint64)  # the sum makes -0.0 equal to 0.0
    words ^= words >> 32  # round numbers differ in their high bits only
    words *= odd
    words ^= words >> 29
    return words * odd


@lru_cache(maxsize=1)
def _odd_numbers(count: int) -> Integers:
    return np.random.default_rng(0).integers(2**64, size=count, dtype=np.uint64) | np.uint64(1)


def unsparse(matrix: Any) -> Any:
    return matrix.toarray() if hasattr(matrix, "toarray") else matrix


def dense(features: Any) -> Floats:
    """What any scikit-learn transformer returns, as a plain matrix."""
    return np.asarray(unsparse(features), dtype=np.float64)


def numbered(names: NDArray[Any]) -> Rows:
    """Number distinct values in the order in which they first appear, so their spelling is moot."""
    import pandas as pd

    return pd.factorize(names, use_na_sentinel=False)[0].astype(np.int32)


def is_unbalanced(counts: NDArray[Any]) -> bool:
    """Whether accuracy alone misleads: a class has under 80% of an equal share (40% of two)."""
    return bool(5 * len(counts) * counts.min() < 4 * counts.sum())
