"""Figures by rows and columns: the one pivot behind every such table and heat map."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from parity_bench.report.grids import Grid
from parity_bench.report.table import ABSENT, Cell, Table, cell, header, percent
from parity_bench.result.comparison import natural
from parity_bench.result.long_table import DATA_SET, shown_values

Labels = tuple[str, ...]
Place = tuple[Labels, Labels]


class Pivot:
    """`rows` is a view of the long table. A cell with several runs holds their mean and spread."""

    def __init__(
        self, rows: pd.DataFrame, down: Sequence[str], along: Sequence[str], sort: bool = True
    ) -> None:
        self.down, self.along = list(down), list(along)
        self._names = {key: shown_values(rows, key) for key in (*down, *along)}
        labels = [
            list(map(tuple, rows[keys].fillna(ABSENT).to_numpy()))
            for keys in (self.down, self.along)
        ]
        self.rows, self.columns = (
            sorted(set(own), key=lambda label: list(map(natural, label)))
            if sort
            else list(dict.fromkeys(own))
            for own in labels
        )
        self.runs = rows.assign(place=list(zip(*labels, strict=True)))
        # A run without twins is all unseen rows.
        whole = self.runs.assign(unseen=rows.unseen.where(rows.share.notna(), rows.value))
        by_place = whole.groupby("place", sort=False)
        cells = by_place[["value", "low", "high", "spread", "unseen", "chance"]].mean()
        several = by_place.size() > 1
        cells.loc[several, "spread"] = by_place.value.std()[several]
        cells["unseen"] = cells.unseen.where(by_place.unseen.count() == by_place.size())
        self.cells = cells.assign(share=by_place.share.min(), leaks=by_place.leaks.any())

    def wide(self, column: str) -> np.ndarray:
        found = dict(self.cells[column].items())
        return np.array(
            [[found.get((r, c), np.nan) for c in self.columns] for r in self.rows], float
        )

    def grid(self) -> Grid:
        """Where chance differs between the cells, each is shaded from its own."""
        values, chance = self.wide("value"), self.wide("chance")
        twins = ~np.isnan(self.wide("share"))
        unseen = np.where(twins, self.wide("unseen"), np.nan) if twins.any() else None
        shades = (values - chance) / (1 - chance) if self.cells.chance.nunique() > 1 else None
        names = [" ".join(self._shown(row, self.down)) for row in self.rows]
        return Grid(values, names, self._headers("all runs"), unseen, shades)

    def table(
        self, measure: str, bold: Sequence[Place] = (), marks: Mapping[Place, str] = {}
    ) -> Table:
        """With a line for chance, if each column or each row has one level of it."""
        cells = {
            place: replace(own, text=own.text + marks.get(place, ""), bold=place in bold)
            for place, own in zip(self.cells.index, map(cell, self.cells.itertuples()), strict=True)
        }
        body = [
            [
                *map(Cell, self._shown(row, self.down)),
                *(cells.get((row, c), Cell(ABSENT)) for c in self.columns),
            ]
            for row in self.rows
        ]
        headers = [
            *(DATA_SET if key == "task.path" else key for key in self.down),
            *self._headers(measure),
        ]
        chance, marked = pd.DataFrame(self.wide("chance")), []
        if (chance.nunique() == 1).all():
            marked = [len(body)]
            body.append(
                [Cell("Chance"), *[Cell("")] * (len(self.down) - 1), *map(percent, chance.max())]
            )
        elif (chance.nunique(axis=1) == 1).all():
            headers.append("Chance")
            body = [[*row, percent(own)] for row, own in zip(body, chance.max(axis=1), strict=True)]
        return Table(headers, body, "", len(self.down), marked)

    def _headers(self, measure: str) -> list[str]:
        return [header(self._shown(own, self.along), self.along) or measure for own in self.columns]

    def _shown(self, labels: Labels, keys: Sequence[str]) -> list[str]:
        return [self._names[key].get(value, value) for key, value in zip(keys, labels, strict=True)]
