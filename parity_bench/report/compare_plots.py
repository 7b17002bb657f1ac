"""The plots of one group of runs."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import groupby
from math import nan
from statistics import fmean

from parity_bench.report import grids, plots
from parity_bench.report.canvas import MOST_SERIES
from parity_bench.report.leaderboard import in_order
from parity_bench.report.page import Plot
from parity_bench.report.plots import Estimate, Scale
from parity_bench.report.settings_plots import Landscape, Measure
from parity_bench.report.table import one_line, title
from parity_bench.result.comparison import Group
from parity_bench.result.evaluation import Evaluation, Result
from parity_bench.result.kinds import Kind

_SPREADS, _MATRICES = 12, 4
_UNSEEN = ", unseen rows"
# The kinds along each curve, its file's name, its axis and its caption.
_CURVES = (
    ((Kind.RANGE, Kind.WIDE), "ranges", "Integers", "The frozen model beyond its data"),
    ((Kind.SHIFT,), "shifts", "Change to the test signals", "The frozen model under shift"),
    ((Kind.BITS,), "bit-lengths", "Bit length", "Trained and tested inside each bit length"),
    ((Kind.SIZE,), "training-sizes", "Training set", "One test set, and growing training sets"),
)


def landscape(group: Group) -> Landscape | None:
    """The runs' scores by their settings, on validation and under the shift that they share."""
    results = [run.result for run in group.runs]
    if Kind.VALIDATION in results[0] or Kind.IN_SAMPLE in results[0]:
        like = results[0].of(Kind.VALIDATION, Kind.IN_SAMPLE)[0]
        measures = {
            "heat-map": _measure(f"{one_line(title(like))} balanced accuracy", results, [like.name])
        }
    elif all(result.splits(balanced=True) for result in results):
        names = [split.name for split in results[0].of(Kind.SPLIT)]
        measures = {"heat-map": _measure("Mean balanced accuracy over the splits", results, names)}
    else:
        return None
    shifted = Counter(e.name for result in results for e in result.of(Kind.RANGE, Kind.WIDE))
    if shifted:
        far = max(reversed(in_order(results)), key=lambda e: shifted[e.name])
        name = f"Balanced accuracy, {one_line(title(far)).lower()}"
        measures["heat-map-shift"] = _measure(name, results, [far.name])
    elif names := [e.name for e in in_order(results) if e.kind is Kind.SHIFT]:
        measures["heat-map-shift"] = _measure("Mean balanced accuracy under shift", results, names)
    settings = [run.identity.params for run in group.runs]
    return Landscape(settings, group.keys, measures, 1 / len(group.class_names))


def _measure(name: str, results: Sequence[Result], evaluations: Sequence[str]) -> Measure:
    def mean(result: Result, unseen: bool) -> float:
        own = [result[one] for one in evaluations if one in result]
        if not own or (unseen and not any(e.unseen for e in own)):
            return nan
        return fmean(((unseen and e.unseen) or e.confusion).balanced_accuracy for e in own)

    return Measure(
        name, *([mean(result, unseen) for result in results] for unseen in (False, True))
    )


def group_plots(group: Group, prefix: str) -> Iterator[Plot]:
    """Runs with the same predictions are drawn once."""
    balanced = group.unbalanced
    scale = Scale("Balanced accuracy" if balanced else "Accuracy", 1 / len(group.class_names))
    results = {
        first.label + (f" (and {len(same)} alike)" if same else ""): first.run.result
        for first, *same in group.distinct
    }

    def leading(count: int) -> dict[str, Result]:
        return dict(list(results.items())[:count])

    def ending(count: int) -> str:
        return f", for the first {count} distinct runs." if len(results) > count else "."

    if spreads := {
        label + _UNSEEN * unseen: spread.values
        for label, result in leading(_SPREADS).items()
        for unseen in (False, True)
        if (spread := result.splits(balanced, unseen))
    }:
        figure = plots.spreads(spreads, "", scale)
        yield Plot(f"{prefix}-splits", f"Each of the splits{ending(_SPREADS)}", figure)
    twins = any(e.unseen for result in leading(MOST_SERIES).values() for e in result.singles)
    shown = leading(MOST_SERIES // 2 if twins else MOST_SERIES)
    for kinds, name, what, caption in _CURVES:
        if along := [e for e in in_order(list(shown.values())) if e.kind in kinds]:
            series = {k: v for label, r in shown.items() for k, v in _curves(label, r, balanced)}
            start = [title(e) for e in in_order(list(shown.values())) if e.kind is Kind.TEST]
            ticks = (start if kinds[0].frozen else []) + _ticks(along)
            figure = plots.lines(series, ticks, what, scale)
            yield Plot(f"{prefix}-{name}", caption + ending(len(shown)), figure)
    yield _confusions(leading(_MATRICES), group.class_names, prefix, ending(_MATRICES))


def _ticks(along: Sequence[Evaluation]) -> list[str]:
    """An empty tick breaks the lines between changes of different sorts."""
    if along[0].kind is not Kind.SHIFT:
        return list(map(title, along))
    sorts = groupby(along, lambda evaluation: evaluation.key[0])
    return [tick for _, own in sorts for tick in ["", *map(title, own)]]


def _curves(
    label: str, result: Result, balanced: bool
) -> Iterator[tuple[str, dict[str, Estimate]]]:
    singles = [e for e in result.singles if e.kind is not Kind.VALIDATION]
    yield label, {title(e): Estimate.of(e.confusion, balanced, e.kind.exact) for e in singles}
    if any(e.unseen for e in singles):
        unseen = {
            title(e): Estimate.of(e.unseen or e.confusion, balanced, e.kind.exact) for e in singles
        }
        yield label + _UNSEEN, unseen


def _confusions(results: dict[str, Result], names: Sequence[str], prefix: str, ending: str) -> Plot:
    first = next(iter(results.values()))
    like = (first.of(Kind.TEST) or first.of(Kind.SIZE)[-1:] or first.evaluations)[0]
    start = "In sample: " * (like.kind is Kind.IN_SAMPLE)
    matrices = {}
    for label, found in ((k, r[like.name]) for k, r in results.items() if like.name in r):
        matrices[start + label] = found.confusion
        matrices |= {label + _UNSEEN: found.unseen} if found.unseen else {}
    where = f"{like.confusion.rows:,} scored rows ({one_line(title(like)).lower()})"
    figure = grids.confusions(matrices, names)
    return Plot(f"{prefix}-confusion", f"Confusion matrices of {where}{ending}", figure)
