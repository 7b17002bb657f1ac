"""Labelled inputs. Every task gives one such data set."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike, NDArray

from parity_bench.arrays import (
    Inputs,
    Integers,
    Labels,
    Rows,
    is_recorded,
    lengths_of,
    longest_of,
    row_keys,
    sample_rows,
)
from parity_bench.errors import InputError
from parity_bench.signatures import unbound
from parity_bench.task.classes import Classes, as_labels
from parity_bench.task.integers import Range

Rule = Callable[[Integers], ArrayLike]


@dataclass(frozen=True, eq=False)
class Dataset:
    """Distinct integers in ascending order, or recorded signals, with their labels.

    Attributes
    ----------
    groups
        A number for each row. Rows with the same one stay on one side of every split.
    test_rows
        How many of the last rows are a given test part.
    rule
        Labels any other integer. Without one, no integer beyond the data can be scored.
    notes
        What a reader must know of how the data was read.
    """

    inputs: Inputs
    labels: Labels
    classes: Classes
    groups: Rows | None = None
    test_rows: int = 0
    rule: Rule | None = None
    notes: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        if len(self.classes) < 2:
            cure = "Widen data.min and data.max, or change the task" if self.rule else "Add another"
            raise InputError(
                f"All {len(self):,} rows are in one class, so there is nothing to learn. {cure}."
            )

    def __len__(self) -> int:
        return len(self.labels)

    @classmethod
    def from_rule(cls, rule: Callable[[Integers], "ArrayLike | Dataset"], span: Range) -> "Dataset":
        """Label a range. A task that labels these integers alone returns the data set itself."""
        integers = span.integers()
        integers.flags.writeable = False
        if isinstance(answers := rule(integers), Dataset):
            return answers
        labels = as_labels(answers, len(integers))
        for row in sample_rows(len(integers)):
            if np.asarray(rule(integers[[row]])).tolist() != [labels[row]]:
                raise InputError(
                    "This task labels an integer differently alone and among others. Make each "
                    "label depend on its own integer only, or save the labels for task=file."
                )
        classes = Classes.of(labels, getattr(unbound(rule), "class_names", ()))
        return cls(integers, classes.index(labels), classes, rule=rule)  # type: ignore[arg-type]

    @property
    def recorded(self) -> bool:
        return is_recorded(self.inputs)

    @property
    def span(self) -> Range:
        return Range(int(self.inputs[0]), int(self.inputs[-1]))

    @cached_property
    def keys(self) -> Integers:
        """Equal for equal inputs."""
        return row_keys(self.inputs) if self.recorded else self.inputs

    @cached_property
    def has_copies(self) -> bool:
        return self.recorded and len(np.unique(self.keys)) < len(self)

    @cached_property
    def units(self) -> Rows | None:
        """What is drawn independently, where rows are not: the groups, or else sets of copies."""
        if self.groups is not None or not self.has_copies:
            return self.groups
        return numbered(self.keys)

    @cached_property
    def lengths(self) -> NDArray[np.intp]:
        return lengths_of(self.inputs)

    @cached_property
    def longest(self) -> Inputs:
        return longest_of(self.inputs)

    def overlaps(self) -> Iterator[str]:
        """A note for each thing that a given test part shares with the other rows."""
        marks = {"are copies of": self.keys, "share a group with": self.groups}
        for what, mark in marks.items() if self.test_rows else ():
            cut = len(self) - self.test_rows
            if mark is not None and (count := np.isin(mark[cut:], mark[:cut]).sum()):
                yield (
                    f"{count:,} of the {self.test_rows:,} given test rows {what} training rows. "
                    "The unseen figures leave them out."
                )

    def label(self, integers: Integers) -> Labels:
        """The labels of integers beyond the data."""
        if self.rule is None:
            raise InputError("This task has no labels beyond its data.")
        integers.flags.writeable = False
        return self.classes.index(as_labels(self.rule(integers), len(integers)))

    def subset(self, rows: Rows) -> "Dataset":
        """These rows alone, with no way to label any others."""
        groups = None if self.groups is None else self.groups[rows]
        return replace(
            self,
            inputs=self.inputs[rows],
            labels=self.labels[rows],
            groups=groups,
            test_rows=0,
            rule=None,
        )


def numbered(names: ArrayLike) -> Rows:
    """Number distinct values in the order in which they first appear, so their spelling is moot."""
    _, first, places = np.unique(np.asarray(names), return_index=True, return_inverse=True)
    return first.argsort().argsort().astype(np.int32)[places]
