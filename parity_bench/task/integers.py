"""Sets of integers that are too large to hold, handed out in chunks."""

from dataclasses import dataclass

import numpy as np

from parity_bench.compute import limits
from parity_bench.compute.arrays import Integers
from parity_bench.errors import InputError, check_int

LARGEST = 2**limits.WIDTH - 1


@dataclass(frozen=True)
class Range:
    """The integers from `low` to `high`, both included."""

    low: int
    high: int

    def __post_init__(self) -> None:
        if self.low > self.high:
            raise InputError(f"The range {self} is reversed. Put the smaller end first.")

    def __str__(self) -> str:
        return f"{self.low:,} to {self.high:,}"

    @property
    def size(self) -> int:
        return self.high - self.low + 1

    def integers(self) -> Integers:
        integers = np.arange(self.size, dtype=np.uint64)
        integers += np.uint64(self.low)
        return integers

    def starts(self, size: int) -> range:
        """Where the chunks start: at multiples of `size`, so that they repeat their low bits."""
        return range(self.low - self.low % size, self.high + 1, size)

    def chunk(self, start: int, size: int) -> Integers:
        return Range(max(start, self.low), min(start + size - 1, self.high)).integers()

    def overlaps(self, other: "Range") -> bool:
        return self.low <= other.high and other.low <= self.high


@dataclass(frozen=True, eq=False)
class Draw:
    """Integers drawn from outside the data."""

    integers: Integers

    def starts(self, size: int) -> range:
        return range(0, len(self.integers), size)

    def chunk(self, start: int, size: int) -> Integers:
        return self.integers[start : start + size]


def data_span(low: object, high: object) -> Range:
    """The range that `data.min` and `data.max` name."""
    span = Range(check_int("data.min", low, 0, LARGEST), check_int("data.max", high, 0, LARGEST))
    cure = "Lower data.max, and score larger integers with protocol.ranges."
    limits.check_size("rows", span.size, limits.ROWS, cure)
    return span
