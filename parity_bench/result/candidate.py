"""The points of a search, and the rule that chooses among them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from math import comb

import numpy as np

from parity_bench.compute.arrays import Labels, Rows
from parity_bench.options.overrides import Point, key_of
from parity_bench.result import chance, paired
from parity_bench.result.comparison import ranks
from parity_bench.result.confusion import Confusion
from parity_bench.result.run import varying

TIE_RULE = "higher validation ROC AUC, then fewer features, then the earlier point of the grid"


@dataclass(frozen=True)
class Candidate:
    """One configuration's validation result. It holds nothing from test rows.

    `hits` has a bit for each validation row, which is set where the prediction was right. `cut`
    names those rows, since windows of another length are other rows. In a nested search, `within`
    has its balanced accuracy and ROC AUC inside each outer fold's training rows.
    """

    overrides: Point
    params: Mapping[str, str]
    config_id: str
    data_id: str
    validation: Confusion
    roc_auc: float | None  # None where no fold has two classes
    features: int
    hits: bytes = b""
    unseen: Confusion | None = None
    cut: str = ""
    within: tuple[tuple[float, float | None], ...] = ()


@dataclass(frozen=True, eq=False)
class Ranking:
    """The candidates on one set of validation rows, winner first.

    `rows` has the labels and groups of each cut. Each row counts as `share` of one: less than 1
    where they come from folds. `left_out` groups are too short for some of the windows. In a
    nested search, `chosen` has the config_id of each outer fold's own winner, and `tested` what
    those folds say against chance.
    """

    candidates: Sequence[Candidate]
    rows: Mapping[str, tuple[Labels, Rows | None]]
    share: float
    left_out: int = 0
    chosen: Sequence[str] = ()
    tested: chance.Evidence | None = None

    @property
    def winner(self) -> Candidate:
        return self.candidates[0]

    @cached_property
    def keys(self) -> list[str]:
        """The settings that a table of these candidates must show."""
        typed = set(map(key_of, self.winner.overrides))
        return varying([candidate.params for candidate in self.candidates], typed)

    @cached_property
    def standing(self) -> chance.Standing:
        """Whether the winner beats chance, as the best of so many."""
        if self.tested:
            return chance.standings([self.tested], [1])[0]
        best = self._hits(self.winner.cut, self.winner.hits)
        grouped = None if best.groups is None else best
        found = chance.on_rows(self.winner.validation, grouped, self.share)
        return chance.standings([found], [len(self.candidates)])[0]

    @cached_property
    def behind(self) -> list[bool]:
        """For each candidate, whether validation shows it to be worse than the winner."""
        if self.standing is not chance.Standing.ABOVE:
            return [False] * len(self.candidates)
        first, *others = [(one.cut, one.hits) for one in self.candidates]
        best = self._hits(*first)
        tests = {hits: paired.on_rows(best, self._hits(*hits), self.share) for hits in set(others)}
        p_values = [found.p if (found := tests[hits]) else 1 for hits in others]
        # These rows chose the winner, so its pairs are as good as picked from all pairs.
        adjusted = paired.adjusted(p_values, comb(len(self.candidates), 2))
        return [False, *(p < paired.ALPHA for p in adjusted)]

    def _hits(self, cut: str, bits: bytes) -> paired.Hits:
        labels, groups = self.rows[cut]
        correct = np.unpackbits(np.frombuffer(bits, dtype=np.uint8), count=len(labels))
        return paired.Hits(correct.view(bool), labels, groups)


def ranked(candidates: Sequence[Candidate]) -> list[list[Candidate]]:
    """A ranking for each data set and split, winner first.

    Across different splits, one point's validation rows would be another's test rows.
    """
    by_data: dict[str, list[Candidate]] = {}
    for candidate in candidates:
        by_data.setdefault(candidate.data_id, []).append(candidate)
    return [in_order(own) for own in by_data.values()]


def in_order(candidates: Sequence[Candidate], fold: int | None = None) -> list[Candidate]:
    """By their validation figures, or by those inside an outer fold's training rows."""
    figures = [
        (one.validation.balanced_accuracy, one.roc_auc) if fold is None else one.within[fold]
        for one in candidates
    ]
    places = ranks([score for score, _ in figures])
    order = sorted(
        range(len(candidates)),
        key=lambda at: (places[at], -(figures[at][1] or 0), candidates[at].features),
    )
    return [candidates[at] for at in order]
