"""Group, rank and pair runs. One `Group` feeds a report's prose, tables and plots."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import combinations

from parity_bench.arrays import Labels
from parity_bench.result import paired
from parity_bench.result.evaluation import Predictions
from parity_bench.result.run import Run, varying_in

ALL_PAIRS_UP_TO = 10
MCNEMAR, CORRECTED_T = "McNemar", "corrected t"


@dataclass(frozen=True)
class Entry:
    """A run in its group. `label` holds the settings that set it apart there."""

    run: Run
    label: str
    rank: int | None


@dataclass(frozen=True)
class Pair:
    """One test of two entries. `p_holm` allows for the group's other tests of the same kind."""

    first: Entry
    second: Entry
    test: str
    difference: paired.Difference
    p_holm: float

    @property
    def found(self) -> bool:
        return self.p_holm < paired.ALPHA


@dataclass(frozen=True)
class Group:
    """Runs on the same labelled rows and the same splits: the only ones that can be compared."""

    entries: Sequence[Entry]
    keys: Sequence[str]

    @property
    def runs(self) -> list[Run]:
        return [entry.run for entry in self.entries]

    @property
    def ranked(self) -> bool:
        return self.entries[0].rank is not None

    @cached_property
    def unbalanced(self) -> bool:
        return any(run.result.unbalanced for run in self.runs)

    @cached_property
    def shared(self) -> dict[str, str]:
        """The settings that all the runs have in common."""
        first, *others = (run.identity.params for run in self.runs)
        return {k: v for k, v in first.items() if all(other.get(k) == v for other in others)}

    @cached_property
    def leader(self) -> Entry:
        """The first on validation. Without validation rows, the best over the splits."""
        if self.ranked or not self.runs[0].result.splits():
            return self.entries[0]
        return max(self.entries, key=lambda entry: sum(_split_scores(entry)))

    def pairs(self, predictions: Callable[[Run, str], Predictions]) -> list[Pair]:
        """All pairs of a small group; in a large one, the leader with each other run."""
        couples = (
            list(combinations(self.entries, 2))
            if len(self.entries) <= ALL_PAIRS_UP_TO
            else [(self.leader, entry) for entry in self.entries if entry is not self.leader]
        )
        by_id = {run.run_id: run for run in self.runs}

        @lru_cache(maxsize=ALL_PAIRS_UP_TO)
        def correct(run_id: str) -> Labels:
            return predictions(by_id[run_id], "test").correct

        result, tests = self.runs[0].result, {}
        if result.splits():
            sizes = result["split_0"].confusion.rows, result["split_0"].training_rows
            tests[CORRECTED_T] = [
                paired.corrected_t(_split_scores(a), _split_scores(b), *sizes) for a, b in couples
            ]
        if "test" in result and not result["test"].confusion.unbalanced:
            tests[MCNEMAR] = [
                paired.mcnemar(correct(a.run.run_id), correct(b.run.run_id)) for a, b in couples
            ]
        return [
            Pair(*couple, test, difference, p_holm)
            for test, found in tests.items()
            for couple, difference, p_holm in zip(
                couples, found, paired.holm([d.p for d in found]), strict=True
            )
        ]


def group_runs(runs: Sequence[Run]) -> list[Group]:
    """The groups, largest first."""
    by_data: dict[str, list[Run]] = {}
    for run in sorted(runs, key=lambda run: natural(" ".join(run.identity.params.values()))):
        by_data.setdefault(run.identity.data_id, []).append(run)
    return [_group(members) for members in sorted(by_data.values(), key=len, reverse=True)]


def natural(text: str) -> list[str | int]:
    """A sort key under which db2 comes before db10."""
    return [int(part) if i % 2 else part for i, part in enumerate(re.split("([0-9]+)", text))]


def _group(runs: list[Run]) -> Group:
    """Rank on validation alone. Ties share a rank, and keep the order of their settings."""
    keys = varying_in(runs)

    def score(run: Run) -> float:
        return run.result["val"].confusion.balanced_accuracy if "val" in run.result else 0

    entries = []
    ranks: dict[float, int] = {}
    for place, run in enumerate(sorted(runs, key=score, reverse=True), start=1):
        params = run.identity.params
        label = " ".join(f"{key}={params[key]}" for key in keys if key in params)
        rank = ranks.setdefault(score(run), place) if "val" in run.result else None
        entries.append(Entry(run, label or run.identity.name, rank))
    return Group(entries, keys)


def _split_scores(entry: Entry) -> list[float]:
    return [e.confusion.balanced_accuracy for e in entry.run.result.family("split").values()]
