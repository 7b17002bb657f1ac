"""The files of `parity-bench report`."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import UTC, datetime

from parity_bench.report import frames, page
from parity_bench.report.across_sets import across_blocks, across_findings, across_table
from parity_bench.report.compare_plots import group_plots, landscape
from parity_bench.report.findings import findings
from parity_bench.report.leaderboard import runs_table
from parity_bench.report.page import Block, Contents, Heading
from parity_bench.report.pivot import Request, pivot_files
from parity_bench.report.search_section import StoredSearch
from parity_bench.report.table import ABSENT, Cell, Table, count, interval, p_value
from parity_bench.result import paired
from parity_bench.result.across import across
from parity_bench.result.comparison import ALL_PAIRS_UP_TO, Group, group_runs
from parity_bench.result.run import Selection, varying

_PLOTTED_GROUPS, _PLOTTED_SEARCHES, _HEADLINES = 8, 4, 12
_RANKING = "Ranked on validation balanced accuracy, never on test."
_TESTS = {
    paired.CORRECTED_T: "Over the splits: the Nadeau-Bengio corrected t-test.",
    paired.MCNEMAR: "On the test rows: McNemar's exact test.",
    paired.SCORE: "On the test rows: a score test that allows for small classes and groups.",
}


def report_files(
    title: str,
    limits: str,
    selection: Selection,
    searches: Sequence[StoredSearch],
    request: Request,
) -> dict[str, bytes]:
    """`limits` says how the runs were filtered."""
    groups = group_runs(selection.runs)
    names, sets = _names(groups), across(groups)
    boards = [_leaderboard(group) for group in groups]
    asked, files = pivot_files(selection.runs, request) if request.asked else ([], {})
    opening, sections = across_findings(sets) if sets else [], []
    for index, (group, name, board) in enumerate(zip(groups, names, boards, strict=True)):
        scores, prefix = landscape(group), f"group-{index + 1}"
        found = findings(group) + (
            scores.findings(any(pair.found for pair in group.pairs)) if scores else []
        )
        heading = Heading(f"Group {index + 1}: {name}" if len(groups) > 1 else name)
        opening += found if len(groups) == 1 else [f"{name}: {found[0]}"][: index < _HEADLINES]
        section: list[Block] = [heading, found, board] if len(groups) > 1 else [heading, board]
        section.append("Shared settings: " + ", ".join(map("=".join, group.shared.items())) + ".")
        if index < _PLOTTED_GROUPS:
            section += [*(scores.plots(prefix) if scores else ()), *group_plots(group, prefix)]
        sections += [*section, *_paired_tests(group)]
    for index, search in enumerate(searches):
        opening += search.findings[:2] if index < _PLOTTED_SEARCHES else []
        sections += search.blocks(f"search-{index + 1}", index < _PLOTTED_SEARCHES)
    blocks: list[Block] = [
        Heading("Findings"),
        opening,
        _summary(selection, groups, limits),
        Contents(),
    ]
    blocks += [*asked, *(across_blocks(sets) if sets else ()), *sections]
    blocks += [Heading("Provenance"), *_provenance(groups)]
    tables = [replace(b, caption=f"{n}. {b.caption}") for n, b in zip(names, boards, strict=True)]
    if sets:
        files["across.tex"] = page.render_latex([across_table(sets)])
    return (
        page.render("report", title, blocks)
        | files
        | {
            "runs.csv": frames.to_csv(frames.ranked_frame(groups)),
            "pairs.csv": frames.to_csv(frames.pairs_frame(groups)),
            "runs.tex": page.render_latex(tables),
        }
    )


def _summary(selection: Selection, groups: Sequence[Group], limits: str) -> str:
    parts = [f"Configurations: {len(selection.runs):,}, each from its latest finished run."]
    parts += [limits, selection.omissions]
    if len(groups) > 1:
        parts.append(
            f"They fall into {len(groups)} groups that differ in task, data or splits. Runs of "
            "different groups are never ranked together or paired."
        )
    if len(groups) > _PLOTTED_GROUPS:
        parts.append(
            f"The {_PLOTTED_GROUPS} largest groups have plots; --filter gives the others'."
        )
    return " ".join(filter(None, parts))


def _names(groups: Sequence[Group]) -> list[str]:
    """The task and data of each group, and whatever else tells it from the others."""
    settings = [
        {k: v for k, v in group.shared.items() if k.startswith("protocol")} for group in groups
    ]
    extra = [key for key in varying(settings) if key != "protocol.ranges"]
    names = [
        ", ".join([group.runs[0].identity.data_name, *(f"{k}={own[k]}" for k in extra if k in own)])
        for group, own in zip(groups, settings, strict=True)
    ]
    counts = Counter(names)
    return [
        name if counts[name] == 1 else f"{name} ({_version_of_data(group)})"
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


def _paired_tests(group: Group) -> Iterator[Block]:
    if not group.pairs:
        return
    yield Heading("Paired tests", 3)
    if len(group.entries) > ALL_PAIRS_UP_TO:
        yield f"Each run is compared with the leader, {group.leader.label}."
    tests = [difference.test for difference in group.pairs[0].differences]
    headers = [
        "Over the splits" if test == paired.CORRECTED_T else "On the test rows" for test in tests
    ]
    rows = [
        [
            Cell(pair.first.label),
            Cell(pair.second.label),
            *(
                Cell(f"{100 * d.value:+.2f} {interval(d.low, d.high, '+')}", d.value)
                for d in pair.differences
            ),
            p_value(pair.p_holm),
            Cell("difference found" if pair.found else "none found"),
        ]
        for pair in group.pairs
    ]
    caption = [
        "First less second, in points of balanced accuracy, with 95% intervals.",
        "Rows with a twin in training are left out." * group.has_twins,
        *(
            _TESTS[test]
            for test in sorted(
                {d.test for pair in group.pairs for d in pair.differences}, key=list(_TESTS).index
            )
        ),
        "A verdict needs both tests to agree." * (len(tests) > 1),
        "The p-value allows for the other pairs; the intervals do not.",
    ]
    yield Table(
        ["First", "Second", *headers, "Holm p", "At 5%"], rows, " ".join(filter(None, caption)), 2
    )


def _provenance(groups: Sequence[Group]) -> Iterator[Block]:
    setups: dict[str, int] = {}
    rows = []
    for number, group in enumerate(groups, start=1):
        for entry in group.entries:
            tags = sorted(entry.run.provenance.items())
            made_with = ", ".join(f"{key.removeprefix('version.')} {value}" for key, value in tags)
            setup = setups.setdefault(made_with or ABSENT, len(setups) + 1)
            run = entry.run
            codes = (
                Cell(text, code=True)
                for text in (run.run_id[:8], run.launch[:8], run.identity.command)
            )
            rows.append([count(number), Cell(entry.label), *codes, count(setup)])
    yield Table(["Group", "Run", "Run id", "Sweep", "Command", "Set-up"], rows)
    yield [f"Set-up {number}: {made_with}." for made_with, number in setups.items()]
