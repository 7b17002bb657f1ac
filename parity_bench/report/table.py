"""A table of text, and how people see figures."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import isnan

from tabulate import tabulate

ABSENT = "-"


@dataclass(frozen=True)
class Cell:
    """`number` is what the cell sorts by, if not by its text. `code` marks a command."""

    text: str
    number: float | None = None
    code: bool = False


@dataclass(frozen=True)
class Table:
    """A header may hold line breaks, to keep a terminal's table narrow."""

    headers: Sequence[str]
    rows: Sequence[Sequence[Cell]]
    caption: str = ""

    @property
    def numeric(self) -> list[bool]:
        """Which columns hold figures."""
        columns = range(len(self.headers))
        return [any(row[index].number is not None for row in self.rows) for index in columns]

    def __str__(self) -> str:
        body = tabulate(
            [[cell.text for cell in row] for row in self.rows],
            self.headers,
            disable_numparse=True,
            colalign=["right" if numeric else "left" for numeric in self.numeric],
        )
        return f"{body}\n{self.caption}".rstrip()


def percent(fraction: float | None) -> Cell:
    if fraction is None or isnan(fraction):
        return Cell(ABSENT)
    return Cell(f"{100 * fraction:.2f}", fraction)


def auc(area: float | None) -> Cell:
    return Cell(ABSENT) if area is None else Cell(f"{area:.3f}", area)


def count(number: int | None) -> Cell:
    return Cell(ABSENT) if number is None else Cell(f"{number:,}", number)


def interval(low: float, high: float, sign: str = "") -> str:
    return f"[{100 * low:{sign}.2f}, {100 * high:{sign}.2f}]"


def p_value(p: float) -> Cell:
    return Cell("<0.001" if p < 0.001 else f"{p:.3f}", p)


def title(evaluation: str) -> str:
    """An evaluation's name for people, on two lines."""
    kind, *numbers = evaluation.split("_")
    if kind == "shift":
        return f"{int(numbers[0]):,} to\n{int(numbers[1]):,}"
    if kind in ("bits", "train"):
        return f"{int(numbers[0]):,}\n{'bits' if kind == 'bits' else 'rows'}"
    return {
        "val": "Validation",
        "wide": "Whole\nwidth",
        "in_sample": "In sample\n(training rows)",
    }.get(evaluation, evaluation.capitalize())


def one_line(text: str) -> str:
    return " ".join(text.split())
