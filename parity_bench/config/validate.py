"""Score the points of a search on validation rows. No test row is even encoded."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import lru_cache, partial

from parity_bench.config.compose import Composer
from parity_bench.config.grid import Point
from parity_bench.config.identity import config_id, data_id
from parity_bench.config.job import Job
from parity_bench.errors import InputError, describe
from parity_bench.parallel import process_map
from parity_bench.result.candidate import Candidate


@dataclass(frozen=True)
class Skipped:
    """Why a point has no score. One that means nothing is no failure, but one that crashed is."""

    cause: str
    crashed: bool


def validate(
    composer: Composer, points: Sequence[Point]
) -> tuple[list[Candidate], dict[Point, Skipped]]:
    """The distinct candidates in the grid's order, and why each other point was skipped."""
    for point in points:
        composer.compose(point)  # refuses unknown names, and fills caches that threads share
    results = process_map(partial(_candidate, composer), points, "searching")
    candidates: dict[tuple[str, str], Candidate] = {}
    skipped = {}
    for point, found in zip(points, results, strict=True):
        if isinstance(found, Skipped):
            skipped[point] = found
        else:
            candidates.setdefault((found.config_id, found.data_id), found)
    if not candidates:
        raise InputError(skipped[points[0]].cause)
    return list(candidates.values()), skipped


def _candidate(composer: Composer, point: Point) -> Candidate | Skipped:
    logging.captureWarnings(True)
    composer.prepare()
    try:
        job = Job(composer, point)
        experiment, known = job.experiment, _known(composer)
        if (key := (config_id(job), data_id(job))) not in known:
            found = experiment.validation_only().run()["val"]
            area, features = found.roc_auc or 0.0, len(job.extractor.columns)
            known[key] = Candidate(point, job.params, *key, found.confusion, area, features)
    except Exception as error:
        return Skipped(describe(error), crashed=not isinstance(error, InputError))
    return replace(known[key], overrides=point)


@lru_cache(maxsize=1)
def _known(composer: Composer) -> dict[tuple[str, str], Candidate]:
    """What this process has scored: many points may differ only in settings without effect."""
    return {}
