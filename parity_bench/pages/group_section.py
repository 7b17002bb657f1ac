"""The section of a report for one group of runs."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import pandas as pd

from parity_bench.pages import compare_plots, effects, paper, terms
from parity_bench.pages.findings import findings
from parity_bench.pages.leaderboard import group_table, leaderboard, notes_of
from parity_bench.pages.page import Block, Heading, Plot
from parity_bench.pages.table import Cell, Table, interval, verdict
from parity_bench.result import paired
from parity_bench.result.chance import Standing
from parity_bench.result.comparison import ALL_PAIRS_UP_TO, Group
from parity_bench.result.effects import Effect

_RANKING = "Ranked on validation balanced accuracy, never on test."
_TESTS = {
    paired.CORRECTED_T: "Over the splits: the Nadeau-Bengio corrected t-test.",
    paired.MCNEMAR: "On the test rows: McNemar's exact test.",
    paired.SCORE: "On the test rows: a score test that allows for small classes and groups.",
    paired.BY_GROUP: "Over the groups: a score test on the pooled folds, with groups as its units.",
}


@dataclass(frozen=True, eq=False)
class GroupSection:
    """`rows` are the group's in the long table."""

    number: int
    group: Group
    rows: pd.DataFrame
    name: str

    @cached_property
    def _effects(self) -> tuple[list[Effect], str]:
        """The effects of the settings, and the figure that they move. None below chance."""
        scores = compare_plots.chosen_by(self.rows)
        if scores.empty or self.group.leader.standing not in (Standing.ABOVE, None):
            return [], ""
        measure = terms.measure_of(scores, "balanced_accuracy")
        return effects.effects_in(scores, self.group.keys), measure

    @cached_property
    def findings(self) -> list[str]:
        found, measure = self._effects
        clear = any(pair.found for pair in self.group.pairs)
        of_settings = effects.settings_that_matter(found, measure.lower(), clear)
        return [*findings(self.group, self.rows), *of_settings]

    @cached_property
    def board(self) -> Table:
        board = leaderboard(self.group, self.rows)
        ranking = _RANKING if self.group.ranked else "Not ranked."
        return replace(board, caption=f"{ranking} {board.caption}", label=f"runs-{self.number}")

    @property
    def board_for_a_paper(self) -> Table:
        return replace(self.board, caption=f"{self.name}. {self.board.caption}")

    @cached_property
    def classes(self) -> tuple[Table, pd.DataFrame] | None:
        return paper.class_table(self.group, self.rows)

    def plots(self) -> Iterator[Plot]:
        prefix = f"group-{self.number}"
        yield from effects.effects_plot(*self._effects, prefix)
        yield from compare_plots.heat_maps(self.group, self.rows, prefix)
        yield from compare_plots.group_plots(self.group, self.rows, prefix)

    def blocks(self, plots: Sequence[Plot], alone: bool) -> Iterator[Block]:
        """The findings of a group that is `alone` open the page, and are not repeated here."""
        if alone:
            yield Heading(self.name)
        else:
            yield from (Heading(f"Group {self.number}: {self.name}"), self.findings)
        yield self.board
        shared = "Shared settings: " + ", ".join(map("=".join, self.group.shared.items())) + "."
        yield " ".join([*notes_of(self.group.runs), shared])
        if self.classes:
            yield from (Heading("Each class", 3), self.classes[0])
        if by_group := group_table(self.group.leader):
            yield from (Heading("Each group", 3), by_group)
        yield from plots
        yield from _paired_tests(self.group)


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
