"""The tables of runs, for the terminal and for reports."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from parity_bench.pages import terms
from parity_bench.pages.table import (
    ABSENT,
    DIFFERS,
    UNSEEN,
    Cell,
    Table,
    auc,
    cells,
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
from parity_bench.result.long_table import evaluations_in, long_table, shown_values, view
from parity_bench.result.run import Run, varying_in

_Column = tuple[str, dict[Entry, Cell]]
_SHOWN_GROUPS = 50
_WITH_UNCERTAINTY = (Kind.TEST, Kind.SPLIT, Kind.BITS, Kind.SIZE, Kind.IN_SAMPLE)


def run_table(result: Result) -> Table:
    """One run, with a row for each evaluation."""
    rows = []
    for e in result.singles:
        rows.append(_row(one_line(title(e.kind, e.key)), e.confusion, e.kind.exact, e.roc_auc))
        if e.unseen:
            rows.append(_row("  unseen rows", e.unseen, e.kind.exact))
        if e.recordings and e.kind.keeps_rows:
            rows.append(_row("  whole recordings", e.recordings, False))
    before = result.of(Kind.VALIDATION, Kind.TEST)
    at = len([own for e in before for own in (e.confusion, e.unseen, e.recordings) if own])
    rows[at:at] = _split_rows(result)
    headers = ["Scored on", "Rows", "Accuracy %", "95% interval", "Balanced %", "ROC AUC"]
    remarks = terms.of_kinds({e.kind for e in result.evaluations})
    for test in result.of(Kind.TEST):
        if test.groups is not None:
            remarks.insert(0, terms.GROUPS.format(len(np.unique(test.groups))))
    if len(sizes := [e.confusion.accuracy for e in result.of(Kind.SIZE)]) > 1:
        remarks.append(f"Spread over the training sizes: {100 * np.ptp(sizes):.2f} points.")
    if any(e.unseen for e in result.evaluations):
        remarks.append(UNSEEN)
    return Table([*headers, "Baseline %"], rows, "\n".join(remarks))


def _row(name: str, counts: Confusion, exact: bool, area: float | None = None) -> list[Cell]:
    if not counts.rows:
        return [Cell(name), count(0), *[Cell(ABSENT)] * 5]
    span = Cell("exact" if exact else interval(*counts.interval), 0)
    figures = percent(counts.accuracy), span, percent(counts.balanced_accuracy)
    return [Cell(name), count(counts.rows), *figures, auc(area), percent(counts.baseline)]


def _split_rows(result: Result) -> Iterator[list[Cell]]:
    if not (splits := result.of(Kind.SPLIT)):
        return

    def figures(unseen: bool) -> Iterator[Cell]:
        """The accuracy and the balanced accuracy. Splits have no interval or ROC AUC."""
        for balanced in (False, True):
            own = result.splits(balanced, unseen)
            yield Cell(f"{100 * own.mean:.2f} ± {100 * own.std:.2f}", own.mean) if own else blank
            yield blank

    blank = Cell(ABSENT)
    first = splits[0].confusion
    name = f"{len(splits)} splits"
    yield [Cell(name), count(first.rows), *figures(False), percent(first.baseline)]
    if "unseen_share" in result.split_figures:
        rows = round(first.rows * result.split_figures["unseen_share"])
        yield [Cell("  unseen rows"), count(rows), *figures(True), blank]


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
    group = Group([Entry(run, run.identity.name) for run in runs], varying_in(runs))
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
    differing = group.differing
    body = []
    for entry in group.entries:
        params = entry.run.identity.params
        keys = [names[key].get(params.get(key, ""), ABSENT) for key in group.keys] or [entry.label]
        if entry is group.baseline:
            keys[-1] += " (baseline)"
        elif entry in differing:
            keys[-1] += DIFFERS
        rank = [count(entry.rank)] if group.ranked else []
        figures = [column.get(entry, Cell(ABSENT)) for _, column in columns]
        body.append([*rank, *map(Cell, keys), *figures])
    front = [*(["Rank"] if group.ranked else []), *(group.keys or ["Run"])]
    return Table([*front, *(name for name, _ in columns)], body, _caption(group, rows), len(front))


def _columns(rows: pd.DataFrame, group: Group) -> Iterator[_Column]:
    has_test = (rows.kind == Kind.TEST).any()
    for own in evaluations_in(rows):
        kind = own.kind.iloc[0]
        name = "Splits" if kind is Kind.SPLIT else title(kind, own.key.iloc[0])
        uncertainty = kind in _WITH_UNCERTAINTY or (kind is Kind.VALIDATION and not has_test)
        gives_rank = group.ranked and kind is Kind.VALIDATION
        # A range may be lopsided though the data is not, or have one class and no balanced figure.
        if not (gives_rank or group.unbalanced or own.unbalanced.any()):
            yield name, _column(own, "accuracy", uncertainty)
        elif own.balanced_accuracy.isna().any():
            yield f"{name}\naccuracy", _column(own, "accuracy", uncertainty)
        else:
            yield f"{name}\nbalanced", _column(own, "balanced_accuracy", uncertainty)
            if kind in (Kind.TEST, Kind.IN_SAMPLE):
                yield f"{name}\naccuracy", _column(own, "accuracy", uncertainty=False)
                yield f"{name}\nROC AUC", dict(zip(own.entry, map(auc, own.roc_auc), strict=True))
        if kind is Kind.TEST and own.recording_accuracy.notna().any():
            yield f"{name}\nwhole recordings", _column(own, "recording_accuracy", uncertainty=True)


def _column(rows: pd.DataFrame, figure: str, uncertainty: bool) -> dict[Entry, Cell]:
    found = view(rows, figure)
    return dict(zip(found.entry, cells(found, uncertainty), strict=True))


def _caption(group: Group, rows: pd.DataFrame) -> str:
    kinds = set(rows.kind)
    chance = "100 over the number of classes"
    if rows.guess.nunique() == 1:
        chance = f"{100 * rows.guess.iloc[0]:.3g}"
    first = "Accuracy in %, with 95% intervals in brackets."
    if Kind.SPLIT in kinds:
        first += " Splits: mean ± deviation."
    if Kind.RANGE in kinds:
        first += " Ranges are exact."
    lines = [first, *terms.of_kinds(kinds)]
    if group.unbalanced:
        lines += [f"The classes are unbalanced: read balanced accuracy, where chance is {chance}."]
    elif chance != "50":
        lines += [f"Chance is {chance}."]
    if group.baseline:
        lines += [terms.FROM_BASELINE]
    return "\n".join([*lines, *terms.cautions(rows)])


def notes_of(runs: Sequence[Run]) -> list[str]:
    """What the runs read, and what else they say. This is for a page, and not for a paper."""
    counts = Counter(note for run in runs for note in run.identity.notes)
    total = len(runs)
    return [note if n == total else f"{note} ({n} of {total} runs)" for note, n in counts.items()]
