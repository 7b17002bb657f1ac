"""A longer window drops groups that are too short, so lengths compete on those that all keep."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import reduce

import numpy as np

from parity_bench.compute.arrays import Rows
from parity_bench.result.evaluation import Evaluation, Result
from parity_bench.result.kinds import Kind
from parity_bench.result.run import Run


def common_to(groups: Iterable[Rows | None]) -> tuple[Rows | None, int]:
    """The groups that all of these have, or None if they have the same; and how many others."""
    each = [np.unique(own) for own in groups if own is not None]
    if not each:
        return None, 0
    common = reduce(np.intersect1d, each)
    others = len(reduce(np.union1d, each)) - len(common)
    return common if others else None, others


def common_groups(results: Sequence[Result], kind: Kind) -> tuple[Rows | None, int]:
    return common_to(e.groups for own in results for e in own.of(kind))


def on_groups(scored: Evaluation, groups: Rows | None) -> Evaluation:
    """As if only these groups had been scored."""
    if groups is None or (rows := scored.predictions) is None:
        return scored
    kept = rows.of(np.isin(np.asarray(rows.group), groups))
    counts = kept.confusion(len(scored.confusion.counts), of_folds=scored.share < 1)
    return replace(scored, confusion=counts, predictions=kept, roc_auc=None, recordings=None)


def left_out_note(count: int) -> str:
    return (
        f"Window lengths are compared on the groups that every length keeps, which drops {count:,} "
        "of them."
    )


def on_common_groups(runs: Sequence[Run]) -> list[Run]:
    """Runs on one data set, with the validation figures that they can be ranked by."""
    common, others = common_groups([run.result for run in runs], Kind.VALIDATION)
    if common is None or not len(common):
        return list(runs)
    found = []
    for run in runs:
        every = run.result.evaluations
        scored = tuple(on_groups(e, common) if e.kind is Kind.VALIDATION else e for e in every)
        result = replace(run.result, evaluations=scored)
        if np.isnan(result.validation_score or 0):  # the common groups hold only one class
            return list(runs)
        identity = replace(run.identity, notes=(*run.identity.notes, left_out_note(others)))
        found.append(replace(run, identity=identity, result=result))
    return found
