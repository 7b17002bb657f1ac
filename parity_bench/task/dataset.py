"""Labelled integers."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from parity_bench import limits
from parity_bench.arrays import Integers, Labels, Rows, sample_rows
from parity_bench.errors import InputError, check_int

Rule = Callable[[Integers], ArrayLike]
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
class Dataset:
    """Distinct integers in ascending order, with their labels.

    `rule` labels any other integer. Without one, nothing beyond the data can be scored.
    """

    integers: Integers
    labels: Labels
    rule: Rule | None = None

    def __post_init__(self) -> None:
        if self.labels.all() or not self.labels.any():
            raise InputError(
                f"All {len(self.labels):,} integers are in one class, so there is nothing to "
                "learn. Widen data.min and data.max, or change the task."
            )

    @classmethod
    def from_rule(cls, rule: Rule, span: Range) -> "Dataset":
        integers = span.integers()
        labels = apply_rule(rule, integers)
        rows = sample_rows(len(integers))
        if [apply_rule(rule, integers[[row]])[0] for row in rows] != labels[rows].tolist():
            raise InputError(
                "This task labels an integer differently alone and among others. Make each label "
                "depend on its own integer only, or save the labels for task=file."
            )
        return cls(integers, labels, rule)

    @property
    def span(self) -> Range:
        return Range(int(self.integers[0]), int(self.integers[-1]))

    def subset(self, rows: Rows) -> "Dataset":
        """These rows alone, with no way to label any others."""
        return Dataset(self.integers[rows], self.labels[rows])


def data_span(low: object, high: object) -> Range:
    """The range that `data.min` and `data.max` name."""
    span = Range(check_int("data.min", low, 0, LARGEST), check_int("data.max", high, 0, LARGEST))
    cure = "Lower data.max, and score larger integers with protocol.ranges."
    limits.check_size("rows", span.size, limits.ROWS, cure)
    return span


def apply_rule(rule: Rule, integers: Integers) -> Labels:
    """Label the integers, and make sure that a user's rule gave one truth value for each."""
    integers.flags.writeable = False
    labels = np.asarray(rule(integers))
    if labels.shape != integers.shape or (
        labels.dtype != bool and not np.isin(labels, (0, 1)).all()
    ):
        raise InputError(
            "A task must return one label per integer: true or false, or 1 or 0. For "
            f"{len(integers):,} integers it gave shape {labels.shape}: {labels.ravel()[:5]}."
        )
    return labels.astype(bool, copy=False)
