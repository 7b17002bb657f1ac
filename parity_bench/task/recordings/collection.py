"""Read all the recordings into one array, with a row of facts for each stretch or event."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from parity_bench.compute import limits
from parity_bench.compute.arrays import Places, numbered
from parity_bench.compute.memory import check_memory
from parity_bench.compute.parallel import progress
from parity_bench.errors import InputError, listed
from parity_bench.task.inputs import Signals
from parity_bench.task.names import fold
from parity_bench.task.recordings.channels import choose
from parity_bench.task.recordings.events import Events
from parity_bench.task.recordings.formats import of_table, read_contents
from parity_bench.task.recordings.listing import (
    Listing,
    list_files,
    refuse_joined_groups,
    refuse_unclear_folders,
)
from parity_bench.task.recordings.one_file import FileRows, rows_of
from parity_bench.task.recordings.reading import Reading
from parity_bench.task.recordings.scales import Scales
from parity_bench.task.source import Source, naming


@dataclass(frozen=True, eq=False)
class Collection:
    """`source` has a row for each stretch of one label, or for each event.

    Attributes
    ----------
    recording, file
        The number of each row's recording, and of its file among `files`.
    spans
        Where each file's samples start and end.
    within
        For events, where each one's recording starts and ends.
    varying
        Some instants' facts, which may change within a stretch.
    """

    source: Source
    recording: Places
    file: Places
    files: list[Path]
    spans: Places
    within: Places | None
    labels_vary: bool
    varying: pd.DataFrame | None = None

    def rows(self, kept: Places, source: Source) -> "Collection":
        within = None if self.within is None else self.within[kept]
        return replace(
            self, source=source, recording=self.recording[kept], file=self.file[kept], within=within
        )

    @property
    def are_events(self) -> bool:
        return self.within is not None


def read_collection(reading: Reading, labelled: bool = True) -> Collection:
    listing = list_files(reading.path, reading.fields, reading.roles)
    if labelled:
        refuse_joined_groups(listing, reading.keys.group)
    events = Events(reading.events) if reading.events else None
    read = list(_read_files(listing, reading, events))
    ends = np.cumsum([own.samples.shape[1] for own in read])
    spans = np.column_stack([np.append(0, ends[:-1]), ends])
    file = np.repeat(np.arange(len(read)), [len(own.starts) for own in read])
    notes = [*listing.notes, *(events.notes(labelled) if events else ())]
    if bare := [
        path.name for path, own in zip(listing.files, read, strict=True) if not len(own.starts)
    ]:
        notes.append(f"Files without events: {listed(bare)}.")
    if not len(file):
        raise InputError(f"{reading.path}: the recordings have no events. Check task.events.")
    starts, lengths, recordings = (
        np.concatenate([getattr(own, name) for own in read])
        for name in ("starts", "lengths", "recordings")
    )
    patterns = {fold(item): item for item in reading.channels}
    names = [
        name
        if len({fold(own.choice.channels[key]) for own in read}) == 1
        else patterns.get(key, key)
        for key, name in read[0].choice.channels.items()
    ]
    signals = Signals(
        np.hstack([own.samples for own in read]) if len(read) > 1 else read[0].samples,
        spans[file, 0] + starts,
        lengths,
        int(lengths.max()),
        tuple(names),
        rate=next((own.rate for own in read if own.rate), None),
    )
    facts, label, vary = _facts(listing, read, file, reading, labelled)
    source = Source(
        signals,
        facts.set_axis(
            pd.Index(np.array(list(map(str, listing.files)), object)[file], name="file")
        ),
        label,
        tuple(notes),
        sum(own.filled for own in read),
        any_case=(vary or listing.is_list) and not events,
        files=(Path(reading.path),),
        hint=" task.classes chooses the labels to keep.",
    )
    recording = numbered(file * (1 + recordings.max()) + recordings).astype(np.intp)
    varying = read[0].varying if len(read) == 1 else None
    reach = [own.within for own in read if own.within is not None]
    within = np.vstack(reach) + spans[file, :1] if events else None
    return Collection(source, recording, file, listing.files, spans, within, vary, varying)


def _read_files(listing: Listing, reading: Reading, events: Events | None) -> Iterator[FileRows]:
    like = reading.like
    total = 0
    scales = Scales(reading.rate)
    for file in progress(listing.files, len(listing.files), "reading"):
        with naming(file):
            if listing.table:
                contents = of_table(listing.table, reading.roles)
            else:
                contents = read_contents(file, reading.roles)
            own = rows_of(
                file,
                contents,
                choose(contents, reading.channels, reading.roles, like),
                reading,
                events,
            )
            scales.check(file, contents, own.choice, own.rate, own.clock)
        like = tuple(own.choice.channels)
        total = total + own.samples.size
        limits.check_recorded(total)
        yield own
    check_memory(8 * total)  # to join them


def _facts(
    listing: Listing, read: Sequence[FileRows], file: Places, reading: Reading, labelled: bool
) -> tuple[pd.DataFrame, str | None, bool]:
    """Each row's facts, the column with its label, and whether that came from inside its file."""
    of_files = listing.facts.iloc[file].reset_index(drop=True)
    inside: Any = pd.DataFrame(index=of_files.index)
    if any(own.facts is not None for own in read):
        tables = [
            pd.DataFrame(own.facts, range(len(own.starts))).rename(columns=fold) for own in read
        ]
        inside = pd.concat(tables, ignore_index=True)
    label = reading.label_among(list(inside))
    outer = reading.label_among(list(of_files.columns))
    if outer and not reading.events:
        label = None
    if not (label or outer) and reading.keys.label is None and "folder1" in of_files:
        outer = "folder1"
        if labelled:
            refuse_unclear_folders(listing, reading.keys.group)
    ours = set(map(fold, of_files)) - {label}
    facts = pd.concat(
        [
            of_files.loc[:, [fold(n) in ours for n in of_files]],
            inside.drop(columns=list(ours), errors="ignore"),
        ],
        axis=1,
    )
    if labelled and not (label or outer):
        columns = f" Set task.label from: {listed(list(facts.columns))}." if facts.shape[1] else ""
        raise InputError(
            f"{listing.files[0]}: no label fits it. Give each class a folder, name a part of a "
            "pattern in task.fields, list the files with a column label, or set "
            f"task.events.{columns}"
        )
    return facts, label or outer, bool(label)
