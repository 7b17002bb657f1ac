"""Group, rank and pair runs. One `Group` feeds a report's prose, tables and plots."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations
from math import comb
from statistics import fmean

import numpy as np

from parity_bench.result import paired
from parity_bench.result.evaluation import Result
from parity_bench.result.kinds import Kind
from parity_bench.result.run import Run, code_differs, varying_in

ALL_PAIRS_UP_TO = 10


@dataclass(frozen=True)
class Entry:
    """A run in its group. `label` holds the settings that set it apart there."""

    run: Run
    label: str
    rank: int | None


@dataclass(frozen=True)
class Pair:
    """Two entries, what each test says of them, and one verdict.

    `p_holm` is the largest of the tests' p-values, each adjusted for the group's other pairs.
    """

    first: Entry
    second: Entry
    differences: Sequence[paired.Difference]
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

    @property
    def has_twins(self) -> bool:
        return any(e.unseen for run in self.runs for e in run.result.evaluations)

    @property
    def class_names(self) -> Sequence[str]:
        """Those of the latest run, since format 1 stored none."""
        return max(self.runs, key=lambda run: run.started).result.classes.names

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
        return max(self.entries, key=lambda entry: np.nansum(_scores(entry.run.result)))

    @cached_property
    def distinct(self) -> list[list[Entry]]:
        """The entries in order, with those that make the same predictions in one list."""
        alike: dict[object, list[Entry]] = {}
        for entry in self.entries:
            result = entry.run.result
            rows = [e.predictions.predicted for e in result.of(Kind.TEST) if e.predictions]
            counts = [e.confusion.counts for e in result.evaluations]
            key = tuple(array.tobytes() for array in (*rows, *counts))
            alike.setdefault(key, []).append(entry)
        return list(alike.values())

    @cached_property
    def pairs(self) -> list[Pair]:
        """All pairs of a small group; in a large one, the leader with each other run.

        Runs of different versions of one plug-in are not paired: the edit would pass for an effect
        of their settings.
        """
        size = len(self.entries)
        couples = (
            list(combinations(self.entries, 2))
            if size <= ALL_PAIRS_UP_TO
            else [(self.leader, entry) for entry in self.entries if entry is not self.leader]
        )
        tested = [
            (first, second, differences)
            for first, second in couples
            if not code_differs(first.run.identity.params, second.run.identity.params)
            and (differences := _differences(first.run.result, second.run.result))
        ]
        # The splits reuse the rows that chose the leader, so its pairs there are as good as picked
        # from all pairs. The test rows had no part in that choice.
        adjusted = [
            paired.holm([one.p for one in own], comb(size, 2) * (own[0].test == paired.CORRECTED_T))
            for own in zip(*(found for *_, found in tested), strict=True)
        ]
        return [
            Pair(first, second, found, paired.agreed(found, p_values))
            for (first, second, found), *p_values in zip(tested, *adjusted, strict=True)
        ]


def _differences(first: Result, second: Result) -> list[paired.Difference]:
    """On unseen rows alone, or remembering a twin would pass for a better representation."""
    found = []
    rows = [result[Kind.TEST].predictions for result in (first, second) if Kind.TEST in result]
    if len(rows) == 2 and rows[0] and rows[1]:
        found.append(paired.on_unseen_rows(rows[0], rows[1]))
    if first.splits():
        splits = first.of(Kind.SPLIT)
        ratio = fmean(split.confusion.rows / split.training_rows for split in splits)
        sizes = splits[0].confusion.sizes
        step = 1 / (np.count_nonzero(sizes) * sizes[sizes > 0].min())
        found.insert(0, paired.corrected_t(_scores(first), _scores(second), ratio, step, not found))
    return found


def _scores(result: Result) -> list[float]:
    """Balanced accuracy, unless a splitter left some split with one class to score."""
    balanced = result.splits(balanced=True) is not None
    return [(split.unseen or split.confusion).score(balanced) for split in result.of(Kind.SPLIT)]


def group_runs(runs: Sequence[Run]) -> list[Group]:
    """The groups, largest first."""
    # A run in an older format has no channels, and is taken to have those of the latest run.
    in_time = sorted((run for run in runs if run.identity.channels), key=lambda run: run.started)
    latest = {run.identity.data_id: run.identity.channels for run in in_time}
    by_data: dict[tuple[str, int | None], list[Run]] = {}
    for run in sorted(runs, key=lambda run: natural(" ".join(run.identity.params.values()))):
        data, channels = run.identity.data_id, run.identity.channels
        by_data.setdefault((data, channels or latest.get(data)), []).append(run)
    return [_group(members) for members in sorted(by_data.values(), key=len, reverse=True)]


def natural(text: str) -> list[str | float]:
    """A sort key under which db2 comes before db10, and 0.05 before 0.1."""
    parts = re.split(r"((?<![a-z0-9.])[0-9]*\.?[0-9]+(?:e-?[0-9]+)?|[0-9]+)", text)
    return [float(part) if index % 2 else part for index, part in enumerate(parts)]


def _group(runs: list[Run]) -> Group:
    """Rank on validation alone. Ties share a rank, and keep the order of their settings."""
    keys, entries = varying_in(runs), []
    ranks: dict[float, int] = {}
    ordered = sorted(runs, key=lambda run: -(run.result.validation_score or 0))
    for place, run in enumerate(ordered, start=1):
        params, score = run.identity.params, run.result.validation_score
        label = " ".join(f"{key}={params[key]}" for key in keys if key in params)
        rank = None if score is None else ranks.setdefault(score, place)
        entries.append(Entry(run, label or run.identity.name, rank))
    return Group(entries, keys)
