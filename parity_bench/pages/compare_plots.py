"""The plots of one group of runs. `rows` are the group's in the long table."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from functools import partial

import pandas as pd

from parity_bench.pages import effects, grids, plots, terms
from parity_bench.pages.canvas import MOST_SERIES
from parity_bench.pages.page import Plot
from parity_bench.pages.plots import Estimate, Scale
from parity_bench.pages.table import one_line, title
from parity_bench.result.comparison import Entry, Group
from parity_bench.result.kinds import Kind
from parity_bench.result.long_table import evaluations_in, view

_SPREADS, _MATRICES = 12, 4  # the most runs in such a plot
_UNSEEN = ", unseen rows"
# The kinds along each curve, its file's name, its axis and its caption.
_CURVES = (
    ((Kind.RANGE, Kind.WIDE), "ranges", "Integers", "The frozen model beyond its data"),
    ((Kind.SHIFT,), "shifts", "Change to the test signals", "The frozen model under shift"),
    ((Kind.BITS,), "bit-lengths", "Bit length", "Trained and tested inside each bit length"),
    ((Kind.SIZE,), "training-sizes", "Training set", "One test set, and growing training sets"),
)


def chosen_by(rows: pd.DataFrame) -> pd.DataFrame:
    """A view of the figure that the runs are compared by. It is empty if there is none."""
    for kind in (Kind.VALIDATION, Kind.IN_SAMPLE, Kind.SPLIT):
        if not (found := view(rows[rows.kind == kind], "balanced_accuracy")).empty:
            break
    return found


def heat_maps(group: Group, rows: pd.DataFrame, prefix: str) -> Iterator[Plot]:
    """Heat maps of that figure, and of the one under the farthest shift that most runs have."""
    shifted = evaluations_in(rows[rows.kind.isin([Kind.RANGE, Kind.WIDE, Kind.SHIFT])])
    views = {"heat-map": chosen_by(rows)}
    if shifted:
        views["heat-map-shift"] = view(max(reversed(shifted), key=len), "balanced_accuracy")
    for name, own in views.items():
        if not own.empty:
            measure = terms.measure_of(own, "balanced_accuracy")
            yield from effects.heat_map(own, group.keys, measure, f"{prefix}-{name}")


def group_plots(group: Group, rows: pd.DataFrame, prefix: str) -> Iterator[Plot]:
    """Runs with the same predictions are drawn once."""
    scale = Scale("Balanced accuracy" if group.unbalanced else "Accuracy", rows.guess.iloc[0])
    warning = terms.leak_warning(rows)
    spreads = {}
    labels, ending = _first(group, _SPREADS)
    for entry, label in labels.items():
        for unseen, name in ((False, label), (True, label + _UNSEEN)):
            if spread := entry.run.result.splits(group.unbalanced, unseen):
                spreads[name] = spread.values
    if spreads:
        figure = partial(plots.spreads, spreads, "", scale)
        yield Plot(f"{prefix}-splits", f"Each of the splits{ending}", figure)

    labels, ending = _first(group, MOST_SERIES)
    if rows[rows.entry.isin(labels)].unseen_share.notna().any():  # twins give a run two lines
        labels, ending = _first(group, MOST_SERIES // 2)
    series = _curves(labels, group.unbalanced)
    shown = rows[rows.entry.isin(labels)]
    for kinds, name, what, caption in _CURVES:
        if shown.kind.isin(kinds).any():
            along = [*kinds, Kind.TEST] if kinds[0].frozen else kinds
            ticks = list(_ticks(shown[shown.kind.isin(along)]))
            figure = partial(plots.lines, series, ticks, what, scale)
            yield Plot(f"{prefix}-{name}", caption + ending, figure, warning)
    yield _confusions(group, f"{prefix}-confusion", warning)


def _first(group: Group, count: int) -> tuple[dict[Entry, str], str]:
    """The labels of the first distinct runs, and the end of a caption that says how many."""
    labels = {
        first: f"{first.label} (and {len(same)} alike)" if same else first.label
        for first, *same in group.distinct[:count]
    }
    return labels, f", for the first {count} distinct runs." if len(group.distinct) > count else "."


def _confusions(group: Group, name: str, warning: str) -> Plot:
    first = group.leader.run.result
    like = (first.of(Kind.TEST) or first.of(Kind.SIZE)[-1:] or first.evaluations)[0]
    start = "In sample: " if like.kind is Kind.IN_SAMPLE else ""
    labels, ending = _first(group, _MATRICES)
    matrices = {}
    for entry, label in labels.items():
        if like.name in entry.run.result:
            found = entry.run.result[like.name]
            matrices[start + label] = found.confusion
            if found.unseen and found.unseen.rows:
                matrices[label + _UNSEEN] = found.unseen
    where = "The first split" if like.kind is Kind.SPLIT else one_line(title(like.kind, like.key))
    caption = f"Confusion matrices of {like.confusion.rows:,} scored rows ({where.lower()}){ending}"
    figure = partial(grids.confusions, matrices, group.latest.result.classes.names)
    return Plot(name, caption, figure, warning)


def _ticks(rows: pd.DataFrame) -> Iterator[str]:
    """An empty tick breaks the lines between changes of different sorts."""
    sort = None
    for kind, key in ((own.kind.iloc[0], own.key.iloc[0]) for own in evaluations_in(rows)):
        if kind is Kind.SHIFT and key[0] != sort:
            sort = key[0]
            yield ""
        yield title(kind, key)


def _curves(labels: Mapping[Entry, str], balanced: bool) -> dict[str, dict[str, Estimate]]:
    """Each run's estimates by their ticks, and those of its unseen rows."""
    series: dict[str, dict[str, Estimate]] = defaultdict(dict)
    for entry, label in labels.items():
        singles = [e for e in entry.run.result.singles if e.kind is not Kind.VALIDATION]
        has_twins = any(e.unseen and e.unseen.rows for e in singles)
        series[label] = {}
        for e in singles:
            tick = title(e.kind, e.key)
            series[label][tick] = Estimate.of(e.confusion, balanced, e.kind.exact)
            if has_twins:
                unseen = e.unseen or e.confusion
                series[label + _UNSEEN][tick] = Estimate.of(unseen, balanced, e.kind.exact)
    return series
