"""Recordings with their classes and groups, which are decided before any window is cut."""

import hashlib
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from parity_bench.compute.arrays import Places, Rows, numbered
from parity_bench.errors import listed
from parity_bench.task import leaks, links, roles
from parity_bench.task.dataset import ONE_RECORDING, Dataset, Origin
from parity_bench.task.links.copies import components
from parity_bench.task.names import PEOPLE, fold, group_word
from parity_bench.task.recordings.collection import Collection
from parity_bench.task.recordings.windows import Cut, Windows
from parity_bench.task.selection import select
from parity_bench.task.source import Keys, Source


@dataclass(frozen=True, eq=False)
class Labelled:
    """`whole` has a row for each of the collection's. `group` is task.group."""

    collection: Collection
    whole: Dataset
    group: object

    @classmethod
    def of(cls, found: Collection, group: object, classes: object) -> "Labelled":
        alone = not found.recording.any()
        source, kept = select(found.source, classes, drop_unlabelled=found.labels_vary)
        found = found.rows(kept, source)
        whole = roles.roles_of(
            _with_recordings(found, group), group, "stretch" if alone else "recording"
        )
        _refuse_unnamed_groups(found, group)
        if alone:
            new = np.diff(whole.labels, prepend=-1) != 0
            if not found.are_events:
                new |= np.diff(kept, prepend=-1) > 1
            groups = numbered(np.cumsum(new))
            notes = (*whole.notes, ONE_RECORDING)
        else:
            groups = _widened(found.recording, whole.groups)
            notes = whole.notes
        named = _names(found, whole, alone)
        whole = replace(
            whole, groups=groups, notes=notes, group_names=roles.names_of(groups, named)
        )
        return cls(found, whole, group)

    @cached_property
    def id(self) -> str:
        """Equal for the same samples, labels and groups, however they are cut."""
        whole = self.whole
        signals = self.whole.signals
        hashed = hashlib.sha256(repr(signals.samples.shape).encode())
        for array in (signals.samples, signals.starts, signals.lengths, whole.labels, whole.groups):
            hashed.update(np.ascontiguousarray(array).data)
        return hashed.hexdigest()

    def cut(self, cut: Cut) -> Dataset:
        source = self.collection.source
        whole = self.whole
        windows = cut.windows(self.collection)
        labels = whole.labels[windows.row]
        groups = np.asarray(whole.groups)[windows.row]
        if len(lost := np.setdiff1d(whole.labels, labels)):
            raise source.error(
                "no window fits in the classes "
                f"{listed([whole.classes.names[at] for at in lost])}. "
                "Shorten task.window, or leave them out with task.classes."
            )
        data = Dataset(windows.signals, labels, whole.classes, groups, _links(windows, groups))
        leaks.refuse_label_among_samples(source, data)
        if cut.window is None and len(np.unique(groups)) == len(groups) and self.group is None:
            leaks.refuse_alike_neighbours(source, replace(data, groups=None))
        origin = Origin(whole, windows.row, self._pooled(windows.row), self.id)
        signals = windows.signals
        files = len(np.unique(self.collection.file))
        read = f"Files: {files:,}."
        if not all(map(str.isdecimal, signals.channel_names)) or signals.channels > 1:
            read += f" Channels: {listed(signals.channel_names)}."
        read += f" Rate: {signals.rate:g} Hz." if signals.rate else ""
        notes = (data.summary, read, *windows.notes, *whole.notes, *roles.link_notes(data))
        return replace(data, origin=origin, notes=notes, group_names=whole.group_names)

    def _pooled(self, rows: Places) -> Places | None:
        """Each window's recording, if each recording has one label, and some have several."""
        recording = self.collection.recording
        count = len(np.unique(recording))
        one_label = len(np.unique(recording * len(self.whole.classes) + self.whole.labels)) == count
        return (
            recording[rows] if one_label and len(rows) > len(np.unique(recording[rows])) else None
        )


def _with_recordings(found: Collection, group: object) -> Source:
    """With a column for task.group=recording, and with names that hold in any letter case."""
    source = found.source
    facts = source.facts.astype("string")
    facts = facts.apply(
        lambda column: column if column.name == source.label else column.str.casefold()
    )
    asked = set(map(fold, Keys(group=group).groups)) - set(map(fold, facts))
    if "recording" in asked:
        facts = facts.assign(recording=found.recording)
    return replace(source, facts=facts, fewest_rows=1)


def _names(found: Collection, whole: Dataset, alone: bool) -> pd.DataFrame:
    """For each row, what the user knows its group by."""
    if whole.groups is not None and not alone:
        return pd.DataFrame(np.array(whole.group_names)[whole.groups])
    starts = (found.source.signals.starts - found.spans[found.file, 0]).tolist()
    files = zip(found.source.facts.index, starts, strict=True)
    one_each = not alone and len(found.files) > found.recording.max()
    return pd.DataFrame([file if one_each else f"{file} from {start:,}" for file, start in files])


def _refuse_unnamed_groups(found: Collection, group: object) -> None:
    """A column of one long table, such as `animal`, may change where the label does not."""
    facts = found.varying
    label = found.source.label
    people = any(group_word(str(name)) in PEOPLE for name in found.source.facts)
    if facts is not None and fold(label) in map(fold, facts) and group is None and not people:
        instants = replace(found.source, facts=facts.rename(columns=fold))
        labels = np.unique(instants.facts[str(label)].astype(str), return_inverse=True)[1]
        others = [str(name) for name in instants.facts if name != label]
        leaks.refuse_unnamed_groups(instants, others, [], labels.astype(np.uint16))


def _widened(recording: Places, groups: Rows | None) -> Rows:
    """No recording lies in two groups, whatever the columns say."""
    if groups is None:
        return numbered(recording)
    count = int(recording.max()) + 1
    return numbered(components(recording, count + groups, count + int(groups.max()) + 1)[recording])


def _links(windows: Windows, groups: Rows) -> links.Links | None:
    """Those between groups. Of windows that overlap, a few are searched, and stand for the rest."""
    every = np.arange(len(groups))
    searched = every if windows.apart is None else windows.apart
    if (found := links.find(windows.signals[searched])) is None:
        return None
    before = searched.searchsorted(every, side="right") - 1
    after = np.minimum(searched.searchsorted(every), len(searched) - 1)
    after = np.where(windows.row[searched[after]] == windows.row, after, before)
    return found.between(groups[searched], before, after)
