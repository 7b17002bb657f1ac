"""The tables of runs, for the terminal and for reports."""

from collections.abc import Callable, Iterator, Sequence
from math import nan

import numpy as np

from parity_bench.report.table import (
    ABSENT,
    UNSEEN,
    Cell,
    Table,
    auc,
    count,
    interval,
    one_line,
    percent,
    title,
    with_unseen,
)
from parity_bench.result.candidate import Ranking
from parity_bench.result.confusion import score_of
from parity_bench.result.evaluation import Evaluation, Result, Spread
from parity_bench.result.kinds import Kind
from parity_bench.result.run import Run, varying_in

_Column = tuple[str, Callable[[Result], Cell]]
_WITH_INTERVAL = (Kind.TEST, Kind.BITS, Kind.SIZE, Kind.IN_SAMPLE)


def run_table(result: Result) -> Table:
    """One run, with a row for each evaluation."""
    blank, rows = Cell(ABSENT), []
    for e in result.singles:
        for name, counts in ((one_line(title(e)), e.confusion), ("  unseen rows", e.unseen)):
            if counts and counts.rows:
                span = Cell("exact" if e.kind.exact else interval(*counts.interval), 0)
                figures = percent(counts.accuracy), span, percent(counts.balanced_accuracy)
                area = auc(e.roc_auc if counts is e.confusion else None)
                rows.append(
                    [Cell(name), count(counts.rows), *figures, area, percent(counts.baseline)]
                )
            elif counts:
                rows.append([Cell(name), count(0), *[blank] * 5])
    at = sum(1 + bool(e.unseen) for e in result.of(Kind.VALIDATION, Kind.TEST))
    for unseen in (True, False):
        if plain := result.splits(unseen=unseen):
            first = result.of(Kind.SPLIT)[0].confusion
            cells = [_spread(plain), blank, _spread(result.splits(True, unseen)), blank]
            name = "  unseen rows" if unseen else f"{len(plain.values)} splits"
            ends = (blank, blank) if unseen else (count(first.rows), percent(first.baseline))
            rows.insert(at, [Cell(name), ends[0], *cells, ends[1]])
    headers = ["Scored on", "Rows", "Accuracy %", "95% interval", "Balanced %", "ROC AUC"]
    return Table([*headers, "Baseline %"], rows, "\n".join(_remarks(result)))


def _remarks(result: Result) -> Iterator[str]:
    test = result[Kind.TEST].predictions if Kind.TEST in result else None
    if test is not None and test.group is not None:
        groups = len(np.unique(test.group))
        yield (
            f"The test rows come from {groups:,} groups. The intervals allow for that, and are "
            "widest where groups are few or unlike each other."
        )
    if Kind.WIDE in result:
        yield "Whole width: integers drawn uniformly from all that the encoding can hold."
    if result.of(Kind.SHIFT):
        yield _SHIFTS
    if len(sizes := [e.confusion.accuracy for e in result.of(Kind.SIZE)]) > 1:
        yield f"Spread over the training sizes: {100 * (max(sizes) - min(sizes)):.2f} points."
    if any(evaluation.unseen for evaluation in result.evaluations):
        yield UNSEEN


_SHIFTS = (
    "Time, scale and noise: the test signals delayed by a share of their length, multiplied, or "
    "given noise at a share of their deviation."
)


def runs_table(
    runs: Sequence[Run], ranks: Sequence[int | None] = (), baseline: bool = False
) -> Table:
    """Several runs, with the settings that vary. An unbalanced task shows the fairer figures."""
    keys, results = varying_in(runs), [run.result for run in runs]
    unbalanced = any(result.unbalanced for result in results)
    columns = list(_columns(results, unbalanced, baseline or unbalanced))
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
    return Table(headers, rows, _caption(runs, unbalanced), len(headers) - len(columns))


def candidates_table(ranking: Ranking, shown: int) -> Table:
    """The leaders of a search."""
    rows = [
        [
            *(Cell(c.params.get(key, ABSENT)) for key in ranking.keys),
            with_unseen(percent(c.validation.balanced_accuracy), score_of(c.unseen, True)),
            with_unseen(percent(c.validation.accuracy), score_of(c.unseen, False)),
            auc(c.roc_auc),
            percent(c.validation.baseline),
            count(c.features),
        ]
        for c in ranking.candidates[:shown]
    ]
    headers = [*ranking.keys, "Balanced %", "Accuracy %", "ROC AUC", "Baseline %", "Features"]
    twins = any(candidate.unseen for candidate in ranking.candidates[:shown])
    return Table(headers, rows, f"In parentheses: unseen rows. {UNSEEN}" * twins, len(ranking.keys))


def in_order(results: Sequence[Result]) -> list[Evaluation]:
    """One evaluation of each name, but no split: by kind, and then by key."""
    found = {e.name: e for result in results for e in result.singles}
    kinds = list(Kind)
    return sorted(
        found.values(), key=lambda e: (kinds.index(e.kind), () if e.kind is Kind.SHIFT else e.key)
    )


def _columns(results: Sequence[Result], balanced: bool, baseline: bool) -> Iterator[_Column]:
    singles, word = in_order(results), "balanced" * balanced
    first = [e for e in singles if e.kind.keeps_rows]
    for e in first:
        yield _column(e, word, lambda found: _figure(found, balanced))
        if balanced and e.kind is not Kind.VALIDATION:
            yield _column(e, "accuracy", lambda found: _figure(found, False, span=False))
            yield _column(e, "ROC AUC", lambda found: auc(found.roc_auc))
    if any(result.splits() for result in results):
        yield f"Splits\n{word}".strip(), lambda result: _splits(result, balanced)
    for e in (e for e in singles if e not in first):
        # A range may be lopsided though the data is not, or have one class and no balanced figure.
        own = [result[e.name].confusion for result in results if e.name in result]
        if min(int((counts.sizes > 0).sum()) for counts in own) < 2:
            yield _column(e, "accuracy", lambda found: _figure(found, False))
        elif balanced or any(counts.unbalanced for counts in own):
            yield _column(e, "balanced", lambda found: _figure(found, True))
        else:
            yield _column(e, "", lambda found: _figure(found, False))
    if baseline:
        yield (
            "Baseline",
            lambda r: percent((r.of(Kind.TEST) or r.evaluations)[0].confusion.baseline),
        )


def _column(like: Evaluation, word: str, cell: Callable[[Evaluation], Cell]) -> _Column:
    header, name = f"{title(like)}\n{word}".strip(), like.name
    return header, lambda result: cell(result[name]) if name in result else Cell(ABSENT)


def _figure(evaluation: Evaluation, balanced: bool, span: bool = True) -> Cell:
    counts, unseen = evaluation.confusion, evaluation.unseen
    cell = percent(counts.score(balanced))
    if span and evaluation.kind in _WITH_INTERVAL:
        bounds = counts.balanced_interval if balanced else counts.interval
        cell = Cell(f"{cell.text} {interval(*bounds)}", cell.number)
    return with_unseen(cell, score_of(unseen, balanced))


def _splits(result: Result, balanced: bool) -> Cell:
    if balanced and (plain := result.splits()) and not result.splits(True):
        return Cell(f"{_spread(plain).text} (plain)")  # some split has one class to score
    unseen, twins = result.splits(balanced, True), any(e.unseen for e in result.of(Kind.SPLIT))
    return with_unseen(
        _spread(result.splits(balanced)), unseen.mean if unseen else nan if twins else None
    )


def _spread(spread: Spread | None) -> Cell:
    if spread is None:
        return Cell(ABSENT)
    return Cell(f"{100 * spread.mean:.2f} ± {100 * spread.std:.2f}", spread.mean)


def _caption(runs: Sequence[Run], unbalanced: bool) -> str:
    kinds = {e.kind for run in runs for e in run.result.evaluations}
    parts = ["Accuracy in %, with 95% intervals in brackets."]
    parts += ["Splits: mean ± deviation."] * (Kind.SPLIT in kinds)
    parts += ["Ranges are exact."] * (Kind.RANGE in kinds)
    lines = [" ".join(parts), *[_SHIFTS] * (Kind.SHIFT in kinds)]
    chances = {f"{100 / len(run.result.classes):.3g}" for run in runs}
    chance = chances.pop() if len(chances) == 1 else "100 over the number of classes"
    if unbalanced:
        lines.append(
            f"The classes are unbalanced: read balanced accuracy, where chance is {chance}."
        )
    elif chance != "50":
        lines.append(f"Chance is {chance}.")
    if any(e.unseen for run in runs for e in run.result.evaluations):
        lines.append(f"In parentheses: unseen rows. {UNSEEN}")
    for note in dict.fromkeys(note for run in runs for note in run.identity.notes):
        affected = sum(note in run.identity.notes for run in runs)
        lines.append(note if affected == len(runs) else f"{note} ({affected} of {len(runs)} runs)")
    return "\n".join(lines)
