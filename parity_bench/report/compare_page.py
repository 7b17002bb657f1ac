"""The files of `parity-bench report`."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace

import pandas as pd

from parity_bench.report import compare_plots, effects, frames, page, paper, terms
from parity_bench.report.across_sets import across_blocks, across_findings, across_table
from parity_bench.report.findings import findings, last_run, on_test
from parity_bench.report.leaderboard import group_table, leaderboard, notes_of
from parity_bench.report.page import Block, Contents, Heading
from parity_bench.report.searches import Search, groups_of
from parity_bench.report.table import ABSENT, Cell, Table, count, interval, listing, verdict
from parity_bench.result import paired
from parity_bench.result.across import across
from parity_bench.result.chance import Standing
from parity_bench.result.comparison import ALL_PAIRS_UP_TO, Entry, Group
from parity_bench.result.long_table import DATA_SET, long_table, settings_of
from parity_bench.result.run import Selection, varying

_PLOTTED_GROUPS = 8
_PLOTTED_SEARCHES = 4
_HEADLINES = 3  # more groups or searches than this are summed up
_RANKING = "Ranked on validation balanced accuracy, never on test."
_SUMMARIES = (
    ({Standing.ABOVE}, "The leader clearly beats chance", "each"),
    ({Standing.NOT_ABOVE, Standing.BELOW}, "No run is clearly better than chance", "any"),
    ({Standing.TOO_FEW}, "There are too few rows or groups to test against chance", "each"),
)
_TESTS = {
    paired.CORRECTED_T: "Over the splits: the Nadeau-Bengio corrected t-test.",
    paired.MCNEMAR: "On the test rows: McNemar's exact test.",
    paired.SCORE: "On the test rows: a score test that allows for small classes and groups.",
    paired.BY_GROUP: "Over the groups: a score test on the pooled folds, with groups as its units.",
}


def report_files(
    title: str, limits: str, selection: Selection, request: paper.Request
) -> dict[str, bytes]:
    """`limits` says how the runs were filtered."""
    groups, searches = groups_of(selection)
    table = long_table(groups)
    rows = [own for _, own in table.groupby("group")]
    names = _names(groups, rows)
    sections, files = paper.asked_table(table, groups, request) if request.asked else ([], {})
    opening = list(_of_searches(searches))
    for number, search in enumerate(searches, start=1):
        sections += search.blocks(f"search-{number}", number <= _PLOTTED_SEARCHES)
    if sets := across(table):
        compared = across_table(sets, groups)
        opening += across_findings(sets)
        sections += across_blocks(sets, compared)
        files["across.tex"] = page.render_latex([compared])
    found, boards, classes = [], [], []
    for number, (group, own, name) in enumerate(zip(groups, rows, names, strict=True), start=1):
        board = leaderboard(group, own)
        caption = f"{_RANKING if group.ranked else 'Not ranked.'} {board.caption}"
        boards.append(replace(board, caption=f"{name}. {caption}", label=f"runs-{number}"))
        said, plots = _analysis(group, own, f"group-{number}", number <= _PLOTTED_GROUPS)
        found.append(said)
        if len(groups) > 1:
            sections += [Heading(f"Group {number}: {name}"), said]
        else:
            sections += [Heading(name)]
        shared = "Shared settings: " + ", ".join(map("=".join, group.shared.items())) + "."
        sections += [replace(board, caption=caption), " ".join([*notes_of(group.runs), shared])]
        if by_class := paper.class_table(group, own):
            classes.append(by_class)
            sections += [Heading("Each class", 3), by_class[0]]
        if by_group := group_table(group.leader):
            sections += [Heading("Each group", 3), by_group]
        sections += [*plots, *_paired_tests(group)]
    opening += _of_groups(groups, names, found, searches)
    summary = _summary(selection, groups, limits)
    blocks = [Heading("Findings"), opening, summary, Contents(), *sections]
    blocks += [Heading("Terms"), terms.GLOSSARY, Heading("Provenance"), *_provenance(groups)]
    if classes:
        files["classes.csv"] = frames.to_csv(pd.concat([frame for _, frame in classes]))
        files["classes.tex"] = page.render_latex([own for own, _ in classes])
    files["runs.csv"] = frames.to_csv(frames.ranked_frame(groups))
    files["pairs.csv"] = frames.to_csv(frames.pairs_frame(groups))
    files["runs.tex"] = page.render_latex(boards)
    return page.render("report", title, blocks) | files


def _analysis(
    group: Group, rows: pd.DataFrame, prefix: str, plotted: bool
) -> tuple[list[str], list[Block]]:
    """A group's findings and its plots."""
    said = findings(group, rows)
    scores = compare_plots.chosen_by(rows)
    plots: list[Block] = []
    if not scores.empty and group.leader.standing in (Standing.ABOVE, None):
        found = effects.effects_in(scores, group.keys)
        measure = terms.measure_of(scores, "balanced_accuracy")
        clear = any(pair.found for pair in group.pairs)
        said += effects.settings_that_matter(found, measure.lower(), clear)
        if plotted:
            plots += effects.effects_plot(found, measure, prefix)
    if plotted:
        plots += compare_plots.heat_maps(group, rows, prefix)
        plots += compare_plots.group_plots(group, rows, prefix)
    return said, plots


def _of_searches(searches: Sequence[Search]) -> Iterator[str]:
    """A few searches open the page. Many are summed up with their data sets."""
    if len(searches) > _HEADLINES:
        return
    for search in searches:
        run = search.winner
        leak = terms.leak_warning(long_table([Group([Entry(run)], [])]))
        first, *others = search.findings
        yield " ".join(filter(None, [first, on_test(run, run.result.unbalanced), leak]))
        if len(searches) == 1:
            yield from others


def _of_groups(
    groups: Sequence[Group],
    names: Sequence[str],
    found: Sequence[list[str]],
    searches: Sequence[Search],
) -> Iterator[str]:
    """One group's findings, a few groups' headlines, or a summary of many."""
    if len(groups) > _HEADLINES:
        yield from _of_many_groups(groups, names)
        return
    winners = {search.winner.run_id for search in searches}
    for group, name, said in zip(groups, names, found, strict=True):
        told = len(group.entries) == 1 and group.leader.run.run_id in winners
        if len(groups) == 1:
            yield from said[1:] if told else said
        elif not told:
            yield f"{name}: {said[0]}"


def _of_many_groups(groups: Sequence[Group], names: Sequence[str]) -> Iterator[str]:
    for standings, words, every in _SUMMARIES:
        own = [n for n, g in zip(names, groups, strict=True) if g.leader.standing in standings]
        if len(own) == len(groups):
            yield f"{words} in {every} of the {len(groups)} groups of runs."
        elif own:
            which = "" if Standing.ABOVE in standings else f": {listing(own, 4)}"
            yield f"{words} in {len(own)} of the {len(groups)} groups of runs{which}."
    if own := [n for n, g in zip(names, groups, strict=True) if g.leader.run.result.leaks]:
        yield f"Test rows leak from training in {listing(own, 4)}."
    yield "Each group's own findings stand in its section."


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


def _names(groups: Sequence[Group], rows: Sequence[pd.DataFrame]) -> list[str]:
    """Each group's data set, and whatever else tells it from the others."""
    settings = [settings_of(group.shared, "protocol") for group in groups]
    extra = [key for key in varying(settings) if key != "protocol.ranges"]
    names = []
    for group, table, own in zip(groups, rows, settings, strict=True):
        name = ", ".join([table[DATA_SET].iloc[0], *(f"{k}={own[k]}" for k in extra if k in own)])
        names.append(f"{name}, nested search" if group.latest.is_nested else name)
    counts = Counter(names)
    for at, run in enumerate(group.latest for group in groups):
        if counts[names[at]] > 1:  # the same settings give other data after a file was edited
            names[at] += f" (data {run.identity.data_id[:8]}, {last_run(run.started)})"
    return names


def _paired_tests(group: Group) -> Iterator[Block]:
    if not group.pairs:
        return
    yield Heading("Paired tests", 3)
    if group.baseline:
        yield f"Each run is compared with the baseline, {group.baseline.label}."
    elif len(group.entries) > ALL_PAIRS_UP_TO:
        yield f"Each run is compared with the leader, {group.leader.label}."
    tests = [difference.test for difference in group.pairs[0].differences]
    headers = [paired.PLACES[test].capitalize() for test in tests]
    rows = []
    for pair in group.pairs:
        row = [Cell(pair.first[0].label), Cell(pair.second[0].label)]
        for gap in pair.differences:
            row += [Cell(f"{100 * gap.value:+.2f} {interval(gap.low, gap.high, '+')}", gap.value)]
        rows.append([*row, *verdict(pair.p_holm, pair.found)])
    caption = [
        "First less second, in points of balanced accuracy, with 95% intervals.",
        *(_TESTS[test] for test in tests),
        "The p-value allows for the other pairs; the intervals do not.",
        "A difference is found only if every test agrees, and the better run beats chance.",
    ]
    if group.leader.run.result.leaks:
        caption.append("Test rows that leak from training are left out.")
    yield Table(["First", "Second", *headers, "Holm p", "At 5%"], rows, " ".join(caption), 2)


def _provenance(groups: Sequence[Group]) -> Iterator[Block]:
    setups: dict[str, int] = {}
    rows = []
    for number, group in enumerate(groups, start=1):
        for entry in group.entries:
            run = entry.run
            tags = sorted(run.provenance.items())
            made_with = ", ".join(f"{key.removeprefix('version.')} {value}" for key, value in tags)
            setup = setups.setdefault(made_with or ABSENT, len(setups) + 1)
            texts = run.run_id[:8], run.launch[:8], run.identity.command
            codes = [Cell(text, code=True) for text in texts]
            rows.append([count(number), Cell(entry.label), *codes, count(setup)])
    yield Table(["Group", "Run", "Run id", "Sweep", "Command", "Set-up"], rows)
    yield [f"Set-up {number}: {made_with}." for made_with, number in setups.items()]
