"""New recordings for a fitted model, cut as those of its run were."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from parity_bench.errors import InputError
from parity_bench.task.dataset import Dataset
from parity_bench.task.names import fold, group_word
from parity_bench.task.recordings.collection import read_collection
from parity_bench.task.recordings.reading import Reading
from parity_bench.task.recordings.windows import Cut
from parity_bench.task.selection import select
from parity_bench.task.shape import Shape
from parity_bench.task.source import Source, naming


def read_new_recordings(path: str, data: Dataset, task: Mapping[str, Any]) -> Source:
    """Its facts are each window's file, its recording's names, and its start in that file."""
    known = data.signals.channel_names
    rate = data.signals.rate
    reading = Reading.of(
        path,
        None,
        task["label"],
        task["group"],
        task["channels"] or None,
        task["rate"],
        task["events"],
    )
    if not reading.channels and len(known) > 1:  # so a file may have more
        reading = replace(reading, channels=known)
    elif not reading.channels:
        reading = replace(reading, like=(fold(known[0]),))
    found = read_collection(reading, labelled=False)
    if found.are_events:  # the others are no beats or trials of the kind that the model knows
        source, kept = select(found.source, task["classes"], drop_unlabelled=False, strict=False)
        found = found.rows(kept, source)
    source = found.source
    signals = found.source.signals
    if rate and signals.rate and not np.isclose(rate, signals.rate, rtol=1e-6):
        raise source.error(
            f"it has {signals.rate:g} samples a second, and the training recordings had {rate:g}. "
            "Resample it."
        )
    order = _order(signals.channel_names, known)
    signals = replace(signals, samples=signals.samples[order], rate=rate)
    found = replace(found, source=replace(source, inputs=signals))
    windows = Cut.of(task["window"], task["hop"], task["offset"], task["events"]).windows(found)
    with naming(source.files[0]):
        Shape.of(data.signals).check(windows.signals)
    named = [name for name in source.facts if group_word(str(name)) or fold(name) in reading.roles]
    facts = source.facts[[name for name in named if name != source.label]].iloc[windows.row]
    starts = windows.signals.starts - found.spans[found.file[windows.row], 0]
    facts = facts.rename(columns={"file": "input_file"}).reset_index().assign(start=starts)
    if rate:
        facts["start_seconds"] = starts / rate
    short = sorted(set(source.facts.index) - set(facts.file))
    notes = [*source.notes, *windows.notes, *(f"No window fits in {name}." for name in short)]
    return Source(
        windows.signals,
        pd.DataFrame(facts),
        None,
        tuple(notes),
        recordings=found.recording[windows.row],
    )


def _order(names: tuple[str, ...], known: tuple[str, ...]) -> list[int] | slice:
    """A pattern in task.channels may have matched the same channels in another order."""
    ours = list(map(fold, names))
    theirs = list(map(fold, known))
    if len(ours) != len(theirs):
        raise InputError(
            f"These recordings have the channels {', '.join(names)}. The run needs "
            f"{', '.join(known)}."
        )
    return (
        list(map(ours.index, theirs))
        if set(ours) == set(theirs) and ours != theirs
        else slice(None)
    )
