"""A nested search: every fold is tested by a winner that was chosen without it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, cast

import numpy as np

from parity_bench.compute.arrays import Labels, Rows
from parity_bench.config.cache import Schedule
from parity_bench.config.job import Job
from parity_bench.errors import InputError
from parity_bench.jobs.candidates import (
    Check,
    Skipped,
    candidate_of,
    cut_of,
    distinct,
    score_all,
    scored_rows,
)
from parity_bench.jobs.sharing import SharedFeatures
from parity_bench.options.overrides import Point
from parity_bench.protocol.splitting import all_rows, check_groups, without_links
from parity_bench.protocol.trial import Trial, are_folds
from parity_bench.protocol.trials import validation_folds
from parity_bench.result.candidate import Candidate, Ranking, in_order
from parity_bench.result.chance import evidence
from parity_bench.result.confusion import FOLD_SHARE
from parity_bench.result.evaluation import Evaluation, Predictions, Result
from parity_bench.result.kinds import Kind
from parity_bench.result.lengths import common_to
from parity_bench.result.run import digest

if TYPE_CHECKING:
    from sklearn.pipeline import Pipeline

_FEWEST = 3  # groups of a class: one each to train, choose and test


@dataclass(frozen=True, eq=False)
class Nested:
    """`jobs` are the candidates in the grid's order, and `winner` was chosen on all the groups.

    `result` has that winner's validation figure and its model, and the search's test figure.
    `predicted` is what that model says of the rows that it was fitted on.
    """

    jobs: list[Job]
    winner: Job
    ranking: Ranking
    result: Result
    predicted: Labels
    skipped: dict[Point, Skipped]


def check_nestable(schedule: Schedule) -> None:
    if not are_folds(schedule.data, schedule.trials):
        raise InputError(
            "search has its own protocol. Leave out protocol=, or give selected for a single test "
            "set, or for a nested search leave_group_out, kfold or a splitter that scores each "
            "row once."
        )
    check_groups(schedule.data, _FEWEST, "A nested search")


def nested_id(job: Job) -> str:
    """The data_id of a search that has this job's folds as its outer ones."""
    return digest(job.schedule.data_id.encode(), b"nested")


@dataclass(frozen=True, eq=False)
class _Plan:
    """`outer` holds the outer folds as validation trials."""

    outer: Schedule
    seed: int
    features: SharedFeatures

    @cached_property
    def inner(self) -> list[list[Trial]]:
        """For each outer fold, folds of its training rows alone."""
        data = self.outer.data
        try:
            return [validation_folds(data, t.train, self.seed) for t in self.outer.trials]
        except InputError:
            raise InputError(
                "An outer fold leaves a class too few groups to choose a winner on. Use more "
                "folds, as protocol=leave_group_out does."
            ) from None

    def evaluations(self, job: Job, folds: Sequence[Sequence[Trial]]) -> list[Evaluation]:
        """One for each list of folds."""
        return job.bench_of(self.outer).pool(folds, self.features.of(job, self.outer.data.inputs))


def nest(jobs: Sequence[Job], check: Check = lambda: None) -> Nested:
    """The jobs share their data, but for the length of their windows, and their protocol."""
    plans, left_out = _plans(jobs)

    def score(job: Job) -> Candidate:
        plan = plans[cut_of(job)]
        outer, *inner = plan.evaluations(job, [plan.outer.trials, *plan.inner])
        within = tuple((one.confusion.balanced_accuracy, one.roc_auc) for one in inner)
        return replace(candidate_of(job, outer), within=within)

    found = score_all([job.settings for job in jobs], jobs.__getitem__, score, jobs[0], check)
    pairs = list(zip(jobs, found, strict=True))
    skipped = {job.settings.overrides: one for job, one in pairs if isinstance(one, Skipped)}
    if len(skipped) == len(jobs):
        raise InputError(skipped[jobs[0].settings.overrides].cause)
    if {one.cut for one in distinct(found)} != plans.keys():  # that length must drop no group
        again = nest([job for job, one in pairs if isinstance(one, Candidate)], check)
        return replace(again, skipped=again.skipped | skipped)
    job_of = {one.config_id: job for job, one in reversed(pairs) if isinstance(one, Candidate)}
    candidates = distinct(found)
    chosen = [in_order(candidates, fold)[0] for fold in range(len(candidates[0].within))]
    order = in_order(candidates)
    scored: dict[str, list[Evaluation]] = {}
    for one in {own.config_id: own for own in (order[0], *chosen)}.values():
        plan = plans[one.cut]
        scored[one.config_id] = plan.evaluations(
            job_of[one.config_id], [[t] for t in plan.outer.trials]
        )
        check()

    from parity_bench.protocol.bench import pooled

    winner = job_of[order[0].config_id]
    test = pooled([scored[one.config_id][fold] for fold, one in enumerate(chosen)])
    evaluations = pooled(scored[order[0].config_id]), replace(test, kind=Kind.TEST)
    model, predicted = final_model(winner)
    rows = {cut: scored_rows(plan.outer) for cut, plan in plans.items()}
    result = Result(evaluations, winner.data.classes, model, group_names=winner.data.group_names)
    ids = [one.config_id for one in chosen]
    return Nested(
        [job_of[one.config_id] for one in candidates],
        winner,
        Ranking(order, rows, FOLD_SHARE, left_out, ids, evidence(result, nested=True)),
        result,
        predicted,
        skipped,
    )


def final_model(job: Job) -> tuple["Pipeline", Labels]:
    """Fitted on all the rows, and what it predicts for them. That is a check, never a figure."""
    rows = all_rows(job.data)
    result = replace(job.bench, trials=[Trial(Kind.IN_SAMPLE, rows, rows)]).run()
    return result.model, cast("Predictions", result[Kind.IN_SAMPLE].predictions).predicted


def _plans(jobs: Sequence[Job]) -> tuple[dict[str, _Plan], int]:
    """By the length of the window; and how many groups are too short for some of the lengths."""
    schedules = {cut_of(job): job.schedule for job in jobs}
    first = next(iter(schedules.values()))
    seed = jobs[0].shared("protocol")["seed"]
    kept, left_out = common_to(own.data.groups for own in schedules.values())
    plans = {}
    features = SharedFeatures([job.settings for job in jobs])
    for cut, own in schedules.items():
        if len(schedules) > 1:
            own = _like(first, own, kept)
        check_nestable(own)
        trials = [Trial(Kind.VALIDATION, trial.train, trial.scored) for trial in own.trials]
        plans[cut] = _Plan(Schedule(own.data, trials), seed, features)
        _ = plans[cut].inner  # before any process is forked
    return plans, left_out


def _like(first: Schedule, own: Schedule, kept: Rows | None) -> Schedule:
    """Windows of another length, in the groups that all keep and in the folds of `first`."""
    data = own.data
    if kept is not None:
        data = data.subset(all_rows(data)[np.isin(np.asarray(data.groups), kept)])
    rows = all_rows(data)
    trials = []
    for trial in first.trials:
        aside = np.isin(np.asarray(data.groups), np.asarray(first.data.groups)[trial.rows])
        if aside.any():
            trials.append(
                Trial(trial.kind, without_links(data, rows[~aside], rows[aside]), rows[aside])
            )
    return Schedule(data, trials)
