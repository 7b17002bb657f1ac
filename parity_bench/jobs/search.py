"""Choose on validation over a large grid, then test the winner alone."""

from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from math import isnan
from typing import Any, cast

import numpy as np

from parity_bench import limits
from parity_bench.arrays import Labels, Rows
from parity_bench.config.compose import Composer
from parity_bench.config.grid import expand, is_sweep, with_protocol
from parity_bench.config.job import Job
from parity_bench.config.parts import Parts, Schedule
from parity_bench.config.settings import Settings
from parity_bench.errors import InputError, describe
from parity_bench.jobs.outcome import Outcome
from parity_bench.jobs.runner import Destination, Runner
from parity_bench.overrides import Point
from parity_bench.parallel import process_map
from parity_bench.result.candidate import Candidate, Ranking, ranked
from parity_bench.result.confusion import FOLD_SHARE
from parity_bench.result.evaluation import Predictions
from parity_bench.result.kinds import Kind
from parity_bench.result.lengths import common_to, on_groups
from parity_bench.result.run import CUT_KEYS, SEARCH_FILE, config_id

GRID = ("wavelet=glob(*)", "boundary=glob(*)", "level=range(1,6)")


@dataclass(frozen=True)
class Skipped:
    """Why a point has no score. One that means nothing is no failure, but one that crashed is."""

    cause: str
    crashed: bool


@dataclass(frozen=True)
class Searched:
    """`outcome` holds the winners' runs, and `models` their frozen models."""

    rankings: Sequence[Ranking]
    skipped: dict[Point, Skipped]
    outcome: Outcome
    models: dict[Point, Any]
    destination: Destination
    tables: dict[Point, bytes]  # each winner's search.csv

    @property
    def omissions(self) -> list[str]:
        """A line for each reason why points have no score."""
        lines = []
        for reason in dict.fromkeys(self.skipped.values()):
            first, *more = (point for point, why in self.skipped.items() if why == reason)
            which = " ".join(first) + (f" and {len(more):,} more" if more else "")
            lines.append(f"{'Failed' if reason.crashed else 'Skipped'}: {which}: {reason.cause}")
        return lines


def search(composer: Composer, parts: Parts, overrides: Sequence[str]) -> Searched:
    grid = [composer.settings(point) for point in grid_of(composer, overrides)]
    valid = _first_valid(grid, parts)
    # An earlier run of the winner would lack this search's table.
    destination = replace(Destination.of(grid[0]), resume=False)
    with Runner(parts, destination) as runner:
        runner.open()
        rankings, skipped = validate(grid, parts, valid, runner)

        from parity_bench.report.frames import search_frame, to_csv

        tables = {one.winner.overrides: to_csv(search_frame(one)) for one in rankings}
        runner.plan(map(composer.settings, tables))
        models = runner.run_here({point: {SEARCH_FILE: own} for point, own in tables.items()})
        return Searched(rankings, skipped, runner.account(), models, destination, tables)


def grid_of(composer: Composer, overrides: Sequence[str]) -> list[Point]:
    """A sweep override replaces the default grid, and a single value pins one of its keys."""
    lines = with_protocol(overrides, "selected", "search")
    own = any(composer.parse(line).is_sweep_override() for line in overrides)
    default = () if own or is_sweep(composer, lines) else GRID
    return expand(composer, [*default, "clusterer=exact", *lines], limits.SEARCH_POINTS)


def _first_valid(grid: Sequence[Settings], parts: Parts) -> Job:
    """Look for one point that passes the quick checks, before the store is touched."""
    tried = Outcome(parts.launch)
    for settings in grid:
        with tried.attempt(settings.overrides):
            (job := Job(settings, parts)).check()
            return job
    raise InputError(tried.failures[grid[0].overrides])


def validate(
    grid: Sequence[Settings], parts: Parts, valid: Job, runner: Runner | None = None
) -> tuple[list[Ranking], dict[Point, Skipped]]:
    """Score the grid on validation rows. No test row is scored, or even handed to a model."""
    known: dict[tuple[str, str], Candidate] = {}  # many points differ only in idle settings
    shared = _shared_groups(grid, parts)

    def candidate(index: int) -> Candidate | Skipped:
        job, point = Job(grid[index], parts), grid[index].overrides
        try:
            bench = job.validation_bench
            if (key := (config_id(job.params), job.schedule.data_id)) not in known:
                found = bench.run()[Kind.VALIDATION]
                narrowed = on_groups(found, shared.get(key[1], (None, 0))[0])
                found = replace(narrowed, roc_auc=found.roc_auc)
                if isnan(found.confusion.balanced_accuracy):
                    raise InputError(
                        "The groups that every window keeps have one class. Drop the longest."
                    )
                known[key] = Candidate(
                    point,
                    job.params,
                    *key,
                    validation=found.confusion,
                    roc_auc=found.roc_auc or 0.0,
                    features=job.extractor.layout.width,
                    hits=np.packbits(cast("Predictions", found.predictions).correct).tobytes(),
                    unseen=found.unseen,
                    cut=repr([job.params.get(name) for name in CUT_KEYS]),
                )
        except Exception as error:
            return Skipped(describe(error), crashed=not isinstance(error, InputError))
        return replace(known[key], overrides=point)

    each = 24 * len(valid.data) * valid.extractor.layout.width + 100 * len(valid.data)
    candidates: dict[tuple[str, str], Candidate] = {}
    skipped = {}
    results = process_map(candidate, range(len(grid)), "searching", each)
    for settings, found in zip(grid, results, strict=True):
        if runner:
            runner.process.check()
        if isinstance(found, Skipped):
            skipped[settings.overrides] = found
        else:
            candidates.setdefault((found.config_id, found.data_id), found)
    if not candidates:
        raise InputError(skipped[grid[0].overrides].cause)
    by_point = {settings.overrides: settings for settings in grid}
    rankings = []
    for own in ranked(list(candidates.values())):
        kept, left_out = shared.get(own[0].data_id, (None, 0))
        cuts = {one.cut: by_point[one.overrides] for one in own}
        schedules = {
            cut: Job(settings, parts).schedule.validation for cut, settings in cuts.items()
        }
        rows = {cut: _scored_rows(schedule, kept) for cut, schedule in schedules.items()}
        share = FOLD_SHARE if len(schedules[own[0].cut].trials) > 1 else 1
        rankings.append(Ranking(own, rows, share, left_out))
    return rankings, skipped


def _shared_groups(grid: Sequence[Settings], parts: Parts) -> dict[str, tuple[Rows | None, int]]:
    """For each data set that is cut into windows, what `common_to` says of its lengths."""
    cut = (own for own in grid if "window" in own.values["task"])
    found = defaultdict(list)
    for settings in {
        repr([own.values["task"], own.values["protocol"]]): own for own in cut
    }.values():
        with suppress(InputError):  # the search reports such a point as skipped
            schedule = Job(settings, parts).schedule
            found[schedule.data_id].append(schedule.validation.data.groups)
    return {data_id: common_to(groups) for data_id, groups in found.items()}


def _scored_rows(schedule: Schedule, kept: Rows | None) -> tuple[Labels, Rows | None]:
    """Their labels and their groups, in the order of a candidate's hits."""
    rows, units = np.concatenate([np.asarray(t.rows) for t in schedule.trials]), schedule.data.units
    if units is None:
        return schedule.data.labels[rows], None
    rows = rows if kept is None else rows[np.isin(units[rows], kept)]
    return schedule.data.labels[rows], units[rows]
