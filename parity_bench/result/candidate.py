"""The points of a search, and the rule that chooses among them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from parity_bench.overrides import key_of
from parity_bench.result.evaluation import Confusion
from parity_bench.result.run import varying

TIE_RULE = "higher validation ROC AUC, then fewer features, then the earlier point of the grid"


@dataclass(frozen=True)
class Candidate:
    """One configuration's validation result. It holds nothing from test rows."""

    overrides: tuple[str, ...]
    params: Mapping[str, str]
    config_id: str
    data_id: str
    validation: Confusion
    roc_auc: float
    features: int


def rankings(candidates: Sequence[Candidate]) -> list[list[Candidate]]:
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


def searched_keys(ranking: Sequence[Candidate]) -> list[str]:
    """The settings that a table of these candidates must show."""
    typed = set(map(key_of, ranking[0].overrides))
    return varying([candidate.params for candidate in ranking], typed)
