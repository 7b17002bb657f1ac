"""Choose on validation over a large grid, then test the winner alone."""

import logging
import sys
from argparse import Namespace
from collections.abc import Sequence
from dataclasses import replace

from parity_bench import limits
from parity_bench.cli.sweep import Outcome, check_jobs, run_jobs
from parity_bench.cli.tracking import Tracking
from parity_bench.config.compose import Composer
from parity_bench.config.grid import Point, expand, key_of
from parity_bench.config.identity import config_id, data_id
from parity_bench.config.job import Job
from parity_bench.errors import InputError
from parity_bench.parallel import thread_map
from parity_bench.report.leaderboard import candidates_table, run_table
from parity_bench.result.candidate import TIE_RULE, Candidate, rankings
from parity_bench.result.run import Run

GRID = ("wavelet=glob(*)", "boundary=glob(*)", "level=range(1,6)")
_LEADERS = 10


def main(options: Namespace) -> int:
    logging.captureWarnings(True)
    composer = Composer(options.config_dir)
    points = _grid(composer, options.overrides)
    _refuse_if_hopeless(composer, points)
    with Tracking.of(composer, points[0]) as tracking:
        tracking.open()
        candidates, skipped = _validate(composer, points)
        ranked = rankings(candidates)

        from parity_bench.report.frames import search_frame, to_csv

        tables = {r[0].overrides: {"search.csv": to_csv(search_frame(r))} for r in ranked}
        winners = check_jobs(composer, list(tables))
        tracking.resume = False  # an earlier run of the winner would lack this search's table
        run_jobs(composer, options.overrides, winners, tracking, len(tables) > 1, tables)

    for ranking in ranked:
        if run := winners.runs.get(ranking[0].overrides):
            _print_ranking(ranking, run)
    print(f"{winners.summary} in {tracking}, with the whole table as search.csv.")
    skipped.failures |= winners.failures
    for cause in dict.fromkeys(skipped.failures.values()):
        first, *more = (point for point, why in skipped.failures.items() if why == cause)
        print(f"Skipped {' '.join(first)} and {len(more):,} more: {cause}", file=sys.stderr)
    return bool(winners.failures)


def _grid(composer: Composer, overrides: Sequence[str]) -> list[Point]:
    """A sweep override replaces the default grid, and a single value pins one of its keys."""
    if any(key_of(line) == "protocol" and line != "protocol=selected" for line in overrides):
        raise InputError("search has its own protocol. Leave out protocol=; protocol.seed= works.")
    own_grid = composer.sweeps(overrides) or any(
        composer.parse(line).is_sweep_override() for line in overrides
    )
    lines = [*([] if own_grid else GRID), "clusterer=exact", *overrides, "protocol=selected"]
    return expand(composer, lines, limits.SEARCH_POINTS)


def _refuse_if_hopeless(composer: Composer, points: Sequence[Point]) -> None:
    """Look for one point that passes the quick checks, before the store is touched."""
    tried = Outcome()
    for point in points:
        job = Job(composer, point)
        with tried.attempt(point):
            job.check()
            return
    raise InputError(tried.failures[points[0]])


def _validate(composer: Composer, points: Sequence[Point]) -> tuple[list[Candidate], Outcome]:
    """Score each distinct point on validation rows. No test row is even encoded."""
    skipped = Outcome()
    known: dict[tuple[str, str], Candidate] = {}

    def validate(point: Point) -> tuple[tuple[str, str], Candidate] | None:
        with skipped.attempt(point):
            job = Job(composer, point)
            experiment = job.experiment
            key = config_id(job), data_id(job)
            if key not in known:
                found = experiment.validation_only().run()["val"]
                features, area = len(job.extractor.columns), found.roc_auc or 0.0
                known[key] = Candidate(point, job.params, key[1], found.confusion, area, features)
            return key, replace(known[key], overrides=point)
        return None

    for point in points:
        composer.compose(point)  # Hydra's composition is not safe on threads, and this caches it
    # The first point loads the data, the splits and the libraries that all the threads share.
    results = [validate(points[0]), *thread_map(validate, points[1:], "searching")]
    distinct: dict[tuple[str, str], Candidate] = {}
    for key, candidate in filter(None, results):
        distinct.setdefault(key, candidate)
    if not distinct:
        raise InputError(skipped.failures[points[0]])
    return list(distinct.values()), skipped


def _print_ranking(ranking: Sequence[Candidate], run: Run) -> None:
    best = ranking[0].validation.balanced_accuracy
    tied = sum(candidate.validation.balanced_accuracy == best for candidate in ranking)
    print(f"The leaders of {len(ranking):,} configurations, on validation:")
    print(candidates_table(ranking, _LEADERS))
    print(f"{tied:,} tied at {best:.2%}. Ties go to the {TIE_RULE}." if tied > 1 else "No tie.")
    print(f"\nThe winner, tested alone: {run.identity.name}", run_table(run.result), sep="\n")
    if "wide" in run.result:
        print("Whole width: integers drawn uniformly from all that the encoding can hold.")
    print(*run.identity.notes, f"Rerun it with: {run.identity.command}\n", sep="\n")
