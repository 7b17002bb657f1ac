"""Plots of estimates and their spread. They take fractions, and show percentages."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import cycle
from statistics import fmean
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from parity_bench.compute.arrays import Floats
from parity_bench.pages.canvas import COLOURS, DASHED, MARKERS, Style, panels, short
from parity_bench.result.confusion import Confusion

_MOST_DOTS = 60  # in one row


@dataclass(frozen=True)
class Estimate:
    """A value and its 95% interval. `text` is written in place of the value."""

    value: float
    low: float
    high: float
    text: str = ""
    baseline: float | None = None  # where that is not the plot's own chance

    @classmethod
    def of(cls, counts: Confusion, balanced: bool = False, exact: bool = False) -> "Estimate":
        value = counts.score(balanced)
        if exact or np.isnan(value):
            return cls(value, value, value)
        return cls(value, *(counts.balanced_interval if balanced else counts.interval))


@dataclass(frozen=True)
class Scale:
    """What an axis measures, and the levels to draw lines at."""

    measure: str
    chance: float = 0.5
    reference: float | None = None  # the configuration as it is

    def draw(self, line: Any) -> list[Any]:
        lines = [line(100 * self.chance, label="chance", **DASHED)]
        if self.reference is not None:
            lines.append(line(100 * self.reference, label="unchanged", color=COLOURS[2], lw=1))
        return lines


def dots(estimates: Mapping[str, Estimate], what: str, scale: Scale) -> Figure:
    """One row for each named estimate."""
    with panels(1.0 + 0.24 * len(estimates)) as (figure, (axes,)):
        values, errors = _bars(list(estimates.values()))
        axes.errorbar(values, range(len(values)), xerr=errors, fmt="o", color=COLOURS[0], capsize=3)
        for row, one in enumerate(estimates.values()):
            place: Style = {"textcoords": "offset points", "va": "center", "size": 8}
            text = one.text or f"{100 * one.value:.2f}"
            axes.annotate(text, (100 * one.high, row), (5, 0), **place)
            if one.baseline is not None:
                axes.plot(100 * one.baseline, row, "|", color=COLOURS[1], markersize=14, mew=2)
                own = f"largest class: {100 * one.baseline:.2f}"
                axes.annotate(own, (100 * one.baseline, row), (5, 0), color=COLOURS[1], **place)
        _rows(axes, list(estimates), what)
        _measure(axes, scale)
    return figure


def spreads(values: Mapping[str, Sequence[float]], what: str, scale: Scale) -> Figure:
    """One row for each set of values: every value, and a box over the middle half."""
    lines = max(2, *(len(name.splitlines()) for name in short(list(values))))
    with panels(1.1 + 0.17 * lines * len(values)) as (figure, (axes,)):
        rows = [100 * np.array(row) for row in values.values()]
        style: Style = {"showfliers": False, "showcaps": False, "medianprops": {"color": "0.3"}}
        axes.boxplot(
            rows, positions=range(len(rows)), orientation="horizontal", widths=0.7, **style
        )
        _strips(axes, rows)
        _rows(axes, list(values), what)
        _measure(axes, scale)
    return figure


def effects(settings: Mapping[str, Mapping[str, Sequence[float]]], measure: str) -> Figure:
    """For each setting and value, its lead in each set of matched runs, and a bar at their mean."""
    heights = [len(values) + 1.5 for values in settings.values()]
    layout: Style = {"height_ratios": heights, "sharex": True}
    with panels(0.7 + 0.2 * sum(heights), len(settings), 1, **layout) as (figure, every):
        for axes, (key, values) in zip(every, settings.items(), strict=True):
            _strips(axes, [100 * np.array(row) for row in values.values()], alpha=0.45)
            means = [100 * fmean(row) for row in values.values()]
            axes.plot(means, range(len(means)), "|", color=COLOURS[1], markersize=11, mew=2.2)
            axes.axvline(0, **DASHED)
            _rows(axes, list(values), "")
            axes.set_title(key, loc="left", fontweight="bold")
        every[-1].set_xlabel(f"{measure}: points above the matched runs' mean")
    return figure


def lines(
    series: Mapping[str, Mapping[Any, Estimate]],
    ticks: Sequence[Any],
    what: str,
    scale: Scale,
    log: bool = False,
) -> Figure:
    """Estimates along `ticks`, which are numbers or names. A line breaks where it has no value."""
    places = list(ticks) if all(isinstance(tick, int) for tick in ticks) else range(len(ticks))
    names = short(list(series))
    missing = Estimate(np.nan, np.nan, np.nan)
    legend_lines = sum(len(name.splitlines()) for name in names)
    with panels(3.0 + 0.09 * legend_lines) as (figure, (axes,)):
        looks = cycle(zip(COLOURS, MARKERS, strict=True))
        for name, points, (colour, marker) in zip(names, series.values(), looks, strict=False):
            values, errors = _bars([points.get(tick, missing) for tick in ticks])
            style: Style = {"color": colour, "marker": marker, "mfc": "none", "label": f" {name}"}
            axes.errorbar(places, values, errors, markersize=5, lw=1.2, capsize=2, **style)
        scale.draw(axes.axhline)
        axes.set(xlabel=what, ylabel=f"{scale.measure} (%)")
        axes.grid(axis="y", color="0.92")
        if log:
            axes.set_xscale("log")
            axes.minorticks_off()
        shown = [(p, t) for p, t in zip(places, ticks, strict=True) if t != ""]
        shown = shown[:: 1 + len(shown) // 22]
        labels = [f"{tick:,}" if isinstance(tick, int) else tick for _, tick in shown]
        crowded = sum(max(map(len, label.splitlines())) for label in labels) > 75
        axes.set_xticks([place for place, _ in shown], labels, rotation=90 if crowded else 0)
        figure.legend(loc="outside upper center", ncols=2 if len(series) > 1 else 3)
    return figure


def critical_difference(ranks: Mapping[str, float], cliques: Sequence[Sequence[str]]) -> Figure:
    """Demšar's diagram: mean ranks on an axis, and a bar over those that no test tells apart."""
    count = len(ranks)
    half = (len(ranks) + 1) // 2
    names = short(list(ranks), 22)
    step = max(len(name.splitlines()) for name in names)
    top = 0.6 * len(cliques) + 0.6
    with panels(0.9 + 0.22 * (top + step * half)) as (figure, (axes,)):
        for place, (name, rank) in enumerate(zip(names, ranks.values(), strict=True)):
            left = place < half
            depth = top + step * (0.5 + (place if left else count - 1 - place))
            edge = 1 if left else count
            axes.plot([rank, rank, edge], [0, depth, depth], color="0.35", lw=0.8, clip_on=False)
            side: Style = {"ha": "right" if left else "left", "va": "center", "size": 8}
            text = f"{name} ({rank:.2f})"
            offset = (-4 if left else 4, 0)
            axes.annotate(text, (edge, depth), offset, textcoords="offset points", **side)
        for row, clique in enumerate(cliques, start=1):
            ends = [ranks[clique[0]] - 0.03, ranks[clique[-1]] + 0.03]
            axes.plot(ends, [0.6 * row] * 2, color=COLOURS[1], lw=3.5, clip_on=False)
        axes.set(
            xlim=(1, count), ylim=(top + step * half, 0), yticks=[], xticks=range(1, count + 1)
        )
        axes.spines[["left", "bottom"]].set_visible(False)
        axes.spines["top"].set_visible(True)
        axes.xaxis.tick_top()
        axes.set_title("Mean rank (1 is best)")
    return figure


def _bars(estimates: Sequence[Estimate]) -> tuple[Floats, Floats]:
    value, low, high = 100 * np.array([(e.value, e.low, e.high) for e in estimates]).T
    return value, np.abs([value - low, high - value])


def _strips(axes: Axes, rows: Sequence[Floats], alpha: float = 0.7) -> None:
    """Spread vertically, so that equal values do not hide each other. Long rows are thinned."""
    shares = np.linspace(0, 1, _MOST_DOTS)
    rows = [row if len(row) <= _MOST_DOTS else np.quantile(row, shares) for row in rows]
    heights = [
        at + (np.arange(len(row)) * 0.618 + 0.5) % 1 / 2 - 0.25 for at, row in enumerate(rows)
    ]
    axes.scatter(np.concatenate(rows), np.concatenate(heights), 9, COLOURS[0], alpha=alpha, lw=0)


def _rows(axes: Axes, names: Sequence[str], what: str) -> None:
    axes.set_yticks(range(len(names)), short(names))
    axes.set(ylim=(len(names) - 0.4, -0.6), ylabel=what)
    axes.margins(x=0.12)
    axes.grid(axis="x", color="0.92")
    axes.set_axisbelow(True)


def _measure(axes: Axes, scale: Scale) -> None:
    axes.set_xlabel(f"{scale.measure} (%)")
    axes.figure.legend(handles=scale.draw(axes.axvline), loc="outside upper right", ncols=2)
