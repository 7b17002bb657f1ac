"""Group, rank and pair runs."""

import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import combinations, product
from math import comb

import numpy as np

from parity_bench.compute.arrays import Floats, Rows
from parity_bench.errors import InputError
from parity_bench.result import chance, paired
from parity_bench.result.chance import Standing
from parity_bench.result.evaluation import Result
from parity_bench.result.kinds import Kind
from parity_bench.result.lengths import common_groups, on_common_groups
from parity_bench.result.run import SEARCH, Run, code_differs, varying_in

ALL_PAIRS_UP_TO = 10
_STAGES = ("encoding", "transform", "wavelet", "feature", "model")  # they name a run that is alone


@dataclass(frozen=True, eq=False)
class Entry:
    """A run in its group. `label` holds the settings that set it apart there."""

    run: Run
    label: str = ""
    rank: int | None = None
    standing: Standing | None = None  # None if it has nothing to test against chance


Side = Sequence[Entry]  # one run, or the runs whose mean fills a cell of a table


@dataclass(frozen=True)
class Pair:
    """Two sides, what each test says of them, and one verdict.

    `p_holm` is the largest of the tests' p-values, each adjusted for the other pairs.
    """

    first: Side
    second: Side
    differences: Sequence[paired.Difference]
    p_holm: float

    @property
    def found(self) -> bool:
        """Only a side that beats chance can be found better."""
        better = self.first if self.differences[0].value > 0 else self.second
        return self.p_holm < paired.ALPHA and any(e.standing is Standing.ABOVE for e in better)


@dataclass(frozen=True, eq=False)
class Group:
    """Runs on the same labelled rows and the same splits: the only ones that can be compared."""

    entries: Sequence[Entry]
    keys: Sequence[str]
    baseline: Entry | None = None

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
    def latest(self) -> Run:
        """The newest run, which has the classes' names if any has: format 1 stored none."""
        return max(self.runs, key=lambda run: run.started)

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
        return max(self.entries, key=lambda entry: np.sum(entry.run.result.split_scores))

    @cached_property
    def distinct(self) -> list[list[Entry]]:
        """The entries in order, with those that make the same predictions in one list."""
        alike: dict[object, list[Entry]] = {}
        for entry in self.entries:
            result = entry.run.result
            rows = [e.predictions.predicted for e in result.of(Kind.TEST) if e.predictions]
            counts = [e.confusion.counts for e in result.evaluations]
            alike.setdefault(tuple(array.tobytes() for array in (*rows, *counts)), []).append(entry)
        return list(alike.values())

    @cached_property
    def pairs(self) -> list[Pair]:
        """Each run with the baseline. Without one, all pairs, or each of many with the leader."""
        sides = [[entry] for entry in self.entries]
        if self.baseline:
            return against(self.baseline, sides)
        # The splits reuse the rows that chose the leader. The test rows had no part in that.
        return around([self.leader], sides, picked_by={paired.CORRECTED_T, paired.BY_GROUP})

    @property
    def differing(self) -> set[Entry]:
        """The runs that clearly differ from the baseline, if there is one."""
        return {pair.first[0] for pair in self.pairs if pair.found} if self.baseline else set()


def against(baseline: Entry, sides: Sequence[Side]) -> list[Pair]:
    return _pairs([(side, [baseline]) for side in sides if baseline not in side], {})


def around(leader: Side, sides: Sequence[Side], picked_by: Collection[str]) -> list[Pair]:
    """All pairs of a few sides. Of many, each with the leader, counted as picked from all pairs."""
    if len(sides) <= ALL_PAIRS_UP_TO:
        return _pairs(list(combinations(sides, 2)), {})
    couples = [(leader, side) for side in sides if side != leader]
    return _pairs(couples, dict.fromkeys(picked_by, comb(len(sides), 2)))


def _pairs(couples: Sequence[tuple[Side, Side]], picked_from: Mapping[str, int]) -> list[Pair]:
    """`picked_from` says, by the name of a test, how many pairs its correction must allow for."""
    pairs = [Pair(a, b, found, 1) for a, b in couples if (found := _differences(a, b))]
    by_test = [
        paired.adjusted([one.p for one in own], picked_from.get(own[0].test, 0))
        for own in zip(*(pair.differences for pair in pairs), strict=True)
    ]
    for at, pair in enumerate(pairs):
        if len({np.sign(difference.value) for difference in pair.differences}) == 1:
            pairs[at] = replace(pair, p_holm=max(p_values[at] for p_values in by_test))
    return pairs


def _differences(first: Side, second: Side) -> list[paired.Difference]:
    """Over the splits and on the test rows, as far as the runs have them.

    Runs of two versions of a plug-in are not tested: the edit would pass for their settings.
    Folds of groups may each hold one class, so they are paired by group, on their pooled rows.
    """
    for a, b in product(first, second):
        if code_differs(a.run.identity.params, b.run.identity.params):
            return []
    results = [entry.run.result for entry in (*first, *second)]
    if all(map(_has_only_folds_of_groups, results)):
        return [replace(d, test=paired.BY_GROUP) for d in _on_rows(first, second, Kind.VALIDATION)]
    on_test = _on_rows(first, second, Kind.TEST)
    if not results[0].splits() or len({len(own.split_scores) for own in results}) > 1:
        return on_test
    gaps = _split_scores(first) - _split_scores(second)
    return [paired.corrected_t(gaps, *chance.overlap(results[0]), alone=not on_test), *on_test]


def _has_only_folds_of_groups(result: Result) -> bool:
    only_folds = Kind.VALIDATION in result and Kind.TEST not in result
    return only_folds and result[Kind.VALIDATION].groups is not None


def _on_rows(first: Side, second: Side, kind: Kind) -> list[paired.Difference]:
    """One test on the rows of this kind, or none."""
    results = [entry.run.result for entry in (*first, *second)]
    kept, _ = common_groups(results, kind)
    ours = _hits(first, kind, kept)
    theirs = _hits(second, kind, kept)
    found = paired.on_rows(ours, theirs, results[0][kind].share) if ours and theirs else None
    return [found] if found else []


def _hits(side: Side, kind: Kind, groups: Rows | None) -> paired.Hits | None:
    """Twins count, since merging inputs is what an encoding does. Rows that leaked do not."""
    each = [e.predictions for entry in side for e in entry.run.result.of(kind) if e.predictions]
    if groups is not None:
        each = [own.of(np.isin(np.asarray(own.group), groups)) for own in each]
    elif side[0].run.result.leaks:
        each = [own if own.unseen is None else own.of(own.unseen) for own in each]
    if len({len(own.label) for own in each}) != 1:  # windows of two lengths have no mean
        return None
    correct = each[0].correct if len(each) == 1 else np.mean([own.correct for own in each], axis=0)
    return paired.Hits(correct, each[0].label, each[0].group)


def _split_scores(side: Side) -> Floats:
    return np.asarray(np.mean([entry.run.result.split_scores for entry in side], axis=0))


def ranks(scores: Sequence[float]) -> list[int]:
    """The one ranking: 1 for the highest score. Ties share their best rank."""
    ordered = np.sort(np.negative(scores))
    return list((1 + ordered.searchsorted(np.negative(scores))).tolist())


def group_runs(
    runs: Sequence[Run], baselines: Collection[str] = (), tried: Mapping[str, int] = {}
) -> list[Group]:
    """The groups, largest first. `tried` has the size of each search, by its winner's id."""
    entries = _against_chance(runs, tried)
    entries.sort(key=lambda entry: natural(" ".join(entry.run.identity.params.values())))
    # A run in an older format is taken to have the rows of the latest run with its data_id.
    in_time = sorted((run for run in runs if run.identity.rows_id), key=lambda run: run.started)
    latest = {run.identity.data_id: run.identity.rows_id for run in in_time}
    by_data: dict[tuple[str, str | None], list[Entry]] = {}
    for entry in entries:
        data = entry.run.identity.data_id
        by_data.setdefault((data, entry.run.identity.rows_id or latest.get(data)), []).append(entry)
    return [_group(own, baselines) for own in sorted(by_data.values(), key=len, reverse=True)]


def _against_chance(runs: Sequence[Run], tried: Mapping[str, int]) -> list[Entry]:
    found = [chance.evidence(run.result, run.is_nested) for run in runs]
    tested = {at: one for at, one in enumerate(found) if one}
    counts = [1 if runs[at].is_nested else tried.get(runs[at].run_id, 1) for at in tested]
    standings = dict(zip(tested, chance.standings(list(tested.values()), counts), strict=True))
    return [Entry(run, standing=standings.get(at)) for at, run in enumerate(runs)]


def natural(text: str) -> list[str | float]:
    """A sort key under which db2 comes before db10, and 0.05 before 0.1."""
    parts = re.split(r"((?<![a-z0-9.])[0-9]*\.?[0-9]+(?:e-?[0-9]+)?|[0-9]+)", text)
    return [float(part) if index % 2 else part for index, part in enumerate(parts)]


def _group(members: list[Entry], baselines: Collection[str]) -> Group:
    """Rank on validation alone. Ties keep the order of their settings."""
    runs = on_common_groups([entry.run for entry in members])
    keys = varying_in(runs)
    # A nested search's validation figure is the best of many, and grows with its grid.
    scores = [None if run.is_nested else run.result.validation_score for run in runs]
    known = [score for score in scores if score is not None]
    places = ranks(known) if len(known) == len(runs) else [None] * len(runs)
    entries = [
        Entry(run, _label(run, keys), rank, member.standing)
        for run, rank, member in zip(runs, places, members, strict=True)
    ]
    entries.sort(key=lambda entry: entry.rank or 0)
    chosen = [entry for entry in entries if entry.run.run_id in baselines]
    if len(chosen) > 1:
        raise InputError(
            f"--baseline matches {len(chosen):,} runs on one data set, such as {chosen[0].label} "
            f"and {chosen[1].label}. Narrow the filter, or give a run's id."
        )
    return Group(entries, keys, chosen[0] if chosen else None)


def _label(run: Run, keys: Sequence[str]) -> str:
    params = run.identity.params
    if run.is_nested:
        return f"search={params[SEARCH]}" if keys else "The search"
    stages = _STAGES if "data.max" in params else _STAGES[1:]  # signals are seldom encoded
    return written(params, keys) or written(params, stages)


def written(params: Mapping[str, str], keys: Iterable[str]) -> str:
    """Those of the keys that have a value, as on a command line."""
    return " ".join(f"{key}={params[key]}" for key in keys if key in params)
