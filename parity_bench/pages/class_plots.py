"""Plots of rows by their class: scores, features and typical signals."""

from collections.abc import Mapping, Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from parity_bench.compute.arrays import Floats, Labels
from parity_bench.pages.canvas import COLOURS, DASHED, Style, gallery, panels, short
from parity_bench.result.evaluation import Clusters, Predictions


def scores(rows: Predictions, threshold: float, classes: Sequence[str], note: str) -> Figure:
    """Each integer's score, by its actual class."""
    with panels(3.4) as (figure, (axes,)):
        for label, name in enumerate(classes):
            own = rows.label == label
            style: Style = {"color": COLOURS[label], "marker": "o+"[label], "label": name}
            axes.scatter(rows.item[own], rows.score[own], 10, lw=0.7, **style)
        axes.axhline(threshold, label=f"threshold {threshold:g}", **DASHED)
        axes.set(xlabel="Integer", ylabel="Score", title=note)
        figure.legend(loc="outside upper center", ncols=3)
    return figure


def histograms(
    features: Mapping[str, Floats],
    labels: Labels,
    classes: Sequence[str],
    clusters: Mapping[str, Clusters],
) -> Figure:
    """Each feature's values for the first classes, with the boundaries of its clusters."""
    bins = int(np.clip(len(labels) ** 0.5, 6, 40))
    with gallery(len(features), 2 if len(features) <= 4 else 3, 1.7, margin=0.5) as (figure, every):
        for axes, (name, values) in zip(every, features.items(), strict=True):
            low = values.min()
            high = values.max()
            varies = high - low > 1e-9 * abs(high)
            edges = np.linspace(low, high if varies else high + (abs(high) or 1), bins + 1)
            for label, (kind, colour) in enumerate(zip(classes, COLOURS, strict=False)):
                counts, _ = np.histogram(values[labels == label], edges)
                style: Style = {"fill": not label, "alpha": 1 if label else 0.45, "color": colour}
                axes.stairs(100 * counts / counts.sum(), edges, label=f" {kind}", lw=1.2, **style)
            if name in clusters:
                for end in clusters[name].boundaries:
                    axes.axvline(end, label="cluster boundary", **DASHED)
            axes.set(xlabel=short([name])[0], ylabel="% of class")
        _legend(figure, every[0])
    return figure


def typical(quartiles: Mapping[str, Floats], classes: Sequence[str]) -> Figure:
    """For the first classes, the median of each sample, and its quartiles as a shade."""
    with gallery(len(quartiles), 2, 1.6, margin=0.6) as (figure, every):
        for axes, (name, curves) in zip(every, quartiles.items(), strict=True):
            for kind, colour, (low, median, high) in zip(classes, COLOURS, curves, strict=False):
                step = 1 + len(median) // 2000
                places = np.arange(0, len(median), step)
                dots = "." if len(median) <= 16 else ""
                axes.plot(places, median[::step], color=colour, lw=1, marker=dots, label=f" {kind}")
                axes.fill_between(places, low[::step], high[::step], color=colour, alpha=0.13, lw=0)
            axes.set_title(short([name])[0])
            axes.locator_params(axis="x", integer=True)
        figure.supxlabel("Sample", size=9)
        _legend(figure, every[0])
    return figure


def _legend(figure: Figure, axes: Axes) -> None:
    handles, labels = axes.get_legend_handles_labels()
    named = dict(zip((label[:24] for label in labels), handles, strict=True))
    figure.legend(named.values(), named.keys(), loc="outside upper center", ncols=4)
