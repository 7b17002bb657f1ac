"""The plots of one group of runs."""

from collections.abc import Iterator
from statistics import fmean

import numpy as np

from parity_bench.report import plots
from parity_bench.report.page import Plot
from parity_bench.report.table import ABSENT, one_line, title
from parity_bench.result.comparison import Entry, Group, natural
from parity_bench.result.evaluation import Result

_SPREADS, _MATRICES, _VALUES, _SETTINGS = 20, 4, 25, 8
_CURVES = {
    "shift": ("ranges", "Range of integers", "The frozen model on every integer of each range"),
    "bits": ("bit-lengths", "Bit length", "Trained and tested inside each bit length"),
    "train": ("training-sizes", "Training set", "One test set, and growing training sets"),
}


def group_plots(group: Group, prefix: str) -> Iterator[Plot]:
    measure = "Balanced accuracy" if group.unbalanced else "Accuracy"
    metric = measure.lower().replace(" ", "_")

    def first(count: int) -> str:
        return f", for the first {count} runs." if len(group.entries) > count else "."

    if spreads := {
        entry.label: spread.values
        for entry in group.entries[:_SPREADS]
        if (spread := entry.run.result.splits(metric))
    }:
        figure = plots.spreads(spreads, "Run", measure)
        yield Plot(f"{prefix}-splits", f"Each of the repeated splits{first(_SPREADS)}", figure)
    for kind, (name, what, caption) in _CURVES.items():
        if series := {
            entry.label: _curve(entry.run.result, kind, group.unbalanced)
            for entry in group.entries[: plots.MOST_SERIES]
            if entry.run.result.family(kind)
        }:
            figure = plots.lines(series, what, measure)
            yield Plot(f"{prefix}-{name}", caption + first(plots.MOST_SERIES), figure)
    yield from _settings(group, prefix)
    shown = (
        "test" if "test" in group.runs[0].result else next(iter(group.runs[0].result.evaluations))
    )
    matrices = {e.label: e.run.result[shown].confusion for e in group.entries[:_MATRICES]}
    if shown == "in_sample":
        matrices = {f"In sample: {label}": counts for label, counts in matrices.items()}
    caption = f"Confusion matrices: {one_line(title(shown)).lower()}{first(_MATRICES)}"
    yield Plot(f"{prefix}-confusion", caption, plots.confusions(matrices))


def _curve(result: Result, kind: str, balanced: bool) -> dict[str, plots.Estimate]:
    start = {}
    if kind == "shift" and "test" in result:
        start["test"] = plots.Estimate.of(result["test"].confusion, balanced)
    return {title(name): e for name, e in (start | plots.family(result, kind, balanced)).items()}


def _settings(group: Group, prefix: str) -> Iterator[Plot]:
    """A heat map when two settings vary, and the effect of each when more do."""
    result = group.runs[0].result
    source = next((name for name in ("val", "split_0", "in_sample") if name in result), None)
    if source is None or len(group.keys) < 2:
        return
    where = "Splits" if source == "split_0" else title(source).splitlines()[0]
    measure = f"{where}: balanced accuracy"

    def score(entry: Entry) -> float:
        result = entry.run.result
        spread = result.splits("balanced_accuracy") if source == "split_0" else None
        return spread.mean if spread else result[source].confusion.balanced_accuracy

    def value(entry: Entry, key: str) -> str:
        return entry.run.identity.params.get(key, ABSENT)

    scores: dict[str, dict[str, list[float]]] = {key: {} for key in group.keys}
    for entry in group.entries:
        for key, by_value in scores.items():
            by_value.setdefault(value(entry, key), []).append(score(entry))
    if len(group.keys) == 2:
        keys = sorted(group.keys, key=lambda key: -len(scores[key]))
        rows, columns = (sorted(scores[key], key=natural) for key in keys)
        grid = np.full((len(rows), len(columns)), np.nan)
        for entry in group.entries:
            cell = rows.index(value(entry, keys[0])), columns.index(value(entry, keys[1]))
            grid[cell] = score(entry)
        figure = plots.heat_map(grid, rows, columns, keys, measure)
        yield Plot(f"{prefix}-heat-map", f"{measure}, by both settings.", figure)
        return
    best = {
        key: dict(sorted(by_value.items(), key=lambda item: -fmean(item[1]))[:_VALUES])
        for key, by_value in list(scores.items())[:_SETTINGS]
    }
    caption = f"The effect of each setting: a dot per run, for up to {_VALUES} values, best first."
    yield Plot(f"{prefix}-effects", caption, plots.effects(best, measure))
