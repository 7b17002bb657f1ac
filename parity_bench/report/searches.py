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
    percent,
    unseen_text,
)
from parity_bench.result.candidate import TIE_RULE
from parity_bench.result.chance import Standing
from parity_bench.result.comparison import Group, group_runs
from parity_bench.result.effects import Effect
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
        found += [left_out_note(int(first.groups_left_out))] if "groups_left_out" in rows else []
        if self.standing is not Standing.ABOVE:
            verdict = AGAINST_CHANCE[self.standing].format(100 * first.chance)
            found[0] += f" As the best of so many, that is {verdict}, so it is no winner."
            return found
        if (tied := int((rows.value == first.value).sum())) > 1:
            found[0] += f" {tied:,} tied at {first.value:.2%}. Ties go to the {TIE_RULE}."
        if "behind_winner" in rows and len(rows) > 1:
            others, behind = len(rows) - 1, int(rows.behind.sum())
            found.append(
                f"Validation shows {f'{behind:,}' if behind else 'none'} of the other {others:,} "
                "to be clearly behind it."
            )
            if others >= _MANY and not behind:
                found[-1] += (
                    " So many comparisons need more rows or groups: a smaller grid can show more."
                )
            found += effects.settings_that_matter(self.effects, _MEASURE.lower(), bool(behind))
        return found

    def label(self, place: int) -> str:
        own = self.rows[self.keys].iloc[place].dropna()
        return " ".join(f"{key}={value}" for key, value in own.items()) or self.winner.identity.name

    def leaders(self, shown: int) -> Table:
        rows, tested = self.rows.head(shown), "behind_winner" in self.rows
        tested &= self.standing is Standing.ABOVE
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
        caption = f"The first {len(rows)} on validation. Only the first was scored on test."
        if tested:
            headers.append("Verdict")
            verdicts = ["winner", *np.where(rows.behind[1:], "behind", "as good")]
            body = [[*row, Cell(str(own))] for row, own in zip(body, verdicts, strict=True)]
            caption += (
                " As good: paired tests at 5%, which allow for the size of the grid, cannot tell "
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
    return group_runs(selection.runs, selection.baselines, tried), searches
