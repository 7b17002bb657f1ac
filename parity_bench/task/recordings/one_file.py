"""One file's samples, with a row for each of its stretches or events."""

from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pandas as pd

from parity_bench.compute.arrays import Floats, Places
from parity_bench.errors import InputError, listed
from parity_bench.task.inputs import Signals
from parity_bench.task.names import LABELS, fold, group_word
from parity_bench.task.read.samples import completed
from parity_bench.task.recordings import stretches
from parity_bench.task.recordings.channels import Choice
from parity_bench.task.recordings.events import Events
from parity_bench.task.recordings.formats import Contents
from parity_bench.task.recordings.reading import Reading


@dataclass(frozen=True, eq=False)
class FileRows:
    """`starts`, `lengths`, `recordings` and `facts` have a row for each stretch or event.

    `within` has the start and the end of each event's recording, which its window may not leave.
    """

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
    within: Places | None = None


def rows_of(
    file: Path, contents: Contents, choice: Choice, reading: Reading, events: Events | None
) -> FileRows:
    names = list(choice.channels.values())
    if any(contents.columns[name].dtype == object for name in names):
        raise InputError(f"of {listed(names)}, not all hold numbers. Change task.channels.")
    samples = np.array([contents.columns[name] for name in names], dtype=np.float64)
    if not samples.size:
        raise InputError("it has no samples. Copy or export it again, or leave it out.")
    rate = contents.rates.get(names[0], reading.rate)
    zero = np.zeros(1, np.intp)
    own = FileRows(samples, choice, rate, 0, zero, zero + samples.shape[1], zero)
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
    edges = np.append(own.starts[np.diff(own.recordings, prepend=-1) != 0], own.samples.shape[1])
    part = edges.searchsorted(own.starts[stretch], side="right") - 1
    return replace(
        own,
        within=np.column_stack([edges[part], edges[part + 1]]),
        starts=onsets,
        lengths=np.ones_like(onsets),
        recordings=own.recordings[stretch],
        facts=found,
    )


def _with_stretches(own: FileRows, contents: Contents, reading: Reading) -> FileRows:
    choice = own.choice
    length = own.samples.shape[1]
    facts = pd.DataFrame({name: contents.columns[name] for name in choice.facts}, range(length))
    label = reading.label_among(choice.facts)
    named = [n for n in facts if n != label and (fold(n) in reading.roles or group_word(str(n)))]
    named = [n for n in named if facts[n].duplicated().any()]
    order, recordings = stretches.recordings_in(facts, list(map(str, named)))
    facts = facts.iloc[order]
    clock = contents.columns[choice.clock][order] if choice.clock else None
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


def _without_missing(own: FileRows) -> FileRows:
    """Each recording is filled from its own samples alone. Those missing at its end shorten it."""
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
