"""Choose on validation over a large grid, then test the winner alone."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from parity_bench.config.cache import JobCache
from parity_bench.config.compose import Composer
from parity_bench.config.grid import shared_by
from parity_bench.config.identity import identify_search, identify_winner
from parity_bench.config.job import Job
from parity_bench.config.search_grid import SINGLE_TEST, search_grid
from parity_bench.config.settings import Settings
from parity_bench.errors import InputError, describe
from parity_bench.jobs.candidates import Skipped, validate
from parity_bench.jobs.nested import Nested, check_nestable, nest, nested_id
from parity_bench.jobs.outcome import Outcome
from parity_bench.jobs.runner import Destination, Runner
from parity_bench.options.overrides import Point
from parity_bench.result.candidate import Ranking
from parity_bench.result.run import NESTED_FILE, SEARCH_FILE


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


def search(
    composer: Composer, cache: JobCache, overrides: Sequence[str], file: Path | None = None
) -> Searched:
    """`file` is a grid of the user's."""
    grid = search_grid(composer, cache, overrides, file)
    valid = _first_valid(grid, cache)

    def is_single(own: Settings) -> bool:
        return own.choices["protocol"] == SINGLE_TEST and "protocol" not in cache.given

    single = list(filter(is_single, grid))
    nested, skipped = _by_data([own for own in grid if not is_single(own)], cache)
    if not single and not nested:
        raise InputError(skipped[grid[0].overrides].cause)
    destination = Destination.of(grid[0])
    cache.unnamed = shared_by([settings.overrides for settings in grid])
    with Runner(cache, destination) as runner:
        runner.open()
        check = runner.process.check
        rankings, more = validate(single, cache, valid, check) if single else ([], {})
        if not rankings and not nested:
            raise InputError((skipped | more)[grid[0].overrides].cause)
        searches = [nest(jobs, check) for jobs in nested]

        from parity_bench.pages.frames import search_frame, to_csv

        tables = {one.winner.overrides: to_csv(search_frame(one)) for one in rankings}
        models = {}
        for ranking in rankings:
            with runner.outcome.attempt(point := ranking.winner.overrides):
                job = Job(composer.settings(point), cache)
                identity = identify_winner(job, len(ranking.candidates), overrides, file)
                models[point] = runner.store(job, identity, {SEARCH_FILE: tables[point]}).model
        for found in searches:
            point = found.winner.settings.overrides
            tables[point] = to_csv(search_frame(found.ranking))
            models[point] = found.result.model
            identity = identify_search(
                found.winner, found.jobs, nested_id(found.winner), overrides, file
            )
            files = {SEARCH_FILE: tables[point], NESTED_FILE: _record(found)}
            runner.store(found.winner, identity, files, found.result)
            rankings.append(found.ranking)
            skipped |= found.skipped
        return Searched(rankings, skipped | more, runner.account(), models, destination, tables)


def _by_data(
    grid: Sequence[Settings], cache: JobCache
) -> tuple[list[list[Job]], dict[Point, Skipped]]:
    """The jobs of each nested search, and the points whose data cannot be split so."""
    found: dict[str, list[Job]] = {}
    skipped = {}
    for settings in grid:
        job = Job(settings, cache)
        try:
            check_nestable(job.schedule)
            origin = job.data.origin  # a splitter of the user's cuts each length its own way
            key = repr([origin.id, job.protocol.params]) if origin else job.schedule.data_id
            found.setdefault(key, []).append(job)
        except InputError as error:
            skipped[settings.overrides] = Skipped(describe(error), crashed=False)
    return list(found.values()), skipped


def _record(found: Nested) -> bytes:
    """What `verify` and `predict` need."""
    record = {
        "candidates": [{"params": job.params, "config": job.recipe} for job in found.jobs],
        "winner": found.jobs.index(found.winner),
        "predicted": found.predicted.tolist(),
    }
    return json.dumps(record).encode()


def _first_valid(grid: Sequence[Settings], cache: JobCache) -> Job:
    """Look for one point that passes the quick checks, before the store is touched."""
    tried = Outcome(cache.launch)
    for settings in grid:
        with tried.attempt(settings.overrides):
            (job := Job(settings, cache)).check()
            return job
    raise InputError(tried.failures[grid[0].overrides])
