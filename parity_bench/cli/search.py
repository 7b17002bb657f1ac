"""Choose on validation over a large grid, then test the winner alone."""

import sys
from argparse import Namespace
from collections.abc import Sequence

from parity_bench import limits
from parity_bench.cli.sweep import Outcome, check_jobs, run_jobs
from parity_bench.cli.tracking import Tracking
from parity_bench.config.compose import Composer
from parity_bench.config.grid import Point, expand
from parity_bench.config.job import Job
from parity_bench.config.validate import validate
from parity_bench.errors import InputError, as_input_error
from parity_bench.overrides import key_of
from parity_bench.report.leaderboard import candidates_table, run_table
from parity_bench.result.candidate import TIE_RULE, Candidate, rankings
from parity_bench.result.run import Run

GRID = ("wavelet=glob(*)", "boundary=glob(*)", "level=range(1,6)")
_LEADERS = 10
_TABLE = "search.csv"


def main(options: Namespace) -> int:
    composer = Composer(options.config_dir)
    points = _grid(composer, options.overrides)
    _refuse_if_hopeless(composer, points)
    with Tracking.of(composer, points[0]) as tracking:
        tracking.ready()
        with as_input_error():
            candidates, skipped = validate(composer, points)
        for reason in dict.fromkeys(skipped.values()):
            first, *more = (point for point, why in skipped.items() if why == reason)
            which = " ".join(first) + (f" and {len(more):,} more" if more else "")
            print(
                "Failed:" if reason.crashed else "Skipped:",
                f"{which}: {reason.cause}",
                file=sys.stderr,
            )

        from parity_bench.report.frames import search_frame, to_csv

        tables = {}
        for ranking in rankings(candidates):
            _print_leaders(ranking)
            tables[ranking[0].overrides] = {_TABLE: to_csv(search_frame(ranking))}
        winners = check_jobs(composer, list(tables))
        tracking.resume = False  # an earlier run of the winner would lack this search's table
        run_jobs(composer, options.overrides, winners, tracking, len(tables) > 1, tables)

    for run in winners.distinct:
        _print_winner(run)
    if winners.runs:
        print(f"{winners.summary} in {tracking}, with the whole table as {_TABLE}.")
    if winners.failures:
        print(
            winners.failure_report(), f"Its folder still has {_TABLE}.", sep="\n", file=sys.stderr
        )
    return bool(winners.failures) or any(reason.crashed for reason in skipped.values())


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


def _print_leaders(ranking: Sequence[Candidate]) -> None:
    best = ranking[0].validation.balanced_accuracy
    tied = sum(candidate.validation.balanced_accuracy == best for candidate in ranking)
    print(f"The leaders on validation, of {len(ranking):,} tried:")
    print(candidates_table(ranking, _LEADERS))
    ties = f"{tied:,} tied at {best:.2%}. Ties go to the {TIE_RULE}." if tied > 1 else "No tie."
    print(ties, end="\n\n", flush=True)


def _print_winner(run: Run) -> None:
    print(f"The winner, tested alone: {run.identity.name}", run_table(run.result), sep="\n")
    if "wide" in run.result:
        print("Whole width: integers drawn uniformly from all that the encoding can hold.")
    print(*run.identity.notes, f"Rerun it with: {run.identity.command}\n", sep="\n")
