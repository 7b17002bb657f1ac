"""The part of a report that sets its tasks or data sets side by side."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from parity_bench.report import paper, plots, terms
from parity_bench.report.page import Block, Heading, Plot
from parity_bench.report.pivot import Pivot
from parity_bench.report.table import ABSENT, DIFFERS, Cell, Table, listing, p_value, percent
from parity_bench.result.across import TESTED_UP_TO, Across
from parity_bench.result.chance import Standing
from parity_bench.result.comparison import Group
from parity_bench.result.kinds import Kind
from parity_bench.result.long_table import DATA_SET
from parity_bench.result.paired import ALPHA

_DRAWN_CELLS = 600


def across_findings(found: Across) -> Iterator[str]:
    scores, measure = found.scores, paper.measure_of(found.rows, found.figure).lower()
    sets, views = len(scores), found.rows[DATA_SET].nunique()
    if views > (sources := found.rows.source.nunique()):
        yield f"Views of the same rows count as one data set, so {views} count as {sources}."
    if scores.shape[1] < 2 or sets < 2:
        return
    if (scores.nunique(axis=1) == 1).all():
        yield f"The configurations are tied in {measure} on each of the {sets} data sets."
    elif not found.above_chance:
        few = any(entry.standing is Standing.TOO_FEW for entry in found.rows.entry)
        yield (
            f"No configuration {'can be shown to be' if few else 'is clearly'} better than chance "
            "on any data set, so none is named the best."
        )
    else:
        yield from _verdict(found, measure)
    if warning := terms.leak_warning(found.rows):
        yield f"Some data sets have a leak, and are marked in the table. {warning}"


def _verdict(found: Across, measure: str) -> Iterator[str]:
    """What the test found comes first: a mean rank can point the other way."""
    ranks, leaders, sets = found.mean_ranks, found.leaders, len(found.scores)
    if found.tests:
        ahead = [f"{first} is clearly ahead of {second}" for first, second in found.differences]
        verdict = listing(ahead, 3) or "no configuration is clearly ahead of another"
        yield f"By Wilcoxon's test of {measure} over {sets} data sets, {verdict}."
    if leaders and not any(second in leaders for _, second in found.differences):
        how = f"the highest mean on validation over the {sets} data sets"
        if ranks:
            how = f"the best mean rank in {measure}, {ranks[leaders[0]]:.2f} of {len(ranks)}"
        yield f"{listing(leaders, 3)} {'has' if len(leaders) == 1 else 'are tied with'} {how}."
    if len(ranks) > TESTED_UP_TO:
        yield f"Up to {TESTED_UP_TO} configurations can be tested, and --filter chooses fewer."
    elif not found.tests:
        yield f"A test over data sets needs {found.sets_needed} or more, and there are {sets}."


def across_table(found: Across, groups: Sequence[Group]) -> Table:
    """A row for each data set, unless there are more configurations."""
    rows, measure = found.rows, paper.measure_of(found.rows, found.figure)
    upright = rows.configuration.nunique() <= rows[DATA_SET].nunique()
    pivot = _pivot(found, upright)
    differing = {
        pair.first[0] for group in groups if group.baseline for pair in group.pairs if pair.found
    }
    marks = dict.fromkeys(pivot.runs.place[pivot.runs.entry.isin(differing)], DIFFERS)
    table = pivot.table(measure, marks=marks)
    names = list(dict.fromkeys(rows.configuration))
    summary: dict[str, list[Cell]] = {}
    if rows.task.nunique() == 1:  # a task and its shuffled control have no mean
        summary["Mean"] = [percent(found.scores.mean().get(name)) for name in names]
    if ranks := found.mean_ranks:
        summary["Mean rank"] = [
            Cell(f"{ranks[n]:.2f}", ranks[n]) if n in ranks else Cell(ABSENT) for n in names
        ]
    if upright:
        blanks = [Cell("")] * (len(table.headers) - 1 - len(names))
        body = [*table.rows, *([Cell(name), *cells, *blanks] for name, cells in summary.items())]
        table = replace(table, rows=body, marked=range(len(pivot.rows), len(body)))
    elif summary:
        more = [*zip(*summary.values(), strict=True), [Cell("")] * len(summary)]
        body = [[*row, *own] for row, own in zip(table.rows, more, strict=False)]
        table = replace(table, headers=[*table.headers, *summary], rows=body)
    caption = [
        f"{measure} in %.",
        *paper.protocol_of(rows),
        *paper.uncertainty_of(pivot, found.figure),
    ]
    if rows.kind.iloc[0] is Kind.TEST:
        caption.append("Configurations are in the order of their mean validation score.")
    if left_out := sum(len(group.entries) for group in groups) - len(rows):
        caption.append(f"Runs on other splits or earlier data are left out: {left_out:,}.")
    if marks:
        caption.append(
            f"{DIFFERS} Differs from the baseline in paired tests at 5%, with Holm's correction."
        )
    return replace(table, caption=" ".join([*caption, *terms.cautions(rows)]), label="across")


def _pivot(found: Across, upright: bool) -> Pivot:
    axes = ([DATA_SET], found.keys) if upright else (found.keys, [DATA_SET])
    pivot = Pivot(found.rows, *axes, sort=False)
    (pivot.rows if upright else pivot.columns).sort()
    return pivot


def across_blocks(found: Across, table: Table) -> Iterator[Block]:
    yield from (Heading("Across data sets"), table)
    measure, rows = paper.measure_of(found.rows, found.figure), found.rows
    if found.tests:
        caption = (
            f"Mean rank in {measure.lower()} over {len(found.scores)} data sets. A bar joins "
            "configurations that Wilcoxon tests with Holm's correction do not tell apart at 5%."
        )
        figure = plots.critical_difference(found.mean_ranks, found.cliques)
        yield Plot("ranks", caption, figure, terms.leak_warning(rows))
        body = [
            [
                Cell(a),
                Cell(b),
                p_value(p),
                Cell("difference found" if (a, b) in found.differences else "none found"),
            ]
            for (a, b), p in found.tests.items()
        ]
        caption = (
            f"Wilcoxon's signed-rank test over the data sets, at {ALPHA:.0%}. It favours the first."
        )
        yield Table(["First", "Second", "Holm p", "At 5%"], body, caption, 2)
    elif found.keys and len(rows) <= _DRAWN_CELLS:
        pivot = _pivot(found, rows.configuration.nunique() < rows[DATA_SET].nunique())
        yield paper.heat_map(
            "across", pivot, measure, f"{measure}, from each data set's own chance (white) to 100."
        )
