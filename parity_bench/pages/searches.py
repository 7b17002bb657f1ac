"""What a search found, from its table alone. The command and the report both show this."""

import io
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from parity_bench.pages import effects, terms
from parity_bench.pages.findings import AGAINST_CHANCE, quoted
from parity_bench.pages.page import Block, Heading
from parity_bench.pages.table import ABSENT, Cell, Table, auc, cells, count, percent, unseen_text
from parity_bench.result.candidate import TIE_RULE
from parity_bench.result.chance import Standing
from parity_bench.result.comparison import Group, group_runs, written
from parity_bench.result.effects import Effect
from parity_bench.result.kinds import Kind
from parity_bench.result.lengths import left_out_note
from parity_bench.result.long_table import data_words
from parity_bench.result.run import Run, Selection

_SCORE = "val_balanced_accuracy"
_MEASURE = "Validation balanced accuracy"
_MANY = 50  # comparisons


@dataclass(frozen=True, eq=False)
class Search:
    """A winner's run, and the table of its search with the settings as text."""

    winner: Run
    table: pd.DataFrame

    @classmethod
    def read(cls, winner: Run, content: bytes) -> "Search":
        """From search.csv, whose settings stand before its figures."""
        table = pd.read_csv(io.BytesIO(content), dtype=str, keep_default_na=False, na_values=[""])
        figures = [name for name in table.columns if name.startswith("val_") or name == "features"]
        table[figures] = table[figures].astype(float)
        if table.empty or table[[_SCORE, "features"]].isna().any(axis=None):
            raise ValueError("the table is cut short")
        return cls(winner, table)

    @property
    def data_set(self) -> str:
        return data_words(self.winner.identity)

    @property
    def keys(self) -> list[str]:
        return list(self.table.columns[: list(self.table).index(_SCORE)])

    @cached_property
    def rows(self) -> pd.DataFrame:
        """As a view of the long table. Earlier formats lack some of its columns."""
        later = ["val_unseen_balanced_accuracy", "val_unseen_share", "behind_winner"]
        unseen, share, behind = (column for _, column in self.table.reindex(columns=later).items())
        share = share.mask(share.isna() & unseen.notna(), 1.0)
        rows = self.table.assign(value=self.table[_SCORE], low=np.nan, high=np.nan, spread=np.nan)
        rows = rows.assign(unseen=unseen, share=share, unseen_share=share, leaks=False)
        return rows.assign(chance=1 / len(self.winner.result.classes), behind=behind == "True")

    @property
    def standing(self) -> Standing:
        """The winner's standing against chance. Earlier formats did not test that."""
        return Standing(self.table.iloc[0].get("winner_against_chance", Standing.ABOVE.value))

    @cached_property
    def effects(self) -> list[Effect]:
        return effects.effects_in(self.rows, self.keys)

    @property
    def findings(self) -> list[str]:
        first = self.rows.iloc[0]
        score = f"{first.value:.2%}"
        if not np.isnan(first.share):
            score += f" ({unseen_text(first.unseen, first.share, '% on unseen rows')})"
        found = self._nested(score) if self.winner.is_nested else [self._plain(score)]
        tied = (self.rows.value == first.value).sum()
        if self.standing is not Standing.ABOVE:
            verdict = AGAINST_CHANCE[self.standing].format(100 * first.chance)
            start = "That" if self.winner.is_nested else "As the best of so many, that"
            found[0] += f" {start} is {verdict}, so there is no winner."
        elif tied > 1:
            found[-1] += f" {tied:,} tied at {first.value:.2%}. Ties go to the {TIE_RULE}."
        if "groups_left_out" in first:
            found.append(left_out_note(int(first.groups_left_out)))
        if self._tested and len(self.rows) > 1:
            found.append(" ".join(self._others()))
            clear = bool(self.rows.behind.any())
            found += effects.settings_that_matter(self.effects, _MEASURE.lower(), clear)
        return found

    def _plain(self, score: str) -> str:
        return (
            f"A search of {len(self.rows):,} configurations on {self.data_set} chose "
            f"{self.label(0)}, with a balanced accuracy of {score} on validation."
        )

    def _nested(self, score: str) -> list[str]:
        test = self.winner.result[Kind.TEST].confusion
        measure = "balanced accuracy" if test.unbalanced else "accuracy"
        won = self.rows.folds_won.astype(int)
        return [
            f"A nested search of {len(won):,} configurations on {self.data_set} has a test "
            f"{measure} of {quoted(test, test.unbalanced)}: each of {won.sum():,} folds was scored "
            "by a winner that was chosen without it.",
            f"On all the rows it chose {self.label(0)}, as {won.iloc[0]:,} of the {won.sum():,} "
            f"folds did. Its validation figure, {score}, is the best of many and leans high.",
        ]

    def _others(self) -> Iterator[str]:
        others = len(self.rows) - 1
        behind = self.rows.behind.sum()
        number = f"{behind:,}" if behind else "none"
        yield f"Validation shows {number} of the other {others:,} to be clearly behind it."
        if self.simplest == 0:
            yield "None of the rest has fewer features."
        else:
            first = self.rows.iloc[0]
            own = self.rows.iloc[self.simplest]
            yield (
                f"The simplest that it cannot tell from the winner is {self.label(self.simplest)}, "
                f"with {own.features:,.0f} features against {first.features:,.0f}, and "
                f"{own.value:.2%}."
            )
        if others >= _MANY and not behind:
            yield "So many comparisons need more rows or groups: a smaller grid can show more."

    @property
    def _tested(self) -> bool:
        """Whether the other candidates were tested against the winner."""
        return "behind_winner" in self.table and self.standing is Standing.ABOVE

    @property
    def simplest(self) -> int:
        """The place of the candidate with the fewest features, of those that are not behind."""
        return int(self.rows.features.mask(self.rows.behind).argmin())

    def label(self, place: int) -> str:
        settings: dict[Any, str] = self.rows.iloc[place].dropna().to_dict()
        return written(settings, self.keys) or self.winner.identity.name

    def leaders(self, shown: int) -> Table:
        rows = self.rows.head(shown)
        caption = f"The first {len(rows)} on validation"
        if self._tested and self.simplest >= shown:
            rows = self.rows.iloc[[*range(shown), self.simplest]]
            caption += ", and the simplest"
        caption += "." if self.winner.is_nested else ". Only the first was scored on test."
        columns = {key: list(map(Cell, rows[key].fillna(ABSENT))) for key in self.keys}
        columns["Balanced %"] = cells(rows)
        columns["Accuracy %"] = list(map(percent, rows.val_accuracy))
        columns["ROC AUC"] = list(map(auc, rows.val_roc_auc))
        columns["Features"] = list(map(count, rows.features.astype(int)))
        if self.winner.is_nested:
            columns["Folds won"] = list(map(count, rows.folds_won.astype(int)))
        if self._tested:
            verdicts = ["behind" if behind else "not shown worse" for behind in rows.behind]
            verdicts[0] = "winner"
            verdicts[min(self.simplest, shown)] += ", simplest"
            columns["Verdict"] = list(map(Cell, verdicts))
            caption += (
                " Not shown worse: paired tests at 5%, which allow for the size of the grid, "
                "cannot tell it from the winner."
            )
        if rows.share.notna().any():
            caption += f"\n{terms.PARENTHESES}"
        body = list(zip(*columns.values(), strict=True))
        return Table(list(columns), body, caption, len(self.keys))

    def blocks(self, prefix: str, plotted: bool) -> Iterator[Block]:
        yield Heading(f"Search on {self.data_set} ({self.winner.run_id[:8]})")
        yield from (self.findings, self.leaders(20))
        if plotted:
            yield from effects.effects_plot(self.effects, _MEASURE, prefix)
            yield from effects.heat_map(self.rows, self.keys, _MEASURE, f"{prefix}-heat-map")


def groups_of(selection: Selection) -> tuple[list[Group], list[Search]]:
    """The groups of runs, and the searches whose tables are whole."""
    searches = []
    for winner, content in selection.searches:
        with suppress(ValueError, KeyError):
            searches.append(Search.read(winner, content))
    tried = {search.winner.run_id: len(search.table) for search in searches}
    groups = group_runs(selection.runs, selection.baselines, tried)
    # The report's verdict allows for its other runs, and a page must give only one.
    verdicts = {e.run.run_id: e.standing.value for g in groups for e in g.entries if e.standing}
    for search in searches:
        if search.winner.run_id in verdicts:
            search.table["winner_against_chance"] = verdicts[search.winner.run_id]
    return groups, searches
