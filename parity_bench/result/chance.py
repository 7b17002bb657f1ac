"""Whether a run does better than chance. No winner is named among runs that do not."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from enum import Enum
from statistics import fmean

import numpy as np
from scipy import special

from parity_bench.compute.arrays import Floats
from parity_bench.result import paired
from parity_bench.result.confusion import Confusion
from parity_bench.result.evaluation import Result
from parity_bench.result.kinds import Kind
from parity_bench.result.paired import ALPHA, Hits

_BELOW = 0.001  # stricter, since folds on noise lean below chance


class Standing(Enum):
    ABOVE = "above"
    NOT_ABOVE = "not above"
    BELOW = "below"
    TOO_FEW = "too few to test"  # even perfect predictions would not pass the test


@dataclass(frozen=True)
class Evidence:
    """The one-sided p-value, and the one that perfect predictions would get."""

    p: float
    best_p: float


def standings(found: Sequence[Evidence], tried: Sequence[int]) -> list[Standing]:
    """Holm's correction runs over them all. Each was chosen as the best of so many `tried`."""
    p_values = paired.adjusted([min(1, one.p * n) for one, n in zip(found, tried, strict=True)])

    def standing(one: Evidence, count: int, p: float) -> Standing:
        if p < ALPHA:
            return Standing.ABOVE
        if (1 - one.p) * len(found) < _BELOW:
            return Standing.BELOW
        return Standing.TOO_FEW if one.best_p * count * len(found) >= ALPHA else Standing.NOT_ABOVE

    return list(map(standing, found, tried, p_values))


def evidence(result: Result, nested: bool = False) -> Evidence | None:
    """From validation, or else from the splits, or else from test. None with none of them.

    A nested search is judged on test, since its validation figure is the best of many.
    """
    if Kind.VALIDATION not in result and result.splits():
        return _on_splits(result)
    validation = [] if nested else result.of(Kind.VALIDATION)
    if not (found := validation or result.of(Kind.TEST)):
        return None
    scored = found[0]
    rows = scored.predictions
    if rows is None or rows.group is None:
        return on_rows(scored.confusion, None, scored.confusion.effective)
    return on_rows(scored.confusion, Hits(rows.correct, rows.label, rows.group), scored.share)


def on_rows(counts: Confusion, grouped: Hits | None, share: float) -> Evidence:
    """Each row counts as this `share` of one, as those of folds do."""
    perfect_counts = Confusion(np.diag(counts.sizes))
    perfect_hits = replace(grouped, correct=np.ones(len(grouped.labels))) if grouped else None
    return Evidence(_p(counts, grouped, share), _p(perfect_counts, perfect_hits, share))


def _p(counts: Confusion, grouped: Hits | None, share: float) -> float:
    """By chance, a class is recalled as often as it is predicted for any row.

    The lead over that must stand out from the largest of several estimates of its variance.
    """
    guessed = counts.counts.sum(axis=0) / counts.rows
    present = counts.sizes > 0
    sizes = counts.sizes[present]
    hits = counts.counts.diagonal()[present]
    rates = guessed[present]
    lead = (hits / sizes - rates).mean()
    if abs(lead) < 1e-12:
        return 0.5
    squares = np.maximum(
        hits * (1 - rates) ** 2 + (sizes - hits) * rates**2, sizes * rates * (1 - rates)
    )
    variance = (squares / (len(sizes) * sizes) ** 2).sum()
    if grouped is None:
        return float(special.ndtr(-lead / np.sqrt(variance / share)))
    weights = grouped.weights
    groups = np.unique(np.asarray(grouped.groups), return_inverse=True)[1]
    gains = weights * (grouped.correct - guessed[grouped.labels])
    # All of a group's rows of one class may be right or wrong together.
    cells = np.bincount(groups * len(guessed) + grouped.labels, gains)
    variance = max(variance / share, np.square(cells).sum())
    if (count := groups.max() + 1) < 2:
        return 0.5
    between = np.square(np.bincount(groups, gains - lead * weights)).sum() * count / (count - 1)
    tails = (
        0.5 ** np.count_nonzero(cells),  # few of them can all be right by luck
        special.ndtr(-abs(lead) / np.sqrt(variance)),
        special.stdtr(count - 1, -abs(lead) / np.sqrt(between / share + 1e-300)),
    )
    return float(max(tails) if lead > 0 else 1 - max(tails))


def _on_splits(result: Result) -> Evidence:
    counts = [split.confusion for split in result.of(Kind.SPLIT)]
    levels = np.full(len(counts), counts[0].chance)
    if result.splits(balanced=True):
        levels = np.array([1 / np.count_nonzero(own.sizes) for own in counts])
    ratio, step = overlap(result)
    step = min(1, step / fmean(own.effective for own in counts))

    def one_sided(leads: Floats) -> float:
        found = paired.corrected_t(leads, ratio, step, alone=True)
        return found.p / 2 if found.value > 0 else 1 - found.p / 2

    return Evidence(one_sided(np.array(result.split_scores) - levels), one_sided(1 - levels))


def overlap(result: Result) -> tuple[float, float]:
    """The splits' scored rows over their training rows, and how far one row can move a score."""
    splits = result.of(Kind.SPLIT)
    sizes = splits[0].confusion.sizes
    ratio = fmean(split.confusion.rows / split.training_rows for split in splits)
    return ratio, float(1 / (np.count_nonzero(sizes) * sizes[sizes > 0].min()))
