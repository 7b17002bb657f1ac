"""The points of a search, and the rule that chooses among them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from math import comb

import numpy as np

from parity_bench.arrays import Labels, Mask, Rows
from parity_bench.overrides import Point, key_of
from parity_bench.result import paired
from parity_bench.result.confusion import Confusion
from parity_bench.result.effects import Effect, effects
from parity_bench.result.run import varying

TIE_RULE = "higher validation ROC AUC, then fewer features, then the earlier point of the grid"


@dataclass(frozen=True)
class Candidate:
    """One configuration's validation result. It holds nothing from test rows.

    `hits` has a bit for each validation row, which is set where the prediction was right.
    """

    overrides: Point
    params: Mapping[str, str]
    config_id: str
    data_id: str
    validation: Confusion
    roc_auc: float
    features: int
    hits: bytes = b""
    unseen: Confusion | None = None

    @property
    def correct(self) -> Mask:
        bits = np.frombuffer(self.hits, dtype=np.uint8)
        return np.unpackbits(bits, count=self.validation.rows).view(bool)


@dataclass(frozen=True, eq=False)
class Ranking:
    """The candidates on one set of validation rows, winner first, with those rows' labels."""

    candidates: Sequence[Candidate]
    labels: Labels
    groups: Rows | None

    @property
    def winner(self) -> Candidate:
        return self.candidates[0]

    @cached_property
    def keys(self) -> list[str]:
        """The settings that a table of these candidates must show."""
        typed = set(map(key_of, self.winner.overrides))
        return varying([candidate.params for candidate in self.candidates], typed)

    @property
    def effects(self) -> list[Effect]:
        scores = [candidate.validation.balanced_accuracy for candidate in self.candidates]
        return effects([candidate.params for candidate in self.candidates], scores, self.keys)

    @cached_property
    def behind(self) -> list[bool]:
        """For each candidate, whether validation shows it to be worse than the winner."""
        best, known = self.winner.correct, {}
        for candidate in self.candidates[1:]:
            if candidate.hits not in known:
                found = paired.on_rows(best, candidate.correct, self.labels, self.groups)
                known[candidate.hits] = found.p
        p_values = [known[candidate.hits] for candidate in self.candidates[1:]]
        # These rows chose the winner, so its pairs are as good as picked from all pairs.
        adjusted = paired.holm(p_values, comb(len(self.candidates), 2))
        return [False, *(p < paired.ALPHA for p in adjusted)]


def ranked(candidates: Sequence[Candidate]) -> list[list[Candidate]]:
    """A ranking for each data set and split, winner first.

    Across different splits, one point's validation rows would be another's test rows.
    """
    by_data: dict[str, list[Candidate]] = {}
    for candidate in candidates:
        by_data.setdefault(candidate.data_id, []).append(candidate)
    return [
        sorted(group, key=lambda c: (-c.validation.balanced_accuracy, -c.roc_auc, c.features))
        for group in by_data.values()
    ]
