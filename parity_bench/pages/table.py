"""A table of text, and how people see figures."""

import textwrap
from bisect import bisect
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import accumulate, zip_longest
from math import ceil, isnan
from typing import Any

import pandas as pd

from parity_bench.result.kinds import Key, Kind

ABSENT = "-"
TERMINAL_WIDTH = 120
_GAP = 2
UNSEEN = (
    "Unseen rows are those whose signal and group are not among the training rows. The others can "
    "be scored from memory."
)
DIFFERS = "†"
LEAKS = "‡"
_TITLES = {
    Kind.VALIDATION: "Validation",
    Kind.TEST: "Test",
    Kind.SPLIT: "{}\nsplits",
    Kind.RANGE: "{:,} to\n{:,}",
    Kind.WIDE: "Whole\nwidth",
    Kind.SHIFT: "{}\n{}%",
    Kind.BITS: "{}\nbits",
    Kind.SIZE: "Trained on\n{:,} rows",
    Kind.IN_SAMPLE: "In sample\n(training rows)",
}


@dataclass(frozen=True)
class Cell:
    """`number` is what the cell sorts by, if not by its text. `code` marks a command."""

    text: str
    number: float | None = None
    code: bool = False
    bold: bool = False


@dataclass(frozen=True)
class Table:
    """A header may hold line breaks, to keep the table narrow.

    The first `keys` columns say what a row is. `marked` rows stand out. `label` is for LaTeX.
    """

    headers: Sequence[str]
    rows: Sequence[Sequence[Cell]]
    caption: str = ""
    keys: int = 1
    marked: Collection[int] = ()
    label: str = ""

    @cached_property
    def numeric(self) -> list[bool]:
        """Which columns hold figures."""
        columns = range(len(self.headers))
        return [any(row[index].number is not None for row in self.rows) for index in columns]

    @property
    def example(self) -> str:
        """Something to type into its filter: the first word that a row has."""
        words = [word for cell in self.rows[0] if not cell.number for word in cell.text.split()]
        return words[0] if words else self.rows[0][0].text

    def with_row(self, name: str, figures: Sequence[Cell]) -> "Table":
        """One more row, which stands out. Its figures follow the keys, and the rest is blank."""
        row = [Cell(name), *[Cell("")] * (self.keys - 1), *figures]
        row += [Cell("")] * (len(self.headers) - len(row))
        return replace(self, rows=[*self.rows, row], marked=[*self.marked, len(self.rows)])

    def with_column(self, header: str, figures: Sequence[Cell]) -> "Table":
        """One more column, which is blank where the figures end."""
        padded = [*figures, *[Cell("")] * (len(self.rows) - len(figures))]
        rows = [[*row, own] for row, own in zip(self.rows, padded, strict=True)]
        return replace(self, headers=[*self.headers, header], rows=rows)

    def narrowed(self, characters: int) -> list["Table"]:
        """The table cut into as few of about this width as it takes. Each repeats the keys."""
        widths = [width + _GAP for width in self._widths]
        room = max(characters - sum(widths[: self.keys]), characters // 2)
        ends = list(accumulate(widths[self.keys :]))
        if not ends:
            return [self]
        count = ceil(ends[-1] / room)
        while True:  # parts of about equal width read better than a full one and a stub
            shares = [n / count + 0.03 for n in range(1, count)]
            cuts = [self.keys + bisect(ends, ends[-1] * share) for share in shares]
            parts = [part for part in map(range, [self.keys, *cuts], [*cuts, len(widths)]) if part]
            if count >= len(ends) or all(sum(widths[at] for at in part) <= room for part in parts):
                return [self._only([*range(self.keys), *part]) for part in parts]
            count += 1

    def _only(self, columns: Sequence[int]) -> "Table":
        rows = [[row[at] for at in columns] for row in self.rows]
        return replace(self, headers=[self.headers[at] for at in columns], rows=rows)

    @property
    def _widths(self) -> list[int]:
        return [
            max(map(len, [*header.split("\n"), *(row[at].text for row in self.rows)]))
            for at, header in enumerate(self.headers)
        ]

    def _lines(self) -> Iterator[str]:
        widths = self._widths
        headers = zip_longest(*(header.split("\n") for header in self.headers), fillvalue="")
        rule = ["-" * width for width in widths]
        for texts in (*headers, rule, *([cell.text for cell in row] for row in self.rows)):
            cells = zip(texts, widths, self.numeric, strict=True)
            yield (" " * _GAP).join(t.rjust(w) if n else t.ljust(w) for t, w, n in cells).rstrip()

    def __str__(self) -> str:
        parts = ["\n".join(part._lines()) for part in self.narrowed(TERMINAL_WIDTH + _GAP)]
        caption = [textwrap.fill(line, TERMINAL_WIDTH) for line in self.caption.splitlines()]
        return "\n".join(["\n \n".join(parts), *caption])


def percent(fraction: float | None) -> Cell:
    if fraction is None or isnan(fraction):
        return Cell(ABSENT)
    return Cell(f"{100 * fraction:.2f}", fraction)


def auc(area: float | None) -> Cell:
    return Cell(ABSENT) if area is None or isnan(area) else Cell(f"{area:.3f}", area)


def count(number: int | None) -> Cell:
    return Cell(ABSENT) if number is None else Cell(f"{number:,}", number)


def interval(low: float, high: float, sign: str = "") -> str:
    return f"[{100 * low:{sign}.2f}, {100 * high:{sign}.2f}]"


def p_value(p: float) -> Cell:
    return Cell("<0.001" if p < 0.001 else f"{p:.3f}", p)


def verdict(p: float, found: bool) -> list[Cell]:
    """A test's cells under the headers "Holm p" and "At 5%"."""
    return [p_value(p), Cell("difference found" if found else "none found")]


def title(kind: Kind, key: Key = ()) -> str:
    """An evaluation's name for people, on up to two lines."""
    text = _TITLES[kind].format(*key)
    return text[:1].upper() + text[1:]


def cells(figures: pd.DataFrame, uncertainty: bool = True) -> list[Cell]:
    """The one way to write figures: a cell for each row of a `view` of the long table."""
    needed = figures[["value", "low", "high", "spread", "unseen", "share", "leaks"]]
    return [_cell(figure, uncertainty) for figure in needed.itertuples()]


def _cell(figure: Any, uncertainty: bool) -> Cell:
    if isnan(figure.value):
        return Cell(ABSENT)
    text = percent(figure.value).text
    if uncertainty and not isnan(figure.spread):
        text += f" ± {percent(figure.spread).text}"
    elif uncertainty and not isnan(figure.low):
        text += f" {interval(figure.low, figure.high)}"
    if not isnan(figure.share):
        text += f" ({unseen_text(figure.unseen, figure.share)})" + (LEAKS if figure.leaks else "")
    return Cell(text, figure.value)


def unseen_text(score: float, share: float, unit: str = "") -> str:
    """The figure of the unseen rows, or why there is none."""
    if not isnan(score):
        return percent(score).text + unit
    return "unseen rows are of one class" if share else "no unseen rows"


def listing(words: Sequence[str], most: int = 6) -> str:
    """a, b and c."""
    if len(words) > most:
        words = [*words[: most - 1], f"{len(words) - most + 1} more"]
    return " and ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))


def one_line(text: str) -> str:
    return " ".join(text.split())
