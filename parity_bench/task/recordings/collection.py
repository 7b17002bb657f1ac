"""Read all the recordings into one array, with a row of facts for each stretch or event."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from parity_bench import limits
from parity_bench.arrays import Floats, Places, numbered
from parity_bench.errors import InputError, check_rate, listed
from parity_bench.memory import check_memory
from parity_bench.parallel import progress
from parity_bench.task.inputs import Signals
from parity_bench.task.names import LABELS, fold, group_word
from parity_bench.task.read.samples import completed
from parity_bench.task.recordings import stretches
from parity_bench.task.recordings.channels import Choice, choose
from parity_bench.task.recordings.events import Events
from parity_bench.task.recordings.formats import Contents, of_table, read_contents
from parity_bench.task.recordings.listing import Listing, list_files, refuse_unclear_folders
from parity_bench.task.recordings.scales import Scales
from parity_bench.task.source import Keys, Source, naming


@dataclass(frozen=True)
class Reading:
    """The user's settings. `like` are the channels that a fitted model needs."""

    path: str
    fields: tuple[str, ...]
    keys: Keys
    channels: tuple[str, ...]
    rate: float | None
    events: str | None
    like: tuple[str, ...] = ()

    @classmethod
    def of(
        cls,
        path: object,
        fields: object,
        label: object,
        group: object,
        channels: object,
        rate: object,
        events: object,
    ) -> "Reading":
        events = None if events is None else str(events)
        return cls(
            str(path),
            _texts(fields),
            Keys(label, group),
            _texts(channels),
            check_rate(rate),
            events,
        )

    @property
    def roles(self) -> list[str]:
        """The columns that task.label and task.group name."""
        return [fold(name) for name in (self.keys.label, *self.keys.groups) if name is not None]

    def label_among(self, names: Sequence[str]) -> str | None:
        wanted = LABELS[:-1] if self.keys.label is None else [fold(self.keys.label)]
        return next((name for own in wanted for name in names if fold(name) == own), None)


def _texts(value: object) -> tuple[str, ...]:
    if value is None:
        return ()
    return tuple(map(str, value if isinstance(value, list | tuple) else [value]))


@dataclass(frozen=True, eq=False)
class Collection:
    """`source` has a row for each stretch of one label, or for each event.

    Attributes
    ----------
    recording, file
        The number of each row's recording, and of its file among `files`.
    spans
        Where each file's samples start and end.
    varying
        Some instants' facts, which may change within a stretch.
    """

    source: Source
    recording: Places
    file: Places
    files: list[Path]
    spans: Places
    are_events: bool
    labels_vary: bool
    varying: pd.DataFrame | None = None

    def rows(self, kept: Places, source: Source) -> "Collection":
        return replace(self, source=source, recording=self.recording[kept], file=self.file[kept])


@dataclass(frozen=True, eq=False)
class _File:
    """`starts`, `lengths`, `recordings` and `facts` have a row for each stretch or event."""

    samples: Floats
    choice: Choice
    rate: float | None
    filled: int
    starts: Places
    lengths: Places
    recordings: Places
    facts: pd.DataFrame | None = None
    varying: pd.DataFrame | None = None
    clock: Floats | None = None


def read_collection(reading: Reading, labelled: bool = True) -> Collection:
    listing = list_files(reading.path, reading.fields, reading.roles)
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
    return Collection(source, recording, file, listing.files, spans, bool(events), vary, varying)


def _read_files(listing: Listing, reading: Reading, events: Events | None) -> Iterator[_File]:
    like, total = reading.like, 0
    scales = Scales(reading.rate)
    for file in progress(listing.files, len(listing.files), "reading"):
        with naming(file):
            if listing.table:
                contents = of_table(listing.table, reading.roles)
            else:
                contents = read_contents(file, reading.roles)
            own = _read_file(
                file,
                contents,
                choose(contents, reading.channels, reading.roles, like),
                reading,
                events,
            )
            scales.check(file, contents, own.choice, own.rate, own.clock)
        like, total = tuple(own.choice.channels), total + own.samples.size
        limits.check_recorded(total)
        yield replace(own, clock=None) if own.clock is not None else own
    check_memory(8 * total)  # to join them


def _read_file(
    file: Path, contents: Contents, choice: Choice, reading: Reading, events: Events | None
) -> _File:
    names = list(choice.channels.values())
    if any(contents.columns[name].dtype == object for name in names):
        raise InputError(f"of {listed(names)}, not all hold numbers. Change task.channels.")
    samples = np.array([contents.columns[name] for name in names], dtype=np.float64)
    if not samples.size:
        raise InputError("it has no samples. Copy or export it again, or leave it out.")
    rate, zero = contents.rates.get(names[0], reading.rate), np.zeros(1, np.intp)
    own = _File(samples, choice, rate, 0, zero, zero + samples.shape[1], zero)
    if choice.facts or choice.clock:
        own = _with_stretches(own, contents, reading)
    if about := {
        k: v
        for k, v in contents.about.items()
        if group_word(k) or fold(k) in (*reading.roles, *LABELS[:-1])
    }:
        facts = pd.DataFrame(own.facts, range(len(own.starts)))
        own = replace(own, facts=facts.assign(**{k: v for k, v in about.items() if k not in facts}))
    if not np.isfinite(own.samples).all():
        own = _without_missing(own)
    if events is None:
        return own
    found = events.of(file, contents, rate, own.clock).reset_index(drop=True)
    onsets = found.pop("onset").to_numpy()
    stretch = (own.starts.searchsorted(onsets, side="right") - 1).clip(0)
    if own.facts is not None:
        around = own.facts.drop(columns=list(found), errors="ignore").iloc[stretch]
        found = pd.concat([around.reset_index(drop=True), found], axis=1)
    return replace(
        own,
        starts=onsets,
        lengths=np.ones_like(onsets),
        recordings=own.recordings[stretch],
        facts=found,
    )


def _with_stretches(own: _File, contents: Contents, reading: Reading) -> _File:
    choice, length = own.choice, own.samples.shape[1]
    facts = pd.DataFrame({name: contents.columns[name] for name in choice.facts}, range(length))
    label = reading.label_among(choice.facts)
    named = [n for n in facts if n != label and (fold(n) in reading.roles or group_word(str(n)))]
    named = [n for n in named if facts[n].duplicated().any()]
    order, recordings = stretches.recordings_in(facts, list(map(str, named)))
    facts, clock = (
        facts.iloc[order],
        contents.columns[choice.clock][order] if choice.clock else None,
    )
    for name in facts.columns.difference([*named, label or ""]):
        stretches.refuse_turns(facts[name])
    starts, recordings = stretches.breaks(recordings, facts[label] if label else None, clock)
    return replace(
        own,
        samples=own.samples if (np.diff(order) == 1).all() else own.samples[:, order],
        starts=starts,
        lengths=np.diff(starts, append=length),
        recordings=recordings,
        facts=facts.iloc[starts].reset_index(drop=True),
        clock=clock,
        varying=facts.iloc[:: max(1, length // 5_000)].drop(columns=named),
    )


def _without_missing(own: _File) -> _File:
    """Each recording is filled from its own samples alone. The rows that it then lacks stay NaN."""
    firsts = own.starts[np.diff(own.recordings, prepend=-1) != 0]
    parts = Signals.packed(own.samples, np.diff(firsts, append=own.samples.shape[1]))
    whole, filled = completed(parts, lambda row: f"the recording from sample {firsts[row]:,}")
    part = firsts.searchsorted(own.starts, side="right") - 1
    within = own.starts - firsts[part]
    lengths = np.minimum(own.lengths, whole.lengths[part] - within)
    kept = lengths > 0
    return replace(
        own,
        samples=whole.samples,
        filled=filled,
        starts=(whole.starts[part] + within)[kept],
        lengths=lengths[kept],
        recordings=own.recordings[kept],
        facts=None if own.facts is None else own.facts[kept].reset_index(drop=True),
    )


def _facts(
    listing: Listing, read: Sequence[_File], file: Places, reading: Reading, labelled: bool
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
