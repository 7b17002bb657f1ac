"""The parts of a file that a sliding window may not leave."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from parity_bench.compute.arrays import Mask, Places, numbered
from parity_bench.errors import InputError
from parity_bench.task.spelling import Values

_LOOKED_AT = 100
_SENSORS = 16
_GAP = 10  # usual steps of the clock


def recordings_in(facts: pd.DataFrame, naming: Sequence[str]) -> tuple[Places, Places]:
    """An order of the instants, and then each one's recording, by the columns that name those.

    Where the recordings take turns row by row, as in a table sorted by time, each is gathered.
    """
    codes = np.zeros(len(facts), dtype=np.intp)
    for name in naming:
        codes = numbered(codes * len(facts) + _codes(facts[name])).astype(np.intp)
    interleaved = 2 * np.count_nonzero(np.diff(codes)) > len(codes)
    order = codes.argsort(kind="stable") if interleaved else np.arange(len(codes))
    return order, codes[order]


def breaks(
    recordings: Places, labels: "pd.Series[Any] | None", clock: NDArray[Any] | None
) -> tuple[Places, Places]:
    """Where each stretch starts, and its recording. A clock that starts again starts a new one."""
    new: Mask = np.diff(recordings, prepend=-1) != 0
    if clock is not None and len(clock) > 1:
        steps = np.diff(clock, prepend=clock[0])
        usual = usual_step(clock)
        again = (steps < -_GAP * usual) & ~new
        if again.any():
            recordings = numbered(np.cumsum(again) * len(clock) + recordings).astype(np.intp)
        new |= np.abs(steps) > _GAP * usual
    if labels is not None:
        new |= np.diff(_codes(labels), prepend=-1) != 0
    starts = np.flatnonzero(new)
    return starts, recordings[starts]


def usual_step(clock: NDArray[Any]) -> float:
    steps = np.diff(clock)
    return float(np.median(steps[steps > 0])) if (steps > 0).any() else np.inf


def refuse_turns(column: "pd.Series[Any]") -> None:
    """Rows of a few sensors that take turns would be woven into one signal."""
    first = column.iloc[:_LOOKED_AT].to_numpy()
    if (
        len(first) == _LOOKED_AT
        and len(set(first)) <= _SENSORS
        and (first[1:] != first[:-1]).mean() > 0.9
    ):
        raise InputError(
            f"its rows take turns by {column.name}. If that names sensors, give each its own "
            f"columns. If it names recordings, set task.group={column.name}."
        )


def _codes(column: "pd.Series[Any]") -> Places:
    return Values.of(column, any_case=True).codes
