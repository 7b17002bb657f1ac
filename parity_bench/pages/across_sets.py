"""The part of a report that sets its tasks or data sets side by side."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from parity_bench.pages import paper, plots, terms
from parity_bench.pages.page import Block, Heading, Plot
from parity_bench.pages.pivot import Pivot
from parity_bench.pages.table import ABSENT, Cell, Table, listing, percent, verdict
from parity_bench.result.across import TESTED_UP_TO, Across
from parity_bench.result.chance import Standing
from parity_bench.result.comparison import Group
from parity_bench.result.kinds import Kind
from parity_bench.result.long_table import DATA_SET

_DRAWN_CELLS = 600


def across_findings(found: Across) -> Iterator[str]:
    scores = found.scores
    sets = len(scores)
    measure = terms.measure_of(found.rows, found.figure).lower()
    views = found.rows[DATA_SET].nunique()
    sources = found.rows.source.nunique()
    if views > sources:
        yield f"Views of the same rows count as one data set, so {views} count as {sources}."
    if scores.shape[1] < 2 or sets < 2:
        return
    if (scores.nunique(axis=1) == 1).all():
        yield f"The configurations are tied in {measure} on each of the {sets} data sets."
    elif not found.above_chance:
        too_few = (found.rows.standing == Standing.TOO_FEW).any()
        verb = "can be shown to be" if too_few else "is clearly"
        yield (
            f"No configuration {verb} better than chance on any data set, so none is named "
            "the best."
        )
    else:
        yield from _verdict(found, measure)
    if warning := terms.leak_warning(found.rows):
        yield f"Some data sets have a leak, and are marked in the table. {warning}"


def _verdict(found: Across, measure: str) -> Iterator[str]:
    """What the test found comes first: a mean rank can point the other way."""
    ranks = found.mean_ranks
    leaders = found.leaders
    sets = len(found.scores)
    if found.tests:
        ahead = [f"{first} is clearly ahead of {second}" for first, second in found.differences]
        outcome = listing(ahead, 3) or "no configuration is clearly ahead of another"
        yield f"By Wilcoxon's test of {measure} over {sets} data sets, {outcome}."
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
    rows = found.rows
    measure = terms.measure_of(rows, found.figure)
    upright = rows.configuration.nunique() <= rows[DATA_SET].nunique()
    pivot = _pivot(found, upright)
    differing = {entry for group in groups for entry in group.differing}
    marked = set(pivot.runs.place[pivot.runs.entry.isin(differing)])
    table = pivot.table(measure, (), marked)
    extended = Table.with_row if upright else Table.with_column
    names = rows.configuration.unique()
    if rows.task.nunique() == 1:  # a task and its shuffled control have no mean
        table = extended(table, "Mean", list(map(percent, found.scores.mean().reindex(names))))
    if ranks := found.mean_ranks:
        cells = [Cell(f"{ranks[n]:.2f}", ranks[n]) if n in ranks else Cell(ABSENT) for n in names]
        table = extended(table, "Mean rank", cells)
    caption = [f"{measure} in %.", *terms.protocol_of(rows), *pivot.uncertainty(found.figure)]
    if rows.kind.iloc[0] is Kind.TEST:
        caption.append("Configurations are in the order of their mean validation score.")
    if left_out := sum(len(group.entries) for group in groups) - len(rows):
        caption.append(f"Runs on other splits or earlier data are left out: {left_out:,}.")
    if marked:
        caption.append(terms.FROM_BASELINE)
    return replace(table, caption=" ".join([*caption, *terms.cautions(rows)]), label="across")


def _pivot(found: Across, upright: bool) -> Pivot:
    axes = ([DATA_SET], found.keys) if upright else (found.keys, [DATA_SET])
    pivot = Pivot(found.rows, *axes, sort=False)
    (pivot.rows if upright else pivot.columns).sort()
    return pivot


def across_blocks(found: Across, table: Table) -> Iterator[Block]:
    yield Heading("Across data sets")
    yield table
    rows = found.rows
    measure = terms.measure_of(rows, found.figure)
    if found.tests:
        caption = (
            f"Mean rank in {measure.lower()} over {len(found.scores)} data sets. A bar joins "
            "configurations that Wilcoxon tests with Holm's correction do not tell apart at 5%."
        )
        figure = plots.critical_difference(found.mean_ranks, found.cliques)
        yield Plot("ranks", caption, figure, terms.leak_warning(rows))
        body = [
            [*map(Cell, pair), *verdict(p, pair in found.differences)]
            for pair, p in found.tests.items()
        ]
        caption = "Wilcoxon's signed-rank test over the data sets, at 5%. It favours the first."
        yield Table(["First", "Second", "Holm p", "At 5%"], body, caption, 2)
    elif found.keys and len(rows) <= _DRAWN_CELLS:
        pivot = _pivot(found, rows.configuration.nunique() < rows[DATA_SET].nunique())
        caption = f"{measure}, from each data set's own chance (white) to 100."
        yield paper.heat_map("across", pivot, measure, caption)
