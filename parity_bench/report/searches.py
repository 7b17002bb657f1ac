"""What a search found, from its table alone. The command and the report both show this."""

import io
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from parity_bench.report import effects
from parity_bench.report.findings import AGAINST_CHANCE
from parity_bench.report.page import Block, Heading
from parity_bench.report.table import (
    ABSENT,
    UNSEEN,
    Cell,
    Table,
    auc,
    cell,
    count,
    interval,
    percent,
    unseen_text,
)
from parity_bench.result.candidate import TIE_RULE
from parity_bench.result.chance import Standing
from parity_bench.result.comparison import Group, group_runs
from parity_bench.result.effects import Effect
from parity_bench.result.kinds import Kind
from parity_bench.result.lengths import left_out_note
from parity_bench.result.long_table import data_words, records
from parity_bench.result.run import Run, Selection

_SCORE, _MEASURE = "val_balanced_accuracy", "Validation balanced accuracy"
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
        own = self.table.reindex(
            columns=["val_unseen_balanced_accuracy", "val_unseen_share", "behind_winner"]
        )
        unseen = own.val_unseen_balanced_accuracy
        share = own.val_unseen_share.fillna(unseen.notna().map({True: 1.0, False: np.nan}))
        rows = self.table.assign(
            value=self.table[_SCORE], unseen=unseen, share=share, unseen_share=share
        )
        rows = rows.assign(
            chance=1 / len(self.winner.result.classes),
            leaks=False,
            behind=own.behind_winner == "True",
        )
        return rows.assign(low=np.nan, high=np.nan, spread=np.nan)

    @property
    def standing(self) -> Standing:
        """Of the first against chance. Earlier formats did not test that."""
        return Standing(self.table.iloc[0].get("winner_against_chance", Standing.ABOVE.value))

    @cached_property
    def effects(self) -> list[Effect]:
        return effects.effects_in(self.rows, self.keys)

    @property
    def findings(self) -> list[str]:
        rows, first = self.rows, self.rows.iloc[0]
        score = f"{first.value:.2%}"
        if not np.isnan(first.share):
            score += f" ({unseen_text(first.unseen, first.share, '% on unseen rows')})"
        found = [
            f"A search of {len(rows):,} configurations on {self.data_set} chose "
            f"{self.label(0)}, with a balanced accuracy of {score} on validation."
        ]
        if self.winner.is_nested:
            found = self._nested(score)
        found += [left_out_note(int(first.groups_left_out))] if "groups_left_out" in rows else []
        if self.standing is not Standing.ABOVE:
            verdict = AGAINST_CHANCE[self.standing].format(100 * first.chance)
            start = "That" if self.winner.is_nested else "As the best of so many, that"
            found[0] += f" {start} is {verdict}, so there is no winner."
            return found
        if (tied := int((rows.value == first.value).sum())) > 1:
            found[self.winner.is_nested] += (
                f" {tied:,} tied at {first.value:.2%}. Ties go to the {TIE_RULE}."
            )
        if "behind_winner" in rows and len(rows) > 1:
            others, behind = len(rows) - 1, int(rows.behind.sum())
            found.append(
                f"Validation shows {f'{behind:,}' if behind else 'none'} of the other {others:,} "
                "to be clearly behind it."
            )
            if (simplest := self.simplest) == 0:
                found[-1] += " None of the rest has fewer features."
            else:
                own = rows.iloc[simplest]
                found[-1] += (
                    f" The simplest that it cannot tell from the winner is {self.label(simplest)}, "
                    f"with {own.features:,.0f} features against {first.features:,.0f}, and "
                    f"{own.value:.2%}."
                )
            if others >= _MANY and not behind:
                found[-1] += (
                    " So many comparisons need more rows or groups: a smaller grid can show more."
                )
            found += effects.settings_that_matter(self.effects, _MEASURE.lower(), bool(behind))
        return found

    def _nested(self, score: str) -> list[str]:
        test, won = self.winner.result[Kind.TEST].confusion, self.rows.folds_won.astype(int)
        balanced = test.unbalanced
        span = interval(*(test.balanced_interval if balanced else test.interval))
        return [
            f"A nested search of {len(won):,} configurations on {self.data_set} has a test "
            f"{'balanced ' * balanced}accuracy of {test.score(balanced):.2%} {span}: each of "
            f"{won.sum():,} folds was scored by a winner that was chosen without it.",
            f"On all the rows it chose {self.label(0)}, as {won.iloc[0]:,} of the {won.sum():,} "
            "folds "
            f"did. Its validation figure, {score}, is the best of many and leans high.",
        ]

    @property
    def simplest(self) -> int:
        """The place of the candidate with the fewest features, of those that are not behind."""
        return int(self.rows.features.mask(self.rows.behind).argmin())

    def label(self, place: int) -> str:
        own = self.rows[self.keys].iloc[place].dropna()
        return " ".join(f"{key}={value}" for key, value in own.items()) or self.winner.identity.name

    def leaders(self, shown: int) -> Table:
        rows, tested = self.rows.head(shown), "behind_winner" in self.rows
        tested &= self.standing is Standing.ABOVE
        caption = f"The first {len(rows)} on validation"
        if tested and self.simplest >= shown:
            rows, caption = (
                self.rows.iloc[[*range(shown), self.simplest]],
                f"{caption}, and the simplest",
            )
        headers = [*self.keys, "Balanced %", "Accuracy %", "ROC AUC", "Features"]
        body = [
            [
                *map(Cell, settings),
                cell(row),
                percent(row.val_accuracy),
                auc(row.val_roc_auc),
                count(int(row.features)),
            ]
            for settings, row in zip(
                rows[self.keys].fillna(ABSENT).to_numpy(), records(rows), strict=True
            )
        ]
        if self.winner.is_nested:
            headers.append("Folds won")
            body = [[*row, count(int(won))] for row, won in zip(body, rows.folds_won, strict=True)]
        caption += "." if self.winner.is_nested else ". Only the first was scored on test."
        if tested:
            headers.append("Verdict")
            verdicts = ["winner", *np.where(rows.behind.iloc[1:], "behind", "not shown worse")]
            verdicts[min(self.simplest, shown)] += ", simplest"
            body = [[*row, Cell(str(own))] for row, own in zip(body, verdicts, strict=True)]
            caption += (
                " Not shown worse: paired tests at 5%, which allow for the size of the grid, "
                "cannot tell "
                "it from the winner."
            )
        caption += f"\nIn parentheses: unseen rows. {UNSEEN}" if rows.share.notna().any() else ""
        return Table(headers, body, caption, len(self.keys))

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
