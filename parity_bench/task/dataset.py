"""Labelled inputs. Every task gives one such data set."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import cast

import numpy as np
from numpy.typing import ArrayLike

from parity_bench.compute.arrays import Integers, Labels, Places, Rows, sample_rows
from parity_bench.errors import InputError
from parity_bench.options.signatures import unbound
from parity_bench.task.classes import Classes, as_labels
from parity_bench.task.inputs import Inputs, Signals
from parity_bench.task.integers import Range
from parity_bench.task.links import Links
from parity_bench.task.shape import Layout

Rule = Callable[[Integers], ArrayLike]
ONE_RECORDING = (
    "There is one recording, so its stretches of one label are the groups. The figures hold for "
    "this recording alone, and say nothing of another subject or session."
)


@dataclass(frozen=True, eq=False)
class Origin:
    """The recordings that a data set's windows were cut from.

    Attributes
    ----------
    whole
        A row for each stretch of one label or each event, whatever the window's length.
    row
        Each window's row in `whole`.
    recording
        Each window's recording, where a recording has one label and several windows.
    id
        A fingerprint of `whole`.
    """

    whole: "Dataset"
    row: Places
    recording: Places | None
    id: str

    def of(self, rows: Rows) -> "Origin":
        recording = None if self.recording is None else self.recording[rows]
        return replace(self, row=self.row[rows], recording=recording)


@dataclass(frozen=True, eq=False)
class Dataset:
    """Distinct integers in ascending order, or recorded signals, with their labels.

    Attributes
    ----------
    groups
        A number for each row. Rows with the same one stay on one side of every split.
    group_names
        The user's name for each of those numbers.
    links
        Which signals are copies of each other or share samples, if any do.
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
    links: Links | None = None
    test_rows: int = 0
    rule: Rule | None = None
    notes: tuple[str, ...] = ()
    layout: Layout | None = None
    origin: Origin | None = None
    group_names: tuple[str, ...] = ()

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
        return isinstance(self.inputs, Signals)

    @property
    def signals(self) -> Signals:
        return cast("Signals", self.inputs)

    @property
    def integers(self) -> Integers:
        return cast("Integers", self.inputs)

    @property
    def span(self) -> Range:
        return Range(int(self.integers[0]), int(self.integers[-1]))

    @cached_property
    def keys(self) -> Integers:
        """Equal for equal inputs."""
        return self.inputs.keys() if isinstance(self.inputs, Signals) else self.inputs

    @cached_property
    def units(self) -> Rows | None:
        """What is drawn independently, where rows are not: groups, or else sets of linked rows."""
        if self.groups is None and self.links is not None:
            return self.links.sets
        return self.groups

    @cached_property
    def mostly_linked(self) -> bool:
        """As overlapping windows are. A few copies do not mislead a model's own inner folds."""
        return self.links is not None and 2 * self.links.rows > len(self)

    @property
    def summary(self) -> str:
        """What was read, in a sentence."""
        what = "integers"
        if isinstance(signals := self.inputs, Signals):
            shortest = "" if signals.length else f"{signals.lengths.min():,} to "
            channels = "1 channel" if signals.channels == 1 else f"{signals.channels:,} channels"
            what = f"signals of {shortest}{signals.longest:,} samples in {channels}"
        groups = "no" if self.groups is None else f"{len(np.unique(self.groups)):,}"
        return f"Read {len(self):,} {what}, with {len(self.classes):,} classes and {groups} groups."

    def overlaps(self) -> Iterator[str]:
        """A note for each thing that a given test part shares with the other rows."""
        if not self.test_rows:
            return
        train, test = np.split(np.arange(len(self), dtype=np.int32), [-self.test_rows])
        shared = {}
        if self.links is not None:
            shared["are copies of, or share samples with,"] = self.links.among(test, train)
        if self.groups is not None:
            shared["share a group with"] = np.isin(self.groups[test], self.groups[train])
        for what, mask in shared.items():
            if mask.any():
                yield (
                    f"{mask.sum():,} of the {self.test_rows:,} given test rows {what} training "
                    "rows. The unseen figures leave them out."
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
            links=self.links and self.links.of(rows),
            origin=self.origin and self.origin.of(rows),
            test_rows=0,
            rule=None,
        )
