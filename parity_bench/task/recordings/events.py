"""Events: those of a WFDB annotation file, of an EDF+ file itself, or of a table."""

from collections import defaultdict
from functools import cached_property, partial
from pathlib import Path

import numpy as np
import pandas as pd

from parity_bench.compute import limits
from parity_bench.compute.arrays import Floats
from parity_bench.errors import InputError, listed
from parity_bench.task.names import find, fold, label_column
from parity_bench.task.read.form import form_of_named
from parity_bench.task.read.table import read_table
from parity_bench.task.read.text import as_numbers
from parity_bench.task.recordings.formats import Contents, guarded, is_table
from parity_bench.task.recordings.stretches import usual_step
from parity_bench.task.source import naming


class Events:
    """`asked` is task.events."""

    def __init__(self, asked: str) -> None:
        self.asked = asked
        self.file = Path(asked).expanduser()
        self._found: dict[str, Path] = {}

    def of(
        self, file: Path, contents: Contents, rate: float | None, clock: Floats | None
    ) -> pd.DataFrame:
        """A recording's events, with `onset` in samples, `label`, and a table's other columns."""
        if is_table(self.file):
            events = self._listed_for(file)
        elif self.asked == "annotations" and contents.events is not None:
            events = contents.events.assign(seconds=True)
        elif file.suffix.casefold() == ".hea":
            events = self._annotations(file)
        else:
            raise InputError(
                f"it has no events {self.asked!r}. Set task.events to a WFDB suffix such as atr, "
                "to annotations for EDF+, or to a table with recording, onset and label."
            )
        if rate is None and events.seconds.any():
            raise InputError("its events are in seconds, and it gives no rate. Set task.rate.")
        onsets = np.where(events.seconds, events.onset * (rate or 1), events.onset)
        if clock is not None and rate and events.seconds.any():
            onsets = _on_clock(events.onset.to_numpy(), clock, rate)
        events = events.drop(columns="seconds").assign(onset=onsets.round().astype(np.intp))
        return events.sort_values("onset", kind="stable")

    def _annotations(self, header: Path) -> pd.DataFrame:
        import wfdb

        if not (file := header.with_name(f"{header.stem}.{self.asked.lstrip('.')}")).is_file():
            raise InputError(f"there is no {file.name} beside it. Add it, or change task.events.")
        found = guarded(wfdb.read_annotations, file)
        onsets = found.sample / found.fs if found.fs else found.sample
        return pd.DataFrame({"onset": onsets, "label": found.symbol, "seconds": bool(found.fs)})

    def _listed_for(self, file: Path) -> pd.DataFrame:
        """A table names a recording by the end of its path, with or without the suffix."""
        table, rows = self._table
        ends = [
            "/".join(own.parts[at:])
            for own in (file, file.with_suffix(""))
            for at in range(len(own.parts))
        ]
        names = [name for name in dict.fromkeys(map(fold, ends)) if name in rows]
        for name in names:
            if (other := self._found.setdefault(name, file)) != file:
                raise InputError(f"{self.file} names {name!r}, and so is {other}. Add its folder.")
        return table.iloc[[row for name in names for row in rows[name]]]

    @cached_property
    def _table(self) -> tuple[pd.DataFrame, dict[str, list[int]]]:
        """The events, and the rows of each recording."""
        with naming(self.file, "task.events"):
            table = read_table(self.file, partial(form_of_named, "onset"), limits.FILE_BYTES)
            names = table.names
            if not {"recording", "onset"} <= set(map(fold, names)):
                raise InputError("it needs a header with the columns recording, onset and label.")
            roles = [find(names, "recording", ""), find(names, "onset", ""), label_column(names)]
            recording, onset, label = (table.text([at]).iloc[:, 0].str.strip() for at in roles)
            marked = onset.str.endswith("s")
            times = as_numbers(onset.str.removesuffix("s").str.replace(",", "."))
            if np.isnan(times).any():
                raise InputError(f"line {onset.index[np.isnan(times)][0]} has no onset. Add one.")
        seconds = bool(marked.any() or onset.str.contains("[.,]").any())
        others = table.text([at for at in range(len(names)) if at not in roles])
        rows = defaultdict(list)
        for row, name in enumerate(recording.str.replace("\\", "/").str.removeprefix("./")):
            rows[fold(name)].append(row)
        return others.assign(onset=times, label=label, seconds=seconds), rows

    def notes(self, labelled: bool) -> list[str]:
        """After all files were read. Refuses a table that names recordings which are not there."""
        if not is_table(self.file):
            return []
        table, rows = self._table
        strays = [name for name in rows if name not in self._found]
        if len(strays) == len(rows):
            raise InputError(
                f"{self.file} names the recordings {listed(strays)}, and no file is called so. "
                "Write each file's name, with or without its suffix."
            )
        notes = [f"Onsets were read in {'seconds' if table.seconds.any() else 'samples'}."]
        if strays and labelled:
            notes.append(f"Events of recordings that are not here: {listed(strays)}.")
        return notes


def _on_clock(onsets: Floats, clock: Floats, rate: float) -> Floats:
    """The rows at these seconds of a time column, which may have holes.

    An onset in a hole is put far outside. Onsets that all lie before the first time count from it.
    """
    if not (np.diff(clock) >= 0).all():
        raise InputError("its time does not rise throughout. Give the events' onsets in samples.")
    seconds = clock * 10.0 ** -np.round(np.log10(usual_step(clock) * rate))  # it may count ms
    if onsets.max() < seconds[0]:
        onsets = onsets + seconds[0]
    rows = seconds.searchsorted(onsets - 0.5 / rate).clip(max=len(seconds) - 1)
    return np.where(np.abs(seconds[rows] - onsets) <= 2 / rate, rows, -np.inf).clip(-(2.0**40))
