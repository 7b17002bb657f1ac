"""The tables of runs, for the terminal and for reports."""

from collections.abc import Callable, Sequence

from parity_bench.report.table import (
    ABSENT,
    Cell,
    Table,
    auc,
    count,
    interval,
    one_line,
    percent,
    title,
)
from parity_bench.result.candidate import Candidate, searched_keys
from parity_bench.result.evaluation import Confusion, Evaluation, Result, Spread, is_exact
from parity_bench.result.run import Run, varying_in

Column = tuple[str, Callable[[Result], Cell]]


def run_table(result: Result) -> Table:
    """One run, with a row for each evaluation."""
    rows = [
        [
            Cell(one_line(title(name))),
            count(e.confusion.rows),
            percent(e.confusion.accuracy),
            Cell("exact" if is_exact(name) else interval(*e.confusion.interval), 0),
            percent(e.confusion.balanced_accuracy),
            auc(e.roc_auc),
            percent(e.confusion.baseline),
        ]
        for name, e in result.singles.items()
    ]
    if plain := result.splits():
        split, blank = result["split_0"].confusion, Cell(ABSENT)
        cells = [_spread(plain), blank, _spread(result.splits("balanced_accuracy")), blank]
        name = Cell(f"{len(plain.values)} splits")
        rows.insert(2, [name, count(split.rows), *cells, percent(split.baseline)])
    headers = ["Scored on", "Rows", "Accuracy %", "95% interval", "Balanced %", "ROC AUC"]
    return Table([*headers, "Baseline %"], rows)


def runs_table(
    runs: Sequence[Run], ranks: Sequence[int | None] = (), baseline: bool = False
) -> Table:
    """Several runs, with the settings that vary. An unbalanced task adds the fairer figures."""
    keys = varying_in(runs)
    results = [run.result for run in runs]
    unbalanced = any(result.unbalanced for result in results)
    columns = _columns(results, unbalanced, baseline or unbalanced)
    headers = [*(keys or ["Run"]), *(header for header, _ in columns)]
    rows = [
        [Cell(run.identity.params.get(key, ABSENT)) for key in keys] or [Cell(run.identity.name)]
        for run in runs
    ]
    for row, result in zip(rows, results, strict=True):
        row += [cell(result) for _, cell in columns]
    if any(ranks):
        headers.insert(0, "Rank")
        rows = [[count(rank), *row] for rank, row in zip(ranks, rows, strict=True)]
    return Table(headers, rows, _caption(runs, unbalanced))


def candidates_table(ranking: Sequence[Candidate], shown: int) -> Table:
    """The leaders of a search."""
    keys = searched_keys(ranking)
    rows = [
        [
            *(Cell(c.params.get(key, ABSENT)) for key in keys),
            percent(c.validation.balanced_accuracy),
            percent(c.validation.accuracy),
            auc(c.roc_auc),
            percent(c.validation.baseline),
            count(c.features),
        ]
        for c in ranking[:shown]
    ]
    return Table([*keys, "Balanced %", "Accuracy %", "ROC AUC", "Baseline %", "Features"], rows)


def _columns(results: Sequence[Result], unbalanced: bool, baseline: bool) -> list[Column]:
    names = list(dict.fromkeys(name for result in results for name in result.singles))
    held_out = [name for name in ("val", "test") if name in names]
    columns = [column for name in held_out for column in _single(name, unbalanced)]
    if any(result.splits() for result in results):
        metric = "balanced_accuracy" if unbalanced else "accuracy"
        header = "Splits\nbalanced" if unbalanced else "Splits"
        columns.append((header, lambda result: _spread(result.splits(metric))))
    for name in names:
        if name not in held_out:
            lopsided = any(
                name in result and result[name].confusion.unbalanced for result in results
            )
            columns += _single(name, unbalanced or lopsided)
    if baseline:
        columns.append(("Baseline", lambda result: percent(_main(result).baseline)))
    return columns


def _main(result: Result) -> Confusion:
    return result.evaluations.get("test", next(iter(result.evaluations.values()))).confusion


def _single(name: str, unbalanced: bool) -> list[Column]:
    def column(suffix: str, cell: Callable[[Evaluation], Cell]) -> Column:
        header = f"{title(name)}\n{suffix}".strip()
        return header, lambda result: cell(result[name]) if name in result else Cell(ABSENT)

    def accuracy(evaluation: Evaluation) -> Cell:
        counts = evaluation.confusion
        plain = percent(counts.accuracy)
        if name == "val" or is_exact(name):
            return plain
        return Cell(f"{plain.text} {interval(*counts.interval)}", plain.number)

    def both(evaluation: Evaluation) -> Cell:
        balanced = percent(evaluation.confusion.balanced_accuracy)
        return Cell(f"{balanced.text} ({accuracy(evaluation).text})", balanced.number)

    if not unbalanced:
        return [column("", accuracy)]
    if name not in ("val", "test", "in_sample"):
        return [column("balanced (plain)", both)]
    balanced = column("balanced", lambda e: percent(e.confusion.balanced_accuracy))
    return [balanced, column("ROC AUC", lambda e: auc(e.roc_auc)), column("accuracy", accuracy)]


def _spread(spread: Spread | None) -> Cell:
    if spread is None:
        return Cell(ABSENT)
    return Cell(f"{100 * spread.mean:.2f} ± {100 * spread.std:.2f}", spread.mean)


def _caption(runs: Sequence[Run], unbalanced: bool) -> str:
    parts = ["Accuracy in %, with 95% Wilson intervals in brackets."]
    if any(run.result.splits() for run in runs):
        parts.append("Splits: mean ± deviation.")
    if any(run.result.family("shift") for run in runs):
        parts.append("Ranges are exact.")
    if unbalanced:
        parts.append("\nThe classes are unbalanced: read balanced accuracy, where chance is 50.")
    notes = dict.fromkeys(note for run in runs for note in run.identity.notes)
    for note in notes:
        affected = sum(note in run.identity.notes for run in runs)
        parts.append(
            f"\n{note}" if affected == len(runs) else f"\n{note} ({affected} of {len(runs)} runs)"
        )
    return " ".join(parts).replace(" \n", "\n")
