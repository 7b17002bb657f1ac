"""Figures by rows and columns: the one pivot behind every such table and heat map."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from parity_bench.pages.grids import Grid
from parity_bench.pages.table import ABSENT, DIFFERS, Cell, Table, cells, percent
from parity_bench.result.comparison import natural
from parity_bench.result.long_table import DATA_SET, shown_values

Labels = tuple[str, ...]
Place = tuple[Labels, Labels]


class Pivot:
    """`rows` is a view of the long table. A cell with several runs holds their mean and spread."""

    def __init__(
        self, rows: pd.DataFrame, down: Sequence[str], along: Sequence[str], sort: bool = True
    ) -> None:
        self.down = list(down)
        self.along = list(along)
        self._names = {key: shown_values(rows, key) for key in (*down, *along)}
        row_labels = list(map(tuple, rows[self.down].fillna(ABSENT).to_numpy()))
        column_labels = list(map(tuple, rows[self.along].fillna(ABSENT).to_numpy()))
        self.rows = _distinct(row_labels, sort)
        self.columns = _distinct(column_labels, sort)
        places: list[Any] = list(zip(row_labels, column_labels, strict=True))
        self.runs = rows.assign(place=places)
        # A run without twins is all unseen rows.
        whole = self.runs.assign(unseen=rows.unseen.where(rows.share.notna(), rows.value))
        by_place = whole.groupby("place", sort=False)
        means = by_place[["value", "low", "high", "spread", "unseen", "chance"]].mean()
        self.cells = means.assign(
            spread=means.spread.mask(by_place.size() > 1, by_place.value.std()),
            unseen=means.unseen.where(by_place.unseen.count() == by_place.size()),
            share=by_place.share.min(),
            leaks=by_place.leaks.any(),
        )

    def wide(self, column: str) -> np.ndarray:
        found = dict(self.cells[column].items())
        body = [[found.get((row, own), np.nan) for own in self.columns] for row in self.rows]
        return np.array(body, float)

    def grid(self) -> Grid:
        """Where chance differs between the cells, each is shaded from its own."""
        values = self.wide("value")
        chance = self.wide("chance")
        twins = ~np.isnan(self.wide("share"))
        unseen = np.where(twins, self.wide("unseen"), np.nan) if twins.any() else None
        shades = (values - chance) / (1 - chance) if self.cells.chance.nunique() > 1 else None
        names = [" ".join(self._shown(row, self.down)) for row in self.rows]
        return Grid(values, names, self._headers("all runs"), unseen, shades)

    def table(self, measure: str, bold: Collection[Place], differing: Collection[Place]) -> Table:
        """With a line for chance, if each column or each row has one level of it."""
        found = {}
        for place, cell in zip(self.cells.index, cells(self.cells), strict=True):
            mark = DIFFERS if place in differing else ""
            found[place] = replace(cell, text=cell.text + mark, bold=place in bold)
        body = []
        for row in self.rows:
            figures = [found.get((row, column), Cell(ABSENT)) for column in self.columns]
            body.append([*map(Cell, self._shown(row, self.down)), *figures])
        headers = [*key_names(self.down), *self._headers(measure)]
        table = Table(headers, body, keys=len(self.down))
        chance = pd.DataFrame(self.wide("chance"))
        if (chance.nunique() == 1).all():
            return table.with_row("Chance", list(map(percent, chance.max())))
        if (chance.nunique(axis=1) == 1).all():
            return table.with_column("Chance", list(map(percent, chance.max(axis=1))))
        return table

    def uncertainty(self, figure: str) -> Iterator[str]:
        """What a caption says of the intervals, the spreads and chance."""
        if (self.cells.low.notna() & self.cells.spread.isna()).any():
            yield "Brackets hold 95% intervals."
        if self.runs.place.duplicated().any():
            yield "After ± stands the standard deviation over a cell's runs."
        elif self.cells.spread.notna().any():
            yield "After ± stands the standard deviation over the splits."
        if figure == "accuracy":
            yield "Chance is the accuracy of always answering the largest class."

    def _headers(self, measure: str) -> list[str]:
        lines = (map(_header, self.along, self._shown(own, self.along)) for own in self.columns)
        return ["\n".join(own) or measure for own in lines]

    def _shown(self, labels: Labels, keys: Sequence[str]) -> list[str]:
        return [self._names[key].get(value, value) for key, value in zip(keys, labels, strict=True)]


def key_names(keys: Sequence[str]) -> list[str]:
    return [DATA_SET if key == "task.path" else key for key in keys]


def _distinct(labels: Sequence[Labels], sort: bool) -> list[Labels]:
    found = list(dict.fromkeys(labels))
    return sorted(found, key=lambda label: list(map(natural, label))) if sort else found


def _header(key: str, value: str) -> str:
    """A bare number or a dash would not say what it is."""
    if value == ABSENT:
        return f"no {key}"
    return f"{key} {value}" if value[:1].isdigit() else value
