"""Names for the kinds of array that the steps hand to each other."""

import numpy as np
from numpy.typing import NDArray

Integers = NDArray[np.uint64]
Labels = NDArray[np.bool_]
Floats = NDArray[np.float64]
Rows = NDArray[np.int32]  # positions in a data set


def power_of_two(most: int) -> int:
    """A block size: the largest power of two up to `most`, and at least 1."""
    return 1 << max(0, most.bit_length() - 1)


def sample_rows(count: int) -> list[int]:
    """A few rows from all over, on which to check that a user's function works row by row."""
    return sorted({0, count - 1, *np.random.default_rng(0).integers(count, size=14).tolist()})
