"""Where the windows lie. They share their recordings' samples, so overlap takes no memory."""

import re
from dataclasses import dataclass, replace

import numpy as np

from parity_bench.compute import limits
from parity_bench.compute.arrays import Places
from parity_bench.errors import InputError
from parity_bench.task.inputs import Signals
from parity_bench.task.recordings.collection import Collection

_DURATION = re.compile(r"([-+]?(?:[0-9]+\.?[0-9]*|\.[0-9]+)) ?(ms|s)")


@dataclass(frozen=True, eq=False)
class Windows:
    """`row` is each window's stretch or event. `apart` picks windows that cover the others."""

    signals: Signals
    row: Places
    notes: list[str]
    apart: Places | None = None


@dataclass(frozen=True)
class Cut:
    """The user's task.window, task.hop and task.offset."""

    window: object
    hop: object
    offset: object

    @classmethod
    def of(cls, window: object, hop: object, offset: object, events: object) -> "Cut":
        if window is None and (hop, offset, events) != (None, None, None):
            raise InputError(
                "task.hop, task.offset and task.events need a length. Set task.window."
            )
        if events is not None and hop is not None:
            raise InputError("With task.events there is one window at each event. Drop task.hop.")
        if events is None and offset is not None:
            raise InputError("task.offset counts from an event. Set task.events, or drop it.")
        cut = cls(window, hop, offset)
        cut._in_samples(1e6)  # refuse a slip before any file is read
        return cut

    def _in_samples(self, rate: float | None) -> tuple[int, int, int]:
        window = _samples("window", self.window, rate, 2)
        hop = _samples("hop", self.hop, rate, 1) or window
        return window, hop, _samples("offset", self.offset, rate, -limits.RECORDED_VALUES)

    def windows(self, collection: Collection) -> Windows:
        signals = collection.source.signals
        if self.window is None:
            if signals.lengths.min() < 2:
                row = int(signals.lengths.argmin())
                raise collection.source.error("has a stretch of one sample. Set task.window.", row)
            return Windows(
                replace(signals, longest=int(signals.lengths.max())), np.arange(len(signals)), []
            )
        window, hop, offset = self._in_samples(signals.rate)
        if collection.within is not None:
            found = _at_events(signals, collection.within, window, offset)
        else:
            found = _sliding(signals, window, hop)
        if not len(found.row):
            longest = (
                np.diff(collection.spans).max() if collection.are_events else signals.lengths.max()
            )
            raise collection.source.error(
                f"no window of {window:,} samples fits, since the longest recording or stretch of "
                f"one label has {longest:,}. Shorten task.window."
            )
        return found


def _samples(key: str, value: object, rate: float | None, fewest: int) -> int:
    if value is None:
        return 0
    if match := _DURATION.fullmatch(str(value).strip().casefold()):
        if rate is None:
            raise InputError(
                f"task.{key}={value} is a time, and the files give no rate. Set task.rate."
            )
        count = round(float(match[1]) * rate / (1000 if match[2] == "ms" else 1))
    elif re.fullmatch(r"-?[0-9]{1,12}", str(value)):
        count = int(str(value))
    else:
        raise InputError(
            f"task.{key} must be whole samples, or a time such as 0.5s, not {value!r}."
        )
    if not fewest <= count < 2**50:
        raise InputError(f"task.{key}={value} is {count:,} samples. It needs {fewest:,} or more.")
    return count


def _sliding(signals: Signals, window: int, hop: int) -> Windows:
    counts = ((signals.lengths - window) // hop + 1).clip(0)
    cure = "Raise task.hop."
    limits.check_size("windows", int(counts.sum()), limits.SIGNAL_ROWS, cure)
    row = np.repeat(np.arange(len(signals)), counts)
    place = np.arange(len(row)) - (np.cumsum(counts) - counts)[row]
    tails = np.count_nonzero((counts > 0) & ((signals.lengths - window) % hop > 0))
    note = (
        f"Windows of {window:,} samples start every {hop:,}. Dropped: {tails:,} that would run off "
        "an end."
    )
    if short := np.count_nonzero(counts == 0):
        note += (
            f" {short:,} of the {len(signals):,} recordings or stretches of one label are too "
            "short for any."
        )
    every = -(-window // hop)
    return Windows(
        _views(signals, signals.starts[row] + hop * place, window),
        row,
        [note],
        np.flatnonzero(place % every == 0),
    )


def _at_events(signals: Signals, within: Places, window: int, offset: int) -> Windows:
    first, last = within.T
    starts = signals.starts + offset
    row = np.flatnonzero((starts >= first) & (starts + window <= last))
    note = (
        f"Windows of {window:,} samples start {offset:+,} from each event. Dropped: "
        f"{len(signals) - len(row):,} that would run off an end."
    )
    return Windows(_views(signals, starts[row], window), row, [note])


def _views(signals: Signals, starts: Places, window: int) -> Signals:
    return replace(signals, starts=starts, lengths=np.full(len(starts), window), longest=window)
