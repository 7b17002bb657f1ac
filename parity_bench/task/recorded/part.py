"""What every reader returns: the rows of one file, which are the training or the test part."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from parity_bench.errors import InputError
from parity_bench.limits import LABEL_CHARACTERS, SIGNAL_ROWS, SIGNAL_VALUES, check_size

UNLABELLED = "new"  # stands for the label of a signal that is to be predicted
MISSING = {"", "?", "na", "n/a", "#n/a", "nan", "null"}


@dataclass(frozen=True, eq=False)
class Part:
    signals: NDArray[np.float64]
    labels: list[str]  # as written
    groups: list[str] | None
    lines: Sequence[int] | None  # None if the file is not text
    note: str
    columns: tuple[str, ...] = ()  # those used, if the other file must have the same

    def place(self, row: int) -> str:
        """Where the user finds this row."""
        return f"row {row} (counted from 0)" if self.lines is None else f"line {self.lines[row]}"


def check_shape(rows: int, channels: int, length: int) -> None:
    check_size("signals", rows, SIGNAL_ROWS, "Use fewer.")
    what = f"samples ({rows:,} rows × {channels:,} channels × {length:,} in the longest)"
    check_size(what, rows * channels * length, SIGNAL_VALUES, "Use fewer or shorter signals.")


def check_cells(part: Part) -> None:
    """Refuse the first row whose samples, label or group cannot be used."""
    for row in np.flatnonzero(np.isinf(part.signals).any(axis=(1, 2)))[:1]:
        raise InputError(
            f"{part.place(row)} has an infinite sample. Correct it, or write NaN if it is missing."
        )
    for row, channel in np.argwhere(np.isnan(part.signals).all(axis=2))[:1]:
        where = f" in channel {channel} (counted from 0)" if part.signals.shape[1] > 1 else ""
        raise InputError(f"{part.place(row)} has no samples{where}. Add them, or remove the row.")
    for role, cells in (("label", part.labels), ("group", part.groups or [])):
        for cell in dict.fromkeys(cells):
            if cell.strip().casefold() in MISSING:
                mark = f" ({cell!r} marks a missing value)" if cell.strip() else ""
                where = part.place(cells.index(cell))
                raise InputError(f"{where} has no {role}{mark}. Add one, or remove the row.")
            if len(cell) > LABEL_CHARACTERS:
                what = f"characters in the {role} of {part.place(cells.index(cell))}"
                check_size(what, len(cell), LABEL_CHARACTERS, "Use a shorter name.")
