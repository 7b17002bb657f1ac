"""Score the points of a search on validation rows, and rank them."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from math import isnan
from typing import cast

import numpy as np

from parity_bench.compute.arrays import Labels, Rows
from parity_bench.compute.parallel import process_map
from parity_bench.config.cache import JobCache, Schedule
from parity_bench.config.job import Job
from parity_bench.config.settings import Settings
from parity_bench.errors import InputError, describe
from parity_bench.jobs.sharing import SharedFeatures, family_of
from parity_bench.options.overrides import Point
from parity_bench.result.candidate import Candidate, Ranking, ranked
from parity_bench.result.confusion import FOLD_SHARE
from parity_bench.result.evaluation import Evaluation, Predictions
from parity_bench.result.lengths import common_to, on_groups
from parity_bench.result.run import CUT_KEYS, config_id

Check = Callable[[], None]  # is called between pieces of work, and may raise to stop them


@dataclass(frozen=True)
class Skipped:
    """Why a point has no score. One that means nothing is no failure, but one that crashed is."""

    cause: str
    crashed: bool


def cut_of(job: Job) -> str:
    return repr([job.settings.values["task"].get(key.removeprefix("task.")) for key in CUT_KEYS])


def candidate_of(job: Job, found: Evaluation) -> Candidate:
    if isnan(found.confusion.balanced_accuracy):
        raise InputError("The groups that every window keeps have one class. Drop the longest.")
    return Candidate(
        job.settings.overrides,
        job.params,
        config_id(job.params),
        job.schedule.data_id,
        validation=found.confusion,
        roc_auc=found.roc_auc,
        features=job.extractor.width,
        hits=np.packbits(cast("Predictions", found.predictions).correct).tobytes(),
        unseen=found.unseen,
        cut=cut_of(job),
    )


def score_all(
    grid: Sequence[Settings],
    job_at: Callable[[int], Job],
    score: Callable[[Job], Candidate],
    valid: Job,
    check: Check,
) -> list[Candidate | Skipped]:
    """Each job is built where it is scored. `valid` shows how much memory one takes."""
    known: dict[tuple[str, str], Candidate] = {}  # many points differ only in idle settings

    def attempt(index: int) -> Candidate | Skipped:
        try:
            (job := job_at(index)).check()
            if (key := (config_id(job.params), job.schedule.data_id)) not in known:
                known[key] = score(job)
        except Exception as error:
            return Skipped(describe(error), crashed=not isinstance(error, InputError))
        return replace(known[key], overrides=job.settings.overrides)

    each = 24 * len(valid.data) * valid.extractor.width + 100 * len(valid.data)
    families: dict[str, list[int]] = defaultdict(list)  # neighbours can share their features
    for at, settings in enumerate(grid):
        families[family_of(settings)].append(at)
    order = [at for own in families.values() for at in own]
    found = {}
    for at, one in zip(order, process_map(attempt, order, "searching", each), strict=True):
        check()
        found[at] = one
    return [found[at] for at in range(len(grid))]


def distinct(found: Sequence[Candidate | Skipped]) -> list[Candidate]:
    """The first of each configuration."""
    first: dict[tuple[str, str], Candidate] = {}
    for one in found:
        if isinstance(one, Candidate):
            first.setdefault((one.config_id, one.data_id), one)
    return list(first.values())


def validate(
    grid: Sequence[Settings], cache: JobCache, valid: Job, check: Check = lambda: None
) -> tuple[list[Ranking], dict[Point, Skipped]]:
    """Score the grid on validation rows. No test row is scored, or even handed to a model."""
    shared = _shared_groups(grid, cache)
    features = SharedFeatures(grid)

    def score(job: Job) -> Candidate:
        bench = job.validation_bench
        (found,) = bench.pool([bench.trials], features.of(job, bench.data.inputs))
        narrowed = on_groups(found, shared.get(job.schedule.data_id, (None, 0))[0])
        return candidate_of(job, replace(narrowed, roc_auc=found.roc_auc))

    found = score_all(grid, lambda at: Job(grid[at], cache), score, valid, check)
    by_point = {settings.overrides: settings for settings in grid}
    rankings = []
    for own in ranked(distinct(found)):
        kept, left_out = shared.get(own[0].data_id, (None, 0))
        cuts = {one.cut: by_point[one.overrides] for one in own}
        schedules = {
            cut: Job(settings, cache).schedule.validation for cut, settings in cuts.items()
        }
        rows = {cut: scored_rows(schedule, kept) for cut, schedule in schedules.items()}
        share = FOLD_SHARE if len(schedules[own[0].cut].trials) > 1 else 1
        rankings.append(Ranking(own, rows, share, left_out))
    points = (settings.overrides for settings in grid)
    return rankings, {
        p: one for p, one in zip(points, found, strict=True) if isinstance(one, Skipped)
    }


def _shared_groups(grid: Sequence[Settings], cache: JobCache) -> dict[str, tuple[Rows | None, int]]:
    """For each data set that is cut into windows, what `common_to` says of its lengths."""
    cut = (own for own in grid if "window" in own.values["task"])
    found = defaultdict(list)
    for settings in {
        repr([own.values["task"], own.values["protocol"]]): own for own in cut
    }.values():
        with suppress(InputError):  # the search reports such a point as skipped
            schedule = Job(settings, cache).schedule
            found[schedule.data_id].append(schedule.validation.data.groups)
    return {data_id: common_to(groups) for data_id, groups in found.items()}


def scored_rows(schedule: Schedule, kept: Rows | None = None) -> tuple[Labels, Rows | None]:
    """Their labels and their groups, in the order of a candidate's hits."""
    rows = np.concatenate([np.asarray(t.rows) for t in schedule.trials])
    units = schedule.data.units
    if units is None:
        return schedule.data.labels[rows], None
    rows = rows if kept is None else rows[np.isin(units[rows], kept)]
    return schedule.data.labels[rows], units[rows]
