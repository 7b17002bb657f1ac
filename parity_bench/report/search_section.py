"""What a search found, from its table alone."""

import io
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from parity_bench.report.findings import indistinguishable
from parity_bench.report.page import Block, Heading
from parity_bench.report.settings_plots import Landscape, Measure
from parity_bench.report.table import ABSENT, Cell, Table, auc, count, percent, with_unseen
from parity_bench.result.run import Run

_LEADERS = 20
_SCORE, _UNSEEN = "val_balanced_accuracy", "val_unseen_balanced_accuracy"


@dataclass(frozen=True)
class StoredSearch:
    """A winner's run, and the content of its search.csv."""

    winner: Run
    content: bytes

    @cached_property
    def _frame(self) -> pd.DataFrame:
        return pd.read_csv(io.BytesIO(self.content), dtype=str, keep_default_na=False)

    @property
    def is_whole(self) -> bool:
        try:
            return not np.isnan(self._numbers("features") or [np.nan]).any() and bool(self.findings)
        except ValueError:
            return False

    @cached_property
    def _keys(self) -> list[str]:
        names = list(self._frame.columns)
        return names[: names.index(_SCORE)]

    def _numbers(self, name: str) -> list[float]:
        return list(pd.to_numeric(self._frame[name])) if name in self._frame else []

    @cached_property
    def landscape(self) -> Landscape:
        rows = self._frame[self._keys].to_numpy().tolist()
        settings = [{k: v for k, v in zip(self._keys, row, strict=True) if v} for row in rows]
        scores = Measure(
            "Validation balanced accuracy", self._numbers(_SCORE), self._numbers(_UNSEEN)
        )
        return Landscape(
            settings, self._keys, {"heat-map": scores}, 1 / len(self.winner.result.classes)
        )

    @property
    def findings(self) -> list[str]:
        scores, own = self._numbers(_SCORE), self.landscape.settings[0]
        name = " ".join(map("=".join, own.items())) or self.winner.identity.name
        ties = scores.count(scores[0]) - 1
        unseen = self._numbers(_UNSEEN)[:1]
        apart = "".join(f" ({score:.2%} on unseen rows)" for score in unseen if score >= 0)
        tied = f", tied with {ties:,} more" if ties else ""
        sentences = [
            f"A search of {len(scores):,} configurations on {self.winner.identity.data_name} chose "
            f"{name}, with {scores[0]:.2%} on validation"
            f"{apart}{tied}."
        ]
        if "behind_winner" not in self._frame or len(scores) == 1:  # format 1 has no such column
            return sentences
        behind = list(self._frame["behind_winner"] == "True")
        return [*sentences, indistinguishable(behind), *self.landscape.findings(any(behind))]

    def blocks(self, prefix: str, plotted: bool) -> Iterator[Block]:
        yield Heading(f"Search on {self.winner.identity.data_name} ({self.winner.run_id[:8]})")
        yield self.findings
        scores, unseen = self._numbers(_SCORE), self._numbers(_UNSEEN)
        areas, features = self._numbers("val_roc_auc"), self._numbers("features")
        rows = [
            [
                *(Cell(own.get(key, ABSENT)) for key in self._keys),
                with_unseen(
                    percent(scores[at]), unseen[at] if unseen and unseen[at] >= 0 else None
                ),
                auc(areas[at]),
                count(int(features[at])),
            ]
            for at, own in enumerate(self.landscape.settings[:_LEADERS])
        ]
        headers = [*self._keys, "Validation\nbalanced", "ROC AUC", "Features"]
        caption = f"The first {len(rows)} on validation, in %. Only the winner was scored on test."
        yield Table(headers, rows, caption + " In parentheses: unseen rows." * bool(unseen))
        yield from self.landscape.plots(prefix) if plotted else ()
