"""The parts of a file that a sliding window may not leave."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from parity_bench.arrays import Mask, Places, numbered
from parity_bench.task.spelling import Values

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
        usual = np.median(steps[steps > 0]) if (steps > 0).any() else np.inf
        again = (steps < -_GAP * usual) & ~new
        if again.any():
            recordings = numbered(np.cumsum(again) * len(clock) + recordings).astype(np.intp)
        new |= np.abs(steps) > _GAP * usual
    if labels is not None:
        new |= np.diff(_codes(labels), prepend=-1) != 0
    starts = np.flatnonzero(new)
    return starts, recordings[starts]


def _codes(column: "pd.Series[Any]") -> Places:
    return Values.of(column, any_case=True).codes
