"""The tables of runs, for the terminal and for reports."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from parity_bench.report import terms
from parity_bench.report.table import (
    ABSENT,
    DIFFERS,
    UNSEEN,
    Cell,
    Table,
    auc,
    cell,
    count,
    interval,
    one_line,
    percent,
    title,
)
from parity_bench.result.comparison import Entry, Group
from parity_bench.result.confusion import Confusion
from parity_bench.result.evaluation import Result
from parity_bench.result.kinds import Kind
from parity_bench.result.long_table import evaluations_in, long_table, records, shown_values, view
from parity_bench.result.run import Run, varying_in

_Column = tuple[str, dict[Entry, Cell]]
_SHOWN_GROUPS = 50
_WITH_UNCERTAINTY = (Kind.TEST, Kind.SPLIT, Kind.BITS, Kind.SIZE, Kind.IN_SAMPLE)


def run_table(result: Result) -> Table:
    """One run, with a row for each evaluation."""
    rows = []
    for e in result.singles:
        rows.append(_row(one_line(title(e.kind, e.key)), e.confusion, e.kind.exact, e.roc_auc))
        rows += [_row("  unseen rows", e.unseen, e.kind.exact)] if e.unseen else []
        rows += (
            [_row("  whole recordings", e.recordings, False)]
            if e.recordings and e.kind.keeps_rows
            else []
        )
    at = sum(1 + bool(e.unseen) + bool(e.recordings) for e in result.of(Kind.VALIDATION, Kind.TEST))
    rows[at:at] = _split_rows(result)
    headers = ["Scored on", "Rows", "Accuracy %", "95% interval", "Balanced %", "ROC AUC"]
    remarks = terms.of_kinds({e.kind for e in result.evaluations})
    for test in (e.predictions for e in result.of(Kind.TEST)):
        if test and test.group is not None:
            remarks.insert(0, terms.GROUPS.format(len(np.unique(test.group))))
    if len(sizes := [e.confusion.accuracy for e in result.of(Kind.SIZE)]) > 1:
        remarks.append(f"Spread over the training sizes: {100 * np.ptp(sizes):.2f} points.")
    remarks += [UNSEEN] if any(e.unseen for e in result.evaluations) else []
    return Table([*headers, "Baseline %"], rows, "\n".join(remarks))


def _row(name: str, counts: Confusion, exact: bool, area: float | None = None) -> list[Cell]:
    if not counts.rows:
        return [Cell(name), count(0), *[Cell(ABSENT)] * 5]
    span = Cell("exact" if exact else interval(*counts.interval), 0)
    figures = percent(counts.accuracy), span, percent(counts.balanced_accuracy)
    return [Cell(name), count(counts.rows), *figures, auc(area), percent(counts.baseline)]


def _split_rows(result: Result) -> Iterator[list[Cell]]:
    splits, blank = result.of(Kind.SPLIT), Cell(ABSENT)

    def spread(balanced: bool, unseen: bool) -> Cell:
        found = result.splits(balanced, unseen)
        return (
            Cell(f"{100 * found.mean:.2f} ± {100 * found.std:.2f}", found.mean) if found else blank
        )

    def row(name: str, rows: int, unseen: bool, baseline: Cell) -> list[Cell]:
        return [
            Cell(name),
            count(rows),
            spread(False, unseen),
            blank,
            spread(True, unseen),
            blank,
            baseline,
        ]

    if splits:
        first = splits[0].confusion
        yield row(f"{len(splits)} splits", first.rows, False, percent(first.baseline))
    if any(split.unseen for split in splits):
        yield row(
            "  unseen rows", round(first.rows * result.split_figures["unseen_share"]), True, blank
        )


def group_table(entry: Entry) -> Table | None:
    """Each group's accuracy, the worst first, where every group was scored once."""
    result = entry.run.result
    if Kind.TEST in result and not entry.run.is_nested:
        return None
    scored = result.of(Kind.TEST) or result.of(Kind.VALIDATION)
    if not scored or (rows := scored[0].predictions) is None or rows.group is None:
        return None
    found = pd.Series(rows.correct).groupby(rows.group).agg(["size", "mean"]).sort_values("mean")
    names = dict(enumerate(result.group_names))
    body = [
        [Cell(names.get(number, str(number))), count(size), percent(mean)]
        for number, size, mean in found.head(_SHOWN_GROUPS).itertuples()
    ]
    caption = "Accuracy in % on each group while it was left out"
    caption += "." if entry.run.is_nested else f", for {entry.label}."
    if len(found) > _SHOWN_GROUPS:
        caption += f" These are the worst {_SHOWN_GROUPS} of {len(found):,}."
    return Table(["Group", "Rows", "Accuracy"], body, caption, 1)


def runs_table(runs: Sequence[Run]) -> Table:
    """A sweep's runs in their own order, whatever their data."""
    group = Group([Entry(run, run.identity.name, None, None) for run in runs], varying_in(runs))
    table = leaderboard(group, long_table([group]), group.unbalanced)
    return replace(table, caption="\n".join([table.caption, *notes_of(runs)]))


def leaderboard(group: Group, rows: pd.DataFrame, baseline: bool = True) -> Table:
    """`rows` are the group's in the long table. An unbalanced task shows the fairer figures."""
    columns = list(_columns(rows, group))
    if baseline:
        first = rows.sort_values("kind", key=lambda kinds: kinds != Kind.TEST, kind="stable")
        shares = first.groupby("entry", sort=False).baseline.first()
        columns.append(("Baseline", dict(zip(shares.index, map(percent, shares), strict=True))))
    names = {key: shown_values(rows, key) for key in group.keys}
    differing = {pair.first[0] for pair in group.pairs if pair.found} if group.baseline else set()
    body = []
    for entry in group.entries:
        params = entry.run.identity.params
        keys = [names[key].get(params.get(key, ""), ABSENT) for key in group.keys] or [entry.label]
        keys[-1] += (
            " (baseline)" if entry is group.baseline else DIFFERS if entry in differing else ""
        )
        figures = [cells.get(entry, Cell(ABSENT)) for _, cells in columns]
        body.append([*([count(entry.rank)] if group.ranked else []), *map(Cell, keys), *figures])
    front = [*(["Rank"] if group.ranked else []), *(group.keys or ["Run"])]
    return Table([*front, *(name for name, _ in columns)], body, _caption(group, rows), len(front))


def _columns(rows: pd.DataFrame, group: Group) -> Iterator[_Column]:
    for own in evaluations_in(rows):
        kind, name = own.kind.iloc[0], title(own.kind.iloc[0], own.key.iloc[0])
        untested = kind is Kind.VALIDATION and Kind.TEST not in set(rows.kind)
        name = "Splits" if kind is Kind.SPLIT else name
        # A range may be lopsided though the data is not, or have one class and no balanced figure.
        fairer = (
            group.unbalanced or own.unbalanced.any() or (group.ranked and kind is Kind.VALIDATION)
        )
        balanced = fairer and own.balanced_accuracy.notna().all()
        word = "balanced" if balanced else "accuracy" if fairer else ""
        found = records(view(own, "balanced_accuracy" if balanced else "accuracy"))
        yield (
            f"{name}\n{word}".strip(),
            {r.entry: cell(r, kind in _WITH_UNCERTAINTY or untested) for r in found},
        )
        if balanced and kind in (Kind.TEST, Kind.IN_SAMPLE):
            plain = records(view(own, "accuracy"))
            yield f"{name}\naccuracy", {row.entry: cell(row, uncertainty=False) for row in plain}
            yield f"{name}\nROC AUC", dict(zip(own.entry, map(auc, own.roc_auc), strict=True))
        if kind is Kind.TEST and (whole := records(view(own, "recording_accuracy"))):
            yield f"{name}\nwhole recordings", {row.entry: cell(row) for row in whole}


def _caption(group: Group, rows: pd.DataFrame) -> str:
    kinds, chances = set(rows.kind), rows.guess.unique()
    chance = f"{100 * chances[0]:.3g}" if len(chances) == 1 else "100 over the number of classes"
    first = "Accuracy in %, with 95% intervals in brackets."
    first += " Splits: mean ± deviation." if Kind.SPLIT in kinds else ""
    first += " Ranges are exact." if Kind.RANGE in kinds else ""
    lines = [first, *terms.of_kinds(kinds)]
    if group.unbalanced:
        lines.append(
            f"The classes are unbalanced: read balanced accuracy, where chance is {chance}."
        )
    elif chance != "50":
        lines.append(f"Chance is {chance}.")
    if group.baseline:
        lines.append(
            f"{DIFFERS} Differs from the baseline in paired tests at 5%, with Holm's correction."
        )
    return "\n".join([*lines, *terms.cautions(rows)])


def notes_of(runs: Sequence[Run]) -> list[str]:
    """What the runs read, and what else they say. This is for a page, and not for a paper."""
    counts = pd.Series([note for run in runs for note in run.identity.notes]).value_counts(
        sort=False
    )
    return [
        str(note) if n == len(runs) else f"{note} ({n} of {len(runs)} runs)"
        for note, n in counts.items()
    ]
