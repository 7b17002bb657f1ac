"""Plots made of cells: heat maps and confusion matrices."""

import textwrap
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from math import ceil
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from parity_bench.compute.arrays import Floats
from parity_bench.pages.canvas import gallery, panels, short
from parity_bench.result.confusion import Confusion

_WRITTEN_UP_TO = 12  # columns of a heat map, or classes


@dataclass(frozen=True, eq=False)
class Grid:
    """Fractions by row and column. A missing one is NaN. `unseen` may hold a second for each.

    The colours follow `shades`, where the values are not on one scale.
    """

    values: Floats
    rows: Sequence[str]
    columns: Sequence[str]
    unseen: Floats | None = None
    shades: Floats | None = None

    @property
    def colours(self) -> Floats:
        return self.values if self.shades is None else self.shades


def heat_maps(
    grids: Mapping[str, Grid],
    axis_names: Sequence[str],
    measure: str,
    limits: tuple[float, float],
) -> Figure:
    """A titled panel for each grid, on one scale. `axis_names` names the rows, then the columns."""
    first = next(iter(grids.values()))
    across = max(1, min(len(grids), 3, 9 // len(first.columns)))
    down = ceil(len(grids) / across)
    columns = len(first.columns) * across
    longest = max(len(line) for label in short(first.columns) for line in label.splitlines())
    widest = max(len(line) for label in short(first.rows) for line in label.splitlines())
    crowded = (longest + 1) * columns > 72 - widest
    lines = max(len(label.splitlines()) for label in short(first.rows))
    row_height = 0.36 if first.unseen is not None else 0.1 + 0.13 * lines
    if len(first.rows) > 25:
        row_height = 0.14 * lines
    slanted_labels = 0.055 * longest if crowded else 0
    height = down * (0.45 + row_height * len(first.rows)) + 0.75 + slanted_labels
    layout = {"sharex": not len(grids) % across, "sharey": True}
    with panels(min(height, 10), down, across, len(grids), **layout) as (figure, every):
        for axes, (name, grid) in zip(every, grids.items(), strict=True):
            low, high = (100 * limit for limit in limits)
            image = axes.imshow(100 * grid.colours, "Blues", vmin=low, vmax=high, aspect="auto")
            _ticks(axes, grid.rows, grid.columns, crowded)
            axes.set(title=name, ylabel=axis_names[0], xlabel=axis_names[1])
            if layout["sharex"]:
                axes.label_outer()
            if columns <= _WRITTEN_UP_TO and len(grid.rows) <= 60:
                _write_values(axes, grid, (limits[0] + 1.5 * limits[1]) / 2.5, columns)
        characters = max(18, round(12 * down * row_height * len(first.rows)))
        label = textwrap.fill(f"{measure} (%)", characters)
        figure.colorbar(image, ax=every, label=label, aspect=max(12, 6 * height))
    return figure


def _write_values(axes: Axes, grid: Grid, dark_above: float, columns: int) -> None:
    for (row, column), value in np.ndenumerate(grid.values):
        unseen = np.nan if grid.unseen is None else grid.unseen[row, column]
        text = f"{100 * value:.1f}" + ("" if np.isnan(unseen) else f"\n({100 * unseen:.1f})")
        size = 8 if len(grid.rows) <= 25 and columns <= 10 else 7
        dark = grid.colours[row, column] > dark_above
        _write(axes, "-" if np.isnan(value) else text, row, column, dark, size)


def _write(axes: Axes, text: str, row: int, column: int, dark: Any, size: float) -> None:
    colour = "white" if dark else "black"
    axes.text(column, row, text, ha="center", va="center", size=size, color=colour, in_layout=False)


def _ticks(axes: Axes, rows: Sequence[str], columns: Sequence[str], crowded: bool) -> None:
    step = 1 + len(columns) // 40
    slant = {"rotation": 40, "ha": "right", "rotation_mode": "anchor"} if crowded else {}
    axes.set_xticks(range(0, len(columns), step), short(columns)[::step], **slant)  # type: ignore[arg-type]
    step = 1 + len(rows) // 120
    axes.set_yticks(range(0, len(rows), step), short(rows)[::step])
    axes.tick_params(length=0)
    axes.spines[:].set_visible(False)


def confusions(matrices: Mapping[str, Confusion], names: Sequence[str]) -> Figure:
    """Counts, shaded by their share of the actual class."""
    step = 1 + len(names) // 16
    size = 8 if len(names) <= 6 else 7
    with gallery(len(matrices), 2, 2.4 if len(names) <= 3 else 3.3) as (figure, every):
        for axes, name, counts in zip(every, short(list(matrices)), matrices.values(), strict=True):
            shares = counts.counts / np.maximum(1, counts.sizes)[:, None]
            axes.imshow(shares, cmap="Blues", vmin=0, vmax=1)
            if len(names) <= _WRITTEN_UP_TO:
                for (row, column), number in np.ndenumerate(counts.counts):
                    _write(axes, f"{number:,}", row, column, shares[row, column] > 0.6, size)
            labels = [label[:16] for label in names[::step]]
            places = range(0, len(names), step)
            axes.set_xticks(places, labels, rotation=90 if sum(map(len, labels)) > 26 else 0)
            axes.set_yticks(places, labels)
            axes.set(title=name, xlabel="Predicted class", ylabel="Actual class")
    return figure
