"""What tables and .ts files share: lines of text, and cells that become samples."""

import re
from array import array
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from parity_bench.errors import InputError
from parity_bench.limits import SIGNAL_LINE_CHARACTERS, check_size
from parity_bench.task.recorded import part

_MAY_BE_ROW = re.compile(r"(?![#@%])\D*\d")


def lines(file: Path) -> Iterator[str]:
    limit = SIGNAL_LINE_CHARACTERS
    # Bytes that are not UTF-8 can only be in names. They stay distinct, and can be printed.
    with file.open(encoding="utf-8-sig", errors="backslashreplace") as stream:
        while line := stream.readline(limit + 1):
            check_size("characters in a line", len(line), limit, "Use shorter signals.")
            if line[:9].casefold() == "@relation":
                raise InputError("ARFF cannot be read. Use the set's .ts, .tsv or .txt files.")
            yield line


def number(cell: str) -> float | None:
    """The cell's value, NaN if it is marked as missing, or None if it is text."""
    if cell.strip().casefold() in part.MISSING:
        return np.nan
    try:
        # Python alone would read the id 1_2 as twelve.
        return None if "_" in cell else float(cell.replace(",", ".").replace("−", "-"))
    except ValueError:
        return None


class Samples:
    """Collects a file's signals a row at a time, so that its text is never in memory at once."""

    def __init__(self, file: Path) -> None:
        self.lines = array("q")
        self._values = array("d")
        self._lengths = array("q")
        self._longest = 0
        self._marks: dict[str, int] = {}  # the first line with each decimal mark
        # Counting is far quicker than parsing, so too large a file is refused at its first row.
        # One of the lines may be a header.
        self._expected = sum(1 for line in lines(file) if _MAY_BE_ROW.match(line)) - 1

    def add(self, line: int, channels: list[list[str]]) -> None:
        self.lines.append(line)
        for cells in channels:
            if len(cells) > self._longest:
                self._longest = len(cells)
                part.check_shape(self._expected, len(channels), self._longest)
            self._lengths.append(len(cells))
            self._values.frombytes(self._parse(line, cells).tobytes())

    def signals(self) -> NDArray[np.float64]:
        if not self.lines:
            raise InputError("it holds no signals. Write one on each line, with its label.")
        lengths = np.asarray(self._lengths).reshape(len(self.lines), -1, 1)
        shape = len(lengths), lengths.shape[1], self._longest
        part.check_shape(*shape)
        if lengths.min() == self._longest:
            return np.asarray(self._values).reshape(shape)
        padded = np.full(shape, np.nan)
        padded[np.arange(self._longest) < lengths] = self._values
        return padded

    def _parse(self, line: int, cells: list[str]) -> NDArray[np.float64]:
        text = "".join(cells)
        for mark in ".,":
            if mark in text:
                self._marks.setdefault(mark, line)
        try:
            plain = [cell.replace(",", ".") for cell in cells] if "," in text else cells
            values = None if "_" in text else np.array(plain, dtype=np.float64)
        except ValueError:
            values = None
        if values is None:
            numbers = [number(cell) for cell in cells]
            if None in numbers:
                at = numbers.index(None)
                raise InputError(
                    f"line {line} has {cells[at].strip()[:40]!r} for sample {at + 1}. Write a "
                    "number with no units or thousands separators, or NaN if it is missing. In a "
                    "table, task.label and task.columns choose the columns."
                )
            values = np.array(numbers, dtype=np.float64)
        if len(self._marks) > 1:
            raise InputError(
                f"line {self._marks['.']} has a point in a sample, and line {self._marks[',']} a "
                "comma. Use one decimal mark, and no thousands separators."
            )
        return values
