"""The plots of one group of runs. `rows` are the group's in the long table."""

from collections.abc import Iterator

import pandas as pd

from parity_bench.report import effects, grids, paper, plots, terms
from parity_bench.report.canvas import MOST_SERIES
from parity_bench.report.page import Plot
from parity_bench.report.plots import Estimate, Scale
from parity_bench.report.table import one_line, title
from parity_bench.result.comparison import Entry, Group
from parity_bench.result.kinds import Kind
from parity_bench.result.long_table import evaluations_in, view

_SPREADS, _MATRICES = 12, 4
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
    """Of that figure, and under the farthest shift that most of the runs have."""
    shifted = evaluations_in(rows[rows.kind.isin([Kind.RANGE, Kind.WIDE, Kind.SHIFT])])
    views = {"heat-map": chosen_by(rows)}
    if shifted:
        views["heat-map-shift"] = view(max(reversed(shifted), key=len), "balanced_accuracy")
    for name, own in views.items():
        if not own.empty:
            measure = paper.measure_of(own, "balanced_accuracy")
            yield from effects.heat_map(own, group.keys, measure, f"{prefix}-{name}")


def group_plots(group: Group, rows: pd.DataFrame, prefix: str) -> Iterator[Plot]:
    """Runs with the same predictions are drawn once."""
    balanced, warning = group.unbalanced, terms.leak_warning(rows)
    scale = Scale("Balanced accuracy" if balanced else "Accuracy", rows.guess.iloc[0])
    labels = [
        (first, first.label + (f" (and {len(same)} alike)" if same else ""))
        for first, *same in group.distinct
    ]

    def ending(count: int) -> str:
        return f", for the first {count} distinct runs." if len(labels) > count else "."

    if spreads := {
        label + suffix: spread.values
        for entry, label in labels[:_SPREADS]
        for unseen, suffix in ((False, ""), (True, _UNSEEN))
        if (spread := entry.run.result.splits(balanced, unseen))
    }:
        yield Plot(
            f"{prefix}-splits",
            f"Each of the splits{ending(_SPREADS)}",
            plots.spreads(spreads, "", scale),
        )
    twins = rows[rows.entry.isin(dict(labels[:MOST_SERIES]))].unseen_share.notna().any()
    shown = dict(labels[: MOST_SERIES // 2 if twins else MOST_SERIES])
    for kinds, name, what, caption in _CURVES:
        own = rows[
            rows.entry.isin(shown)
            & rows.kind.isin([*kinds, Kind.TEST] if kinds[0].frozen else kinds)
        ]
        if own.kind.isin(kinds).any():
            series = {
                k: v for entry, label in shown.items() for k, v in _curves(entry, label, balanced)
            }
            figure = plots.lines(series, list(_ticks(own)), what, scale)
            yield Plot(f"{prefix}-{name}", caption + ending(len(shown)), figure, warning)
    first = group.leader.run.result
    like = (first.of(Kind.TEST) or first.of(Kind.SIZE)[-1:] or first.evaluations)[0]
    start, matrices = "In sample: " if like.kind is Kind.IN_SAMPLE else "", {}
    for entry, label in labels[:_MATRICES]:
        if like.name in entry.run.result:
            found = entry.run.result[like.name]
            matrices[start + label] = found.confusion
            matrices |= (
                {label + _UNSEEN: found.unseen} if found.unseen and found.unseen.rows else {}
            )
    where = (
        "the first split"
        if like.kind is Kind.SPLIT
        else one_line(title(like.kind, like.key)).lower()
    )
    caption = (
        f"Confusion matrices of {like.confusion.rows:,} scored rows ({where}){ending(_MATRICES)}"
    )
    figure = grids.confusions(matrices, group.latest.result.classes.names)
    yield Plot(f"{prefix}-confusion", caption, figure, warning)


def _ticks(rows: pd.DataFrame) -> Iterator[str]:
    """An empty tick breaks the lines between changes of different sorts."""
    sort = None
    for kind, key in ((own.kind.iloc[0], own.key.iloc[0]) for own in evaluations_in(rows)):
        if kind is Kind.SHIFT and key[0] != sort:
            sort = key[0]
            yield ""
        yield title(kind, key)


def _curves(entry: Entry, label: str, balanced: bool) -> Iterator[tuple[str, dict[str, Estimate]]]:
    singles = {
        title(e.kind, e.key): e for e in entry.run.result.singles if e.kind is not Kind.VALIDATION
    }
    yield (
        label,
        {name: Estimate.of(e.confusion, balanced, e.kind.exact) for name, e in singles.items()},
    )
    if any(e.unseen and e.unseen.rows for e in singles.values()):
        unseen = {
            n: Estimate.of(e.unseen or e.confusion, balanced, e.kind.exact)
            for n, e in singles.items()
        }
        yield label + _UNSEEN, unseen
