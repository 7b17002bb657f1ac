"""Tables that a paper can take: the one that `--rows` and `--columns` ask for, and the classes'."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from parity_bench.errors import InputError, check_choice
from parity_bench.pages import frames, grids, page, terms
from parity_bench.pages.page import Block, Heading, Plot
from parity_bench.pages.pivot import Pivot, Place, key_names
from parity_bench.pages.table import DIFFERS, Cell, Table, count, listing, one_line, percent, title
from parity_bench.result import paired
from parity_bench.result.chance import Standing
from parity_bench.result.comparison import Entry, Group, against, around
from parity_bench.result.kinds import Kind
from parity_bench.result.long_table import DATA_SET, metrics_in, settings_in, view
from parity_bench.result.run import Run, is_about_data, varying_in

# A paper may include these, so a report that asks for no table leaves them.
TABLE_FILES = ("table.csv", "table.md", "table.tex", "figures/table.png", "figures/table.pdf")
_USUAL = {
    "test_accuracy": "test_balanced_accuracy",
    "splits_mean": "splits_balanced_mean",
    "val_accuracy": "val_balanced_accuracy",
    "in_sample_accuracy": "in_sample_balanced_accuracy",
}
_ACCURACIES = ("accuracy", "balanced_accuracy")
_SCORES = (*_ACCURACIES, "roc_auc", "f1", "unseen_accuracy", "unseen_balanced_accuracy")


@dataclass(frozen=True)
class Request:
    """Of several runs in a cell, `combine` takes the "mean", or the best on "validation"."""

    rows: Sequence[str] = ()
    columns: Sequence[str] = ()
    metric: str | None = None
    combine: str = "mean"

    @property
    def asked(self) -> bool:
        return bool(self.rows or self.columns or self.metric)


def asked_table(
    table: pd.DataFrame, groups: Sequence[Group], request: Request
) -> tuple[list[Block], dict[str, bytes]]:
    """The blocks for the report's page, and table.csv, table.md and table.tex."""
    metric, evaluation, figure = _metric(table, request.metric)
    having = view(table[table.evaluation == evaluation], figure)
    rows = having[having.current]
    pivot = Pivot(rows, *_axes(rows, request))
    how = list(_how(pivot, request.combine))
    if request.combine == "validation":
        pivot = Pivot(_best_on_validation(pivot.runs), pivot.down, pivot.along)
    measure = terms.measure_of(rows, figure)
    bold, differing, legend = _marks(pivot, groups) if figure in _SCORES else ([], [], [])
    keys = listing(key_names(pivot.down + pivot.along))
    sets = listing(list(rows[DATA_SET].unique()), 3)
    opening = [f"{measure} in % on {sets}, by {keys}.", *terms.protocol_of(pivot.runs), *how]
    if len(rows) < len(having):
        opening.append("Runs on earlier versions of the data are left out.")
    cautions = list(terms.cautions(pivot.runs))
    caption = " ".join([*opening, *pivot.uncertainty(figure), *legend, *cautions])
    shown = replace(pivot.table(measure, bold, differing), caption=caption, label="results")
    names = [" ".join(column) or metric for column in pivot.columns]
    labels = pd.DataFrame(pivot.rows, columns=pivot.down)
    numbers = pd.DataFrame(pivot.wide("value"), columns=names)
    files = {
        "table.csv": frames.to_csv(pd.concat([labels, numbers], axis=1)),
        "table.md": page.render_markdown([shown]),
        "table.tex": page.render_latex([shown]),
    }
    plot = heat_map("table", pivot, measure, " ".join([*opening, *cautions]))
    return [Heading(f"{measure} by {keys}"), shown, plot], files


def heat_map(name: str, pivot: Pivot, measure: str, caption: str) -> Plot:
    grid = pivot.grid()
    chance = pivot.cells.chance.min()
    limits = (0, np.nanmax(grid.values) or 1) if np.isnan(chance) else (chance, 1)
    if grid.shades is not None:
        measure = "Way from each cell's own chance to a perfect score"
        limits = (0, 1)
    axis_names = ", ".join(pivot.down), ", ".join(pivot.along)
    figure = grids.heat_maps({"": grid}, axis_names, measure, limits)
    return Plot(name, caption, figure, terms.leak_warning(pivot.runs))


def _metric(table: pd.DataFrame, asked: str | None) -> tuple[str, str, str]:
    """Its stored name, its evaluation and its figure."""
    known = metrics_in(table)
    if asked is None:
        asked = next((name for name in _USUAL if name in known), next(iter(known)))
        if _USUAL.get(asked) in known and any(entry.run.result.unbalanced for entry in table.entry):
            asked = _USUAL[asked]
    elif asked not in known:
        check_choice("metric", asked, [n for n, (_, f) in known.items() if f in _ACCURACIES][:16])
    return asked, *known[asked]


def _axes(rows: pd.DataFrame, request: Request) -> tuple[list[str], list[str]]:
    """The data set joins the rows, unless the keys tell the data sets apart."""
    along = list(request.columns)
    down = list(request.rows or [key for key in varying_in(_runs(rows)) if key not in along])
    for key in (*down, *along):
        if check_choice("key", key, settings_in(rows)) in down and key in along:
            raise InputError(f"{key} cannot be both in --rows and in --columns. Choose one.")
    told = [key for key in (*down, *along) if is_about_data(key)]
    parts = [own for _, own in rows.groupby(told, dropna=False)] if told else [rows]
    if not down or any(own[DATA_SET].nunique() > 1 for own in parts):
        down.insert(0, DATA_SET)
    return down, along


def _runs(rows: pd.DataFrame) -> list[Run]:
    return [entry.run for entry in rows.entry]


def _how(pivot: Pivot, combine: str) -> Iterator[str]:
    """What the runs of a cell differ in, and what the cells differ in though no key shows it."""
    cells = [_runs(own) for _, own in pivot.runs.groupby("place", sort=False)]
    within = list(dict.fromkeys(key for runs in cells for key in varying_in(runs)))
    fewest = min(map(len, cells))
    most = max(map(len, cells))
    if most > 1:
        how = "the best on validation" if combine == "validation" else "the mean"
        number = f"{fewest} to {most}" if fewest < most else most
        yield f"Each cell is {how} of {number} runs, which differ in {listing(within)}."
    shown = {*pivot.down, *pivot.along, *within}
    if "family" in shown:
        shown.add("wavelet")
    hidden = [k for k in varying_in(_runs(pivot.runs)) if k not in shown and not is_about_data(k)]
    if hidden:
        yield f"The cells also differ in {listing(hidden)}."


def _best_on_validation(rows: pd.DataFrame) -> pd.DataFrame:
    """Each cell's best run in each group: one's validation rows may be another's test rows."""
    if any(entry.rank is None for entry in rows.entry):
        raise InputError("Some runs have no validation rows. Use --combine mean, or --filter.")
    return rows.drop_duplicates(["place", "group"])  # the long table is in the order of rank


def _marks(pivot: Pivot, groups: Sequence[Group]) -> tuple[list[Place], list[Place], list[str]]:
    """Each data set's best cells, those that differ from it or the baseline, and a legend."""
    bold: list[Place] = []
    differing: list[Place] = []
    values = pivot.cells.value.round(12)
    for _, rows in pivot.runs.groupby(DATA_SET):
        own = values[values.index.isin(rows.place)]
        bold += list(own.index[own == own.max()])
        if rows.kind.iloc[0] in (Kind.VALIDATION, Kind.TEST, Kind.SPLIT):
            differing += _differing(rows, own.index[int(own.argmax())], groups)
    whose = " of each data set" if pivot.runs[DATA_SET].nunique() > 1 else ""
    legend = [f"The highest figure{whose} is bold."]
    named = list(dict.fromkeys(group.baseline.label for group in groups if group.baseline))
    reference = f"the baseline ({listing(named, 2)})" if named else "it"
    test = "in balanced accuracy, by paired tests at 5% with Holm's correction"
    standings = set(pivot.runs.standing.dropna())
    if differing:
        legend.append(f"{DIFFERS} Differs from {reference} {test}.")
    elif Standing.TOO_FEW in standings and Standing.ABOVE not in standings:
        legend.append("There are too few rows or groups to test the cells against chance.")
    elif standings and Standing.ABOVE not in standings:
        legend.append("No cell is clearly better than chance, so none is a winner.")
    elif any(groups[number - 1].pairs for number in pivot.runs.group.unique()) and len(values) > 1:
        legend.append(f"No cell is marked as differing from {reference} {test}.")
    return bold, differing, legend


def _differing(rows: pd.DataFrame, best: Place, groups: Sequence[Group]) -> Iterator[Place]:
    """Cells can be tested only if all their runs have the same splits."""
    rows = rows[rows.groupby("place").group.transform("nunique") == 1]
    for _, own in rows.groupby("group"):
        sides: dict[Any, list[Entry]] = {
            place: list(cell.entry) for place, cell in own.groupby("place", sort=False)
        }
        if baseline := groups[own.group.iloc[0] - 1].baseline:
            reference = [baseline]
            pairs = against(baseline, list(sides.values()))
        elif best in sides and not any(group.baseline for group in groups):
            reference = sides[best]  # the rows of every test have picked it
            pairs = around(reference, list(sides.values()), picked_by=paired.PLACES)
        else:
            continue
        found = [(pair.first, pair.second) for pair in pairs if pair.found]
        for place, side in sides.items():
            if (side, reference) in found or (reference, side) in found:
                yield place


def class_table(group: Group, rows: pd.DataFrame) -> tuple[Table, pd.DataFrame] | None:
    """Precision, recall and F1 of the group's leader, and the same as bare numbers."""
    leader = group.leader
    found = leader.run.result.of(Kind.TEST) or leader.run.result.of(Kind.VALIDATION, Kind.IN_SAMPLE)
    if not found:
        return None
    scored = found[0]
    own = rows[(rows.entry == leader) & (rows.evaluation == scored.name)]
    number = own.group.iloc[0]
    name = own[DATA_SET].iloc[0]
    frame = pd.DataFrame(scored.confusion.by_class)
    means = frame.dropna(subset="f1").fillna(0).mean()
    frame.insert(0, "class", list(group.latest.result.classes.names))
    frame.insert(1, "rows", scored.confusion.sizes)
    body = [[Cell(label), count(n), *map(percent, rest)] for label, n, *rest in frame.to_numpy()]
    which = f", for {leader.label}, the first on validation" if group.ranked and group.keys else ""
    what = f"{one_line(title(scored.kind))} precision, recall and F1 of each class"
    cautions = [text for text in terms.cautions(own) if text != terms.PARENTHESES]
    caption = " ".join([f"{what} in % on {name}{which}.", *terms.protocol_of(own), *cautions])
    headers = ["Class", "Rows", "Precision", "Recall", "F1"]
    table = Table(headers, body, caption, label=f"classes-{number}")
    table = table.with_row("Mean", [Cell(""), *map(percent, means)])
    run_id = leader.run.run_id
    return table, frame.assign(group=number, data_set=name, run_id=run_id, evaluation=scored.name)
