"""The same configurations on several data sets."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations
from math import comb

import numpy as np
import pandas as pd
from scipy import stats

from parity_bench.compute.arrays import Floats
from parity_bench.result import paired
from parity_bench.result.chance import Standing
from parity_bench.result.comparison import written
from parity_bench.result.kinds import Kind
from parity_bench.result.long_table import DATA_SET, view
from parity_bench.result.run import is_about_data, varying

RANKED_FROM = 5  # data sets
TESTED_UP_TO = 10  # configurations
_SIGN_FLIPS = 2**14  # all of them for up to 14 data sets


@dataclass(frozen=True, eq=False)
class Across:
    """`rows` is a view of the long table, with a row for each `configuration` and data set."""

    rows: pd.DataFrame
    keys: list[str]
    figure: str

    @cached_property
    def scores(self) -> pd.DataFrame:
        """A column for each configuration that ran on every set, and a row for each source."""
        held_out = self.rows.unseen.where(self.rows.leaks, self.rows.value)  # tests leave leaks out
        rows = self.rows.assign(value=held_out).dropna(subset="value")
        wide = rows.pivot_table("value", ["source", DATA_SET], "configuration", sort=False)
        return wide.dropna(axis=1).groupby("source").mean().round(12)

    @cached_property
    def mean_ranks(self) -> dict[str, float]:
        """The best first."""
        if len(self.scores) < RANKED_FROM or self.scores.shape[1] < 2:
            return {}
        ranks = self.scores.rank(axis=1, ascending=False).mean().sort_values(kind="stable")
        return {str(name): rank for name, rank in ranks.items()}

    @cached_property
    def above_chance(self) -> set[str]:
        """The configurations that beat chance on some data set."""
        return set(self.rows.configuration[self.rows.standing == Standing.ABOVE])

    @property
    def leaders(self) -> list[str]:
        """By mean rank, or with too few data sets for that, on validation. Several are tied."""
        means = self.rows.groupby("configuration").validation.first()
        found = self.mean_ranks or {n: -means[n] for n in self.scores.columns if means[n]}
        best = min(found.values(), default=None)
        return [name for name, own in found.items() if own == best and name in self.above_chance]

    @property
    def differences(self) -> list[tuple[str, str]]:
        """The pairs that clearly differ, each with the better one first."""
        clear = [pair for pair, p in self.tests.items() if p < paired.ALPHA]
        return [pair for pair in clear if pair[0] in self.above_chance]

    @property
    def sets_needed(self) -> int:
        """With fewer, even a configuration that wins on every set could not be found better."""
        return 2 + int(np.log2(max(1, comb(self.scores.shape[1], 2)) / paired.ALPHA))

    @cached_property
    def tests(self) -> dict[tuple[str, str], float]:
        """Wilcoxon's Holm-adjusted p-values, by the side that it favours and the other."""
        if len(self.mean_ranks) > TESTED_UP_TO or len(self.scores) < self.sets_needed:
            return {}
        found = {}
        for first, second in combinations(self.mean_ranks, 2):
            gaps = (self.scores[first] - self.scores[second]).round(12).to_numpy()
            lead, p = wilcoxon(gaps[gaps != 0])
            found[(first, second) if lead >= 0 else (second, first)] = p
        return dict(zip(found, paired.adjusted(list(found.values())), strict=True))

    @property
    def cliques(self) -> list[list[str]]:
        """The longest stretches of the ranking within which no pair differs."""
        differ = list(map(set, self.differences))
        names = list(self.mean_ranks)
        stretches = [names[a : b + 1] for a, b in combinations(range(len(names)), 2)]
        alike = [own for own in stretches if not any(pair <= set(own) for pair in differ)]
        return [own for own in alike if not any(set(own) < set(other) for other in alike)]


def wilcoxon(gaps: Floats) -> tuple[float, float]:
    """The sum of the signed ranks, and its p-value. SciPy's default is not exact under ties."""
    if len(gaps) < 2:
        return float(gaps.sum()), 1.0
    ranks = np.sign(gaps) * stats.rankdata(np.abs(gaps))
    if len(np.unique(np.abs(gaps))) == len(gaps):
        return float(ranks.sum()), float(stats.wilcoxon(gaps, method="exact").pvalue)
    flipped = stats.permutation_test(
        (ranks,),
        np.sum,
        permutation_type="samples",
        n_resamples=_SIGN_FLIPS,
        rng=np.random.default_rng(0),
    )
    return float(ranks.sum()), float(flipped.pvalue)


def across(table: pd.DataFrame) -> Across | None:
    """From the long table. Of groups that split one data set in other ways, the largest counts."""
    for kind in (Kind.TEST, Kind.SPLIT):
        rows = table[table.current & (table.kind == kind)]
        rows = rows[rows.group == rows.groupby(DATA_SET).group.transform("min")]
        if rows[DATA_SET].nunique() > 1:
            return _across(rows)
    return None


def _across(rows: pd.DataFrame) -> Across:
    runs = [entry.run for entry in rows.entry]
    settings = [_configuration(run.identity.params) for run in runs]
    widths = {own.get("encoding.width") for own in settings} - {None}  # signals have none
    keys = [key for key in varying(settings) if key != "encoding.width" or len(widths) > 1]
    rows = rows.assign(
        configuration=[written(own, keys) or "all runs" for own in settings],
        validation=[run.result.validation_score or 0 for run in runs],
        started=[run.started for run in runs],
    )
    rows = rows.sort_values("started", kind="stable")
    rows = rows.drop_duplicates(["configuration", DATA_SET], keep="last")
    means = rows.groupby("configuration").validation
    rows = rows.assign(sets=means.transform("size"), validation=means.transform("mean").round(12))
    rows = rows.sort_index().sort_values(["sets", "validation"], ascending=False, kind="stable")
    figure = "balanced_accuracy" if rows.unbalanced.any() else "accuracy"
    return Across(view(rows, figure), keys, figure)


def _configuration(params: Mapping[str, str]) -> dict[str, str]:
    return {k: v for k, v in params.items() if not (is_about_data(k) or k.startswith("protocol"))}
