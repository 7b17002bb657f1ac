"""The files of `parity-bench report`."""

import itertools
from collections import Counter
from collections.abc import Iterator, Sequence

import pandas as pd

from parity_bench.pages import frames, page, paper, preload, terms  # noqa: F401
from parity_bench.pages.across_sets import across_blocks, across_findings, across_table
from parity_bench.pages.findings import last_run, on_test
from parity_bench.pages.group_section import GroupSection
from parity_bench.pages.page import Block, Contents, Heading
from parity_bench.pages.searches import Search, groups_of
from parity_bench.pages.table import ABSENT, Cell, Table, count, listing
from parity_bench.result.across import across
from parity_bench.result.chance import Standing
from parity_bench.result.comparison import Entry, Group
from parity_bench.result.long_table import DATA_SET, long_table, settings_of
from parity_bench.result.run import Selection, varying

_PLOTTED_GROUPS = 8
_PLOTTED_SEARCHES = 4
_HEADLINES = 3  # more groups or searches than this are summed up
_SUMMARIES = (
    ({Standing.ABOVE}, "The leader clearly beats chance", "each"),
    ({Standing.NOT_ABOVE, Standing.BELOW}, "No run is clearly better than chance", "any"),
    ({Standing.TOO_FEW}, "There are too few rows or groups to test against chance", "each"),
)


def report_files(
    title: str, limits: str, selection: Selection, request: paper.Request
) -> tuple[list[str], dict[str, bytes]]:
    """The findings, and the files by name. `limits` says how the runs were filtered."""
    groups, searches = groups_of(selection)
    table = long_table(groups)
    rows = [own for _, own in table.groupby("group")]
    parts = list(map(GroupSection, itertools.count(1), groups, rows, _names(groups, rows)))
    sections, files = paper.asked_table(table, groups, request) if request.asked else ([], {})
    opening = list(_of_searches(searches))
    for number, search in enumerate(searches, start=1):
        sections += search.blocks(f"search-{number}", number <= _PLOTTED_SEARCHES)
    if sets := across(table):
        compared = across_table(sets, groups)
        opening += across_findings(sets)
        sections += across_blocks(sets, compared)
        files["across.tex"] = page.render_latex([compared])
    plots = {part: list(part.plots()) for part in parts[:_PLOTTED_GROUPS]}
    with page.saving(itertools.chain(sections, *plots.values())) as figures:
        opening += _of_groups(parts, searches)
        summary = _summary(selection, groups, limits)
        blocks: list[Block] = [Heading("Findings"), opening, summary, Contents(), *sections]
        for part in parts:
            blocks += part.blocks(plots.get(part, []), alone=len(parts) == 1)
        blocks += [Heading("Terms"), terms.GLOSSARY, Heading("Provenance"), *_provenance(groups)]
        if classes := [part.classes for part in parts if part.classes]:
            files["classes.csv"] = frames.to_csv(pd.concat([frame for _, frame in classes]))
            files["classes.tex"] = page.render_latex([own for own, _ in classes])
        files["runs.csv"] = frames.to_csv(frames.ranked_frame(groups))
        files["pairs.csv"] = frames.to_csv(frames.pairs_frame(groups))
        files["runs.tex"] = page.render_latex([part.board_for_a_paper for part in parts])
        return opening, page.render_with(figures, "report", title, blocks) | files


def _of_searches(searches: Sequence[Search]) -> Iterator[str]:
    """A few searches open the page. Many are summed up with their data sets."""
    if len(searches) > _HEADLINES:
        return
    for search in searches:
        run = search.winner
        leak = terms.leak_warning(long_table([Group([Entry(run)], [])]))
        first, *others = search.findings
        yield " ".join([first, *on_test(run, run.result.unbalanced), leak]).strip()
        if len(searches) == 1:
            yield from others


def _of_groups(parts: Sequence[GroupSection], searches: Sequence[Search]) -> Iterator[str]:
    """One group's findings, a few groups' headlines, or a summary of many."""
    if len(parts) > _HEADLINES:
        yield from _of_many_groups(parts)
        return
    winners = {search.winner.run_id for search in searches}
    for part in parts:
        told = len(part.group.entries) == 1 and part.group.leader.run.run_id in winners
        if len(parts) == 1:
            yield from part.findings[1:] if told else part.findings
        elif not told:
            yield f"{part.name}: {part.findings[0]}"


def _of_many_groups(parts: Sequence[GroupSection]) -> Iterator[str]:
    for standings, words, every in _SUMMARIES:
        own = [part.name for part in parts if part.group.leader.standing in standings]
        if len(own) == len(parts):
            yield f"{words} in {every} of the {len(parts)} groups of runs."
        elif own:
            which = "" if Standing.ABOVE in standings else f": {listing(own, 4)}"
            yield f"{words} in {len(own)} of the {len(parts)} groups of runs{which}."
    if own := [part.name for part in parts if part.group.leader.run.result.leaks]:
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
