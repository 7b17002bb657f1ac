"""The same configurations on several data sets."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations
from math import comb
from statistics import fmean

import numpy as np

from parity_bench.arrays import Floats
from parity_bench.result import paired
from parity_bench.result.comparison import Group, natural
from parity_bench.result.confusion import score_of
from parity_bench.result.kinds import Kind
from parity_bench.result.run import Run, varying

RANKED_FROM = 5  # data sets
TESTED_UP_TO = 10  # configurations
_OF_THE_DATA = ("task", "data", "protocol")


@dataclass(frozen=True)
class Across:
    """`runs` holds each configuration's run on each data set, the best on validation first."""

    sets: Sequence[Group]
    keys: Sequence[str]
    runs: Mapping[tuple[str | None, ...], Sequence[Run | None]]
    kind: Kind
    left_out: int  # runs of the other groups

    @property
    def balanced(self) -> bool:
        return any(group.unbalanced for group in self.sets)

    def label(self, configuration: tuple[str | None, ...]) -> str:
        pairs = zip(self.keys, configuration, strict=True)
        return " ".join(f"{key}={value}" for key, value in pairs if value) or "all runs"

    def score(self, run: Run, unseen: bool = False) -> float | None:
        if self.kind is Kind.SPLIT:
            spread = run.result.splits(self.balanced, unseen)
            return spread.mean if spread else None
        counts = run.result[self.kind].unseen if unseen else run.result[self.kind].confusion
        return score_of(counts, self.balanced)

    @cached_property
    def complete(self) -> dict[str, Floats]:
        """The scores of the configurations that ran on every set."""
        return {
            self.label(configuration): np.array([self.score(run) for run in runs if run], float)
            for configuration, runs in self.runs.items()
            if all(run and self.score(run) is not None for run in runs)
        }

    def unseen_mean(self, label: str) -> float | None:
        """The mean of a complete configuration on unseen rows, if it has twins on any set."""
        runs = next(runs for key, runs in self.runs.items() if self.label(key) == label)
        apart = np.array([run and self.score(run, unseen=True) for run in runs], float)
        merged = np.where(np.isnan(apart), self.complete[label], apart)
        return None if np.isnan(apart).all() else float(merged.mean())

    @cached_property
    def mean_ranks(self) -> dict[str, float]:
        from scipy.stats import rankdata

        if len(self.sets) < RANKED_FROM or len(self.complete) < 2:
            return {}
        ranks = rankdata(-np.round(list(self.complete.values()), 12), axis=0).mean(axis=1)
        return dict(
            sorted(zip(self.complete, ranks.tolist(), strict=True), key=lambda pair: pair[1])
        )

    @property
    def sets_needed(self) -> int:
        """With fewer, even a configuration that wins on every set could not be found better."""
        return 2 + int(np.log2(max(1, comb(len(self.complete), 2)) / paired.ALPHA))

    @cached_property
    def tests(self) -> dict[tuple[str, str], float]:
        """The Holm-adjusted p-value of Wilcoxon's signed-rank test, for each pair."""
        from scipy.stats import wilcoxon

        if len(self.mean_ranks) > TESTED_UP_TO or len(self.sets) < self.sets_needed:
            return {}
        pairs = list(combinations(self.mean_ranks, 2))
        gaps = [np.round(self.complete[a] - self.complete[b], 12) for a, b in pairs]
        p_values = [float(wilcoxon(gap).pvalue) if gap.any() else 1.0 for gap in gaps]
        return dict(zip(pairs, paired.holm(p_values), strict=True))

    @property
    def cliques(self) -> list[list[str]]:
        """The longest stretches of the ranking within which no pair differs."""
        names, found = list(self.mean_ranks), []
        reached = 0
        for start in range(len(names)):
            end = start + 1
            while end < len(names) and all(
                self.tests[name, names[end]] >= paired.ALPHA for name in names[start:end]
            ):
                end += 1
            if end > max(reached, start + 1):
                found.append(names[start:end])
            reached = max(reached, end)
        return found


def across(groups: Sequence[Group]) -> Across | None:
    """Of groups that only split the same data in other ways, the largest stands for it."""
    for kind in (Kind.TEST, Kind.SPLIT):
        by_data: dict[str, Group] = {}
        for group in _current(groups):
            if all(run.result.of(kind) for run in group.runs):
                by_data.setdefault(group.runs[0].identity.data_name, group)
        if len(by_data) > 1:
            sets = [by_data[name] for name in sorted(by_data, key=natural)]
            every, kept = (sum(len(group.runs) for group in own) for own in (groups, sets))
            return _across(sets, kind, every - kept)
    return None


def _current(groups: Sequence[Group]) -> list[Group]:
    """Without those whose file or plug-in was edited since: their settings give other data now."""
    latest: dict[tuple[str, ...], Group] = {}
    for group in sorted(groups, key=lambda group: max(run.started for run in group.runs)):
        splits = (f"{k}={v}" for k, v in sorted(group.shared.items()) if k.startswith("protocol"))
        latest[group.runs[0].identity.data_name, *splits] = group
    return [group for group in groups if any(group is kept for kept in latest.values())]


def _across(sets: Sequence[Group], kind: Kind, left_out: int) -> Across:
    def own(run: Run) -> dict[str, str]:
        return {k: v for k, v in run.identity.params.items() if not k.startswith(_OF_THE_DATA)}

    every = [own(run) for group in sets for run in group.runs]
    widths = {
        one["encoding.width"] for one in every if "encoding.width" in one
    }  # signals have none
    keys = [key for key in varying(every) if key != "encoding.width" or len(widths) > 1]
    table: dict[tuple[str | None, ...], list[Run | None]] = {}
    for place, group in enumerate(sets):
        for run in sorted(group.runs, key=lambda run: run.started):
            table.setdefault(tuple(map(own(run).get, keys)), [None] * len(sets))[place] = run

    def order(runs: Sequence[Run | None]) -> tuple[int, float]:
        found = [run.result.validation_score or 0 for run in runs if run]
        return -len(found), -round(fmean(found), 12)

    ordered = dict(sorted(table.items(), key=lambda item: order(item[1])))
    return Across(sets, keys, ordered, kind, left_out)
