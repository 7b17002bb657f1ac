"""The plots that all pages share. They take fractions, and show percentages."""

import textwrap
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import cycle
from typing import Any

import numpy as np
from matplotlib import rc_context
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from parity_bench.arrays import Floats, Labels
from parity_bench.model.clusterers import Vote
from parity_bench.result.evaluation import Confusion, Predictions, Result, is_exact

Style = dict[str, Any]

# Okabe and Ito's colours, which colour-blind readers can tell apart. Markers differ too.
_COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000")
_MARKERS = "os^Dv<>"  # hollow, so that equal series both show
MOST_SERIES = len(_COLOURS)
STYLE: dict[Any, Any] = {
    "font.size": 9,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.titlesize": 9,
    "figure.constrained_layout.hspace": 0.08,
    "legend.frameon": False,
    "pdf.fonttype": 42,  # journals refuse Type 3 fonts
    "savefig.dpi": 180,
    "text.parse_math": False,  # a user's dollar sign is text
}
_WIDTH = 6.8
_LABEL_WIDTH = 40
_DASHED: Style = {"color": "0.3", "linestyle": "--", "linewidth": 1}


@dataclass(frozen=True)
class Estimate:
    """A value and its 95% interval."""

    value: float
    low: float
    high: float

    @classmethod
    def of(cls, counts: Confusion, balanced: bool = False, exact: bool = False) -> "Estimate":
        value = counts.score(balanced)
        if exact or np.isnan(value):
            return cls(value, value, value)
        return cls(value, *(counts.balanced_interval if balanced else counts.interval))


def family(result: Result, prefix: str, balanced: bool = False) -> dict[str, Estimate]:
    """The estimates of one kind of evaluation, by name."""
    return {
        name: Estimate.of(evaluation.confusion, balanced, is_exact(name))
        for name, evaluation in result.family(prefix).items()
    }


def dots(estimates: Mapping[str, Estimate], what: str, measure: str) -> Figure:
    """One row for each named estimate."""
    with _panels(1.0 + 0.28 * len(estimates)) as (figure, (axes,)):
        values, errors = _bars(list(estimates.values()))
        axes.errorbar(
            values, range(len(values)), xerr=errors, fmt="o", color=_COLOURS[0], capsize=3
        )
        for row, (value, above) in enumerate(zip(values, errors[1], strict=True)):
            _note(axes, f"{value:.2f}", value + above, row)
        _rows(axes, list(estimates), what, measure)
    return figure


def spreads(values: Mapping[str, Sequence[float]], what: str, measure: str) -> Figure:
    """One row for each set of values: every value, and a box over the middle half."""
    lines = max(2, *(len(_short(name).splitlines()) for name in values))
    with _panels(1.1 + 0.17 * lines * len(values)) as (figure, (axes,)):
        _strips(axes, values)
        _rows(axes, list(values), what, measure)
    return figure


def effects(settings: Mapping[str, Mapping[str, Sequence[float]]], measure: str) -> Figure:
    """For each setting, the runs that have each of its values."""
    heights = [len(values) + 1.5 for values in settings.values()]
    layout: Style = {"height_ratios": heights, "sharex": True}
    with _panels(0.8 + 0.22 * sum(heights), len(settings), 1, **layout) as (figure, panels):
        for axes, (key, values) in zip(panels, settings.items(), strict=True):
            _strips(axes, values)
            _rows(axes, list(values), key, measure if axes is panels[-1] else "")
    return figure


def lines(
    series: Mapping[str, Mapping[Any, Estimate]], what: str, measure: str, log: bool = False
) -> Figure:
    """Estimates along an axis of numbers or of names."""
    with _panels(3.0 + 0.09 * len(series)) as (figure, (axes,)):
        for (name, points), colour, marker in zip(series.items(), cycle(_COLOURS), cycle(_MARKERS)):
            values, errors = _bars(list(points.values()))
            style: Style = {"color": colour, "marker": marker, "mfc": "none", "label": _short(name)}
            axes.errorbar(list(points), values, errors, markersize=5, lw=1.2, capsize=2, **style)
        axes.axhline(50, label="chance", **_DASHED)
        axes.set(xlabel=what, ylabel=f"{measure} (%)")
        axes.grid(axis="y", color="0.92")
        ticks = list(dict.fromkeys(x for points in series.values() for x in points))
        if log:
            axes.set_xscale("log")
            axes.minorticks_off()
        labels = [f"{x:,}" if isinstance(x, int) else x for x in ticks]
        step = 1 + len(ticks) // 22
        crowded = sum(len(label.splitlines()[0]) for label in labels[::step]) > 70
        axes.set_xticks(ticks[::step], labels[::step], rotation=90 if crowded else 0)
        figure.legend(loc="outside upper center", ncols=2 if len(series) > 1 else 3)
    return figure


def heat_map(
    values: Floats,
    rows: Sequence[str],
    columns: Sequence[str],
    axis_names: Sequence[str],
    measure: str,
) -> Figure:
    """`axis_names` names the rows, then the columns. A missing cell stays blank."""
    longest = min(max(map(len, columns)), _LABEL_WIDTH)
    crowded = longest * len(columns) > 50
    with _panels(min(1.5 + 0.27 * len(rows) + 0.07 * longest * crowded, 20)) as (figure, (axes,)):
        image = axes.imshow(100 * values, cmap="cividis", aspect="auto", interpolation="nearest")
        step = 1 + len(columns) // 40
        labels = [_short(column) for column in columns[::step]]
        axes.set_xticks(range(0, len(columns), step), labels, rotation=90 if crowded else 0)
        step = 1 + len(rows) // 120
        axes.set_yticks(range(0, len(rows), step), [_short(row) for row in rows[::step]])
        axes.set(ylabel=axis_names[0], xlabel=axis_names[1])
        figure.colorbar(image, label=textwrap.fill(f"{measure} (%)", 18 + 2 * len(rows)))
        if len(columns) <= 16 and values.size <= 250:
            middle, digits = (np.nanmin(values) + np.nanmax(values)) / 2, 2 * (len(columns) < 11)
            for (row, column), value in np.ndenumerate(values):
                if not np.isnan(value):
                    _cell(
                        axes, f"{100 * value:.{digits}f}", row, column, dark=bool(value <= middle)
                    )
    return figure


def confusions(matrices: Mapping[str, Confusion]) -> Figure:
    """Counts, shaded by their share of the true class."""
    columns, names = min(len(matrices), 2), ["negative", "positive"]
    rows = -(-len(matrices) // columns)
    with _panels(2.4 * rows, rows, columns, used=len(matrices)) as (figure, panels):
        for axes, (name, counts) in zip(panels, matrices.items(), strict=True):
            matrix = np.array(counts.matrix)
            shares = matrix / np.maximum(1, matrix.sum(axis=1, keepdims=True))
            axes.imshow(shares, cmap="Blues", vmin=0, vmax=1)
            for (row, column), number in np.ndenumerate(matrix):
                _cell(axes, f"{number:,}", row, column, dark=shares[row, column] > 0.6)
            axes.set(title=_short(name), xlabel="Predicted", ylabel="True")
            axes.set(xticks=[0, 1], yticks=[0, 1], xticklabels=names, yticklabels=names)
    return figure


def scores(predictions: Predictions, threshold: float, classes: Sequence[str], note: str) -> Figure:
    """Each integer's score, by its true class."""
    with _panels(3.4) as (figure, (axes,)):
        for label, name in enumerate(classes):
            rows = predictions.label == label
            style: Style = {"color": _COLOURS[label], "marker": "o+"[label], "label": name}
            axes.scatter(predictions.integer[rows], predictions.score[rows], 10, lw=0.7, **style)
        axes.axhline(threshold, label=f"threshold {threshold:g}", **_DASHED)
        axes.set(xlabel="Integer", ylabel="Score", title=note)
        figure.legend(loc="outside upper center", ncols=3)
    return figure


def histograms(features: Mapping[str, Floats], labels: Labels, votes: Mapping[str, Vote]) -> Figure:
    """Each feature's values by class, with its cluster boundary."""
    columns = min(len(features), 2 if len(features) <= 4 else 3)
    rows = -(-len(features) // columns)
    with _panels(0.5 + 1.8 * rows, rows, columns, used=len(features)) as (figure, panels):
        for axes, (name, values) in zip(panels, features.items(), strict=True):
            edges = np.histogram_bin_edges(values, 40)
            for label, kind in enumerate(("negative", "positive")):
                counts, _ = np.histogram(values[labels == label], edges)
                style: Style = {
                    "color": _COLOURS[label],
                    "fill": not label,
                    "alpha": 1 if label else 0.45,
                }
                axes.stairs(100 * counts / counts.sum(), edges, label=kind, lw=1.2, **style)
            for end in (votes[name].split.low, votes[name].split.high) if name in votes else ():
                if edges[0] <= end <= edges[-1]:
                    axes.axvline(end, label="cluster boundary", **_DASHED)
            axes.set(xlabel=_short(name), ylabel="% of class")
        figure.legend(*panels[0].get_legend_handles_labels(), loc="outside upper center", ncols=4)
    return figure


@contextmanager
def _panels(
    height: float, rows: int = 1, columns: int = 1, used: int | None = None, **layout: Any
) -> Iterator[tuple[Figure, list[Axes]]]:
    with rc_context(STYLE):
        figure = Figure((_WIDTH, height), layout="constrained")
        panels = list(figure.subplots(rows, columns, squeeze=False, **layout).flat)
        for spare in panels[used or len(panels) :]:
            spare.remove()
        yield figure, panels[:used]


def _bars(estimates: Sequence[Estimate]) -> tuple[Floats, Floats]:
    value, low, high = 100 * np.array([(e.value, e.low, e.high) for e in estimates]).T
    return value, np.abs([value - low, high - value])


def _strips(axes: Axes, values: Mapping[str, Sequence[float]]) -> None:
    rows = [100 * np.array(row) for row in values.values()]
    line = {"color": "0.3"}
    style: Style = {"showfliers": False, "showcaps": False, "medianprops": line}
    axes.boxplot(rows, positions=range(len(rows)), orientation="horizontal", widths=0.7, **style)
    # Spread vertically in their own order, so that equal values do not hide each other.
    heights = [
        index + np.linspace(-0.25, 0.25, len(row) + 2)[1:-1] for index, row in enumerate(rows)
    ]
    axes.scatter(np.concatenate(rows), np.concatenate(heights), 9, _COLOURS[0], alpha=0.7, lw=0)


def _rows(axes: Axes, names: Sequence[str], what: str, measure: str) -> None:
    chance = axes.axvline(50, label="chance", **_DASHED)
    axes.set_yticks(range(len(names)), [_short(name) for name in names])
    axes.set(ylim=(len(names) - 0.4, -0.6), ylabel=what, xlabel=measure and f"{measure} (%)")
    axes.margins(x=0.12)
    axes.grid(axis="x", color="0.92")
    axes.set_axisbelow(True)
    if measure:
        axes.figure.legend(handles=[chance], loc="outside upper right")


def _note(axes: Axes, text: str, x: float, y: float) -> None:
    axes.annotate(text, (x, y), (5, 0), textcoords="offset points", va="center", fontsize=8)


def _cell(axes: Axes, text: str, row: int, column: int, dark: bool) -> None:
    colour = "white" if dark else "black"
    axes.text(
        column, row, text, ha="center", va="center", fontsize=8, color=colour, in_layout=False
    )


def _short(label: str) -> str:
    return textwrap.fill(label, _LABEL_WIDTH, max_lines=3, placeholder=" ...")
