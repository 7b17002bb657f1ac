"""The one rule for missing samples: at a signal's end they shorten it, and inside are filled."""

from collections.abc import Callable, Sequence

import numpy as np

from parity_bench.compute import limits
from parity_bench.compute.arrays import Floats
from parity_bench.errors import InputError
from parity_bench.task.inputs import Signals


def from_rows(rows: Sequence[Floats]) -> Signals:
    """Each row is channels × time, with a length of its own."""
    rows = [row if row.shape[1] else np.full((len(row), 1), np.nan) for row in rows]
    return Signals.packed(np.hstack(rows), np.array([row.shape[1] for row in rows]))


def completed(signals: Signals, place: Callable[[int], str]) -> tuple[Signals, int]:
    """Packed signals without NaN, and how many values were filled. `place` names a row."""
    samples = signals.samples
    starts = signals.starts
    limits.check_signals(len(signals), samples.size)
    if np.isfinite(samples).all():
        return signals, 0
    if (infinite := np.isinf(samples).any(axis=0)).any():
        where = place(int(starts.searchsorted(infinite.argmax(), side="right")) - 1)
        raise InputError(f"{where} has an infinite sample. Correct it, or make it NaN if missing.")
    present = ~np.isnan(samples)
    if len(empty := np.argwhere(~np.logical_or.reduceat(present, starts, axis=1).T)):
        row, channel = empty[0].tolist()
        which = f" in channel {channel} (counted from 0)" if signals.channels > 1 else ""
        raise InputError(f"{place(row)} has no samples{which}. Add them, or remove the row.")
    times = np.arange(samples.shape[1])
    ends = 1 + np.maximum.reduceat(times * present.any(axis=0), starts)
    signals = Signals.packed(samples[:, times < np.repeat(ends, signals.lengths)], ends - starts)
    missing = np.isnan(signals.samples)
    for channel, row in np.argwhere(np.logical_or.reduceat(missing, signals.starts, axis=1)):
        values = signals.samples[channel, signals.starts[row] :][: signals.lengths[row]]
        gaps = np.isnan(values)
        values[gaps] = np.interp(np.flatnonzero(gaps), np.flatnonzero(~gaps), values[~gaps])
    return signals, int(missing.sum())
