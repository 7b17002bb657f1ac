"""The files of `parity-bench report`."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from datetime import UTC, datetime

from parity_bench.report import frames, page
from parity_bench.report.compare_plots import group_plots
from parity_bench.report.findings import findings
from parity_bench.report.leaderboard import runs_table
from parity_bench.report.page import Block, Heading
from parity_bench.report.table import ABSENT, Cell, Table, count, interval, p_value
from parity_bench.result.comparison import ALL_PAIRS_UP_TO, Group, Pair, group_runs
from parity_bench.result.evaluation import BALANCED_SHARE, Predictions
from parity_bench.result.run import Run, Selection, varying

_PLOTTED_GROUPS = 8
_RANKING = "Ranked on validation balanced accuracy, never on test."


def report_files(
    experiment: str,
    where: str,
    selection: Selection,
    predictions: Callable[[Run, str], Predictions],
) -> dict[str, bytes]:
    groups = group_runs(selection.runs)
    pairs = [group.pairs(predictions) for group in groups]
    names = _names(groups)
    boards = [_leaderboard(group) for group in groups]
    blocks: list[Block] = [_summary(selection, groups, where)]
    for index, (group, name) in enumerate(zip(groups, names, strict=True)):
        blocks += [Heading(f"Group {index + 1}: {name}" if len(groups) > 1 else name)]
        blocks += [findings(group, pairs[index]), boards[index]]
        blocks.append("Shared settings: " + ", ".join(map("=".join, group.shared.items())) + ".")
        if index < _PLOTTED_GROUPS:
            blocks += group_plots(group, f"group-{index + 1}")
        blocks += _paired_tests(group, pairs[index])
    blocks += [Heading("Provenance"), *_provenance(groups)]
    tables = [
        replace(board, caption=f"{name}. {board.caption}")
        for name, board in zip(names, boards, strict=True)
    ]
    return page.render("report", f"Report: {experiment}", blocks) | {
        "runs.csv": frames.to_csv(frames.runs_frame(groups)),
        "pairs.csv": frames.to_csv(frames.pairs_frame(pairs)),
        "runs.tex": page.render_latex(tables),
    }


def _summary(selection: Selection, groups: Sequence[Group], where: str) -> str:
    parts = [f"Configurations: {len(selection.runs):,}, each from its latest finished run."]
    if where:
        parts.append(f"Filter: {where}.")
    parts.append(selection.omissions)
    if len(groups) > 1:
        parts.append(
            f"They fall into {len(groups)} groups that differ in task, data or splits. Runs of "
            "different groups are never ranked together or paired. To compare two runs, give them "
            "the same task, data and protocol."
        )
    if len(groups) > _PLOTTED_GROUPS:
        parts.append(
            f"The {_PLOTTED_GROUPS} largest groups have plots; --filter gives the others'."
        )
    return " ".join(filter(None, parts))


def _names(groups: Sequence[Group]) -> list[str]:
    """The task, data and protocol of each group, and any other setting of theirs that differs."""
    settings = [
        {k: v for k, v in group.shared.items() if k.startswith(("task", "data", "protocol"))}
        for group in groups
    ]
    extra = {key for key in varying(settings) if key.startswith("protocol.")} - {"protocol.ranges"}
    names = [
        ", ".join(f"{k}={v}" for k, v in own.items() if k in extra or not k.startswith("protocol."))
        for own in settings
    ]
    counts = Counter(names)
    return [
        name if counts[name] == 1 and name else f"{name} ({_version_of_data(group)})".strip()
        for name, group in zip(names, groups, strict=True)
    ]


def _version_of_data(group: Group) -> str:
    """The same settings give other data after a label file or a plug-in was edited."""
    latest = datetime.fromtimestamp(max(run.started for run in group.runs), UTC)
    return f"data {group.runs[0].identity.data_id[:8]}, last run {latest:%Y-%m-%d %H:%M:%S} UTC"


def _leaderboard(group: Group) -> Table:
    table = runs_table(group.runs, [entry.rank for entry in group.entries], baseline=True)
    ranking = _RANKING if group.ranked else "Not ranked."
    return replace(table, caption=f"{ranking} {table.caption}")


def _paired_tests(group: Group, pairs: Sequence[Pair]) -> Iterator[Block]:
    result = group.runs[0].result
    omitted = len(group.entries) > 1 and "test" in result and result["test"].confusion.unbalanced
    if pairs or omitted:
        yield Heading("Paired tests", 3)
    if omitted:
        yield (
            "McNemar's test is left out: it compares plain accuracy, and the smaller class is "
            f"under {BALANCED_SHARE:.0%}."
        )
    if not pairs:
        return
    if len(group.entries) > ALL_PAIRS_UP_TO:
        yield (
            f"Each run is compared with the leader, {group.leader.label}. The splits reuse the "
            "rows that chose it, so the t-tests lean in its favour."
        )
    rows = [
        [
            *map(Cell, (pair.first.label, pair.second.label, pair.test)),
            Cell(f"{100 * pair.difference.value:+.2f}", pair.difference.value),
            Cell(interval(pair.difference.low, pair.difference.high, "+"), pair.difference.low),
            p_value(pair.p_holm),
            Cell("difference found" if pair.found else "none found"),
        ]
        for pair in pairs
    ]
    yield Table(
        ["First", "Second", "Test", "Difference", "95% interval", "Holm p", "At 5%"],
        rows,
        "First less second, in points. The Nadeau-Bengio corrected t-test compares balanced "
        "accuracy over the shared splits, and McNemar's test accuracy on the shared test rows. "
        "The p-values are adjusted within each kind of test; the intervals are not. Where none "
        "is found, the runs may still differ by as much as the interval allows.",
    )


def _provenance(groups: Sequence[Group]) -> Iterator[Block]:
    setups: dict[str, int] = {}
    rows = []
    for number, group in enumerate(groups, start=1):
        for entry in group.entries:
            tags = sorted(entry.run.provenance.items())
            made_with = ", ".join(f"{key.removeprefix('version.')} {value}" for key, value in tags)
            setup = setups.setdefault(made_with or ABSENT, len(setups) + 1)
            command = Cell(entry.run.identity.command, code=True)
            rows.append([count(number), Cell(entry.label), command, count(setup)])
    yield Table(["Group", "Run", "Command that reruns it", "Set-up"], rows)
    yield [f"Set-up {number}: {made_with}." for made_with, number in setups.items()]
