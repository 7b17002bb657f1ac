"""The function that Hydra calls for each job, in this process or in a launcher's worker."""

import logging
import signal
from dataclasses import dataclass, field, replace
from functools import lru_cache
from pathlib import Path
from typing import Any

from hydra.core.hydra_config import HydraConfig
from omegaconf import DictConfig, OmegaConf

from parity_bench.config.cache import JobCache
from parity_bench.config.job import Job
from parity_bench.config.settings import Settings, typed
from parity_bench.config.sources import Sources
from parity_bench.config.steps import Step
from parity_bench.errors import InputError, JobError, StoreError, describe
from parity_bench.jobs.runner import Destination, Runner
from parity_bench.jobs.stopping import raise_on_signals
from parity_bench.pages.leaderboard import run_table
from parity_bench.result.kinds import Kind
from parity_bench.tracker.location import VARIABLE, Location

RESULT_FILE = "result.txt"


@dataclass(frozen=True)
class Ticket:
    """What a worker needs. Launchers pickle it to disk, so a password is blotted out of it."""

    sources: Sources
    launch: str
    destination: Destination
    unnamed: frozenset[str]
    given: dict[str, dict[str, Step]] = field(compare=False)


class JobFunction:
    """Runs and stores the config that Hydra hands over, and returns its validation score.

    `planned` says that our sweeper has already checked the jobs and left out the finished ones.
    `optimised` says that a sweeper steers by the returned score.
    """

    def __init__(self, runner: Runner, planned: bool, optimised: bool) -> None:
        self.runner: Runner | None = runner
        self.planned = planned
        self.optimised = optimised
        place = runner.destination.location
        public = replace(runner.destination, location=replace(place, uri=place.redact(place.uri)))
        cache = runner.cache
        self._ticket = Ticket(cache.sources, cache.launch, public, cache.unnamed, cache.given)

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"runner": None}

    def __call__(self, config: DictConfig) -> float | None:
        hydra = HydraConfig.get()
        folder = Path(hydra.runtime.output_dir)
        try:
            return self._run(config, Settings.from_hydra(config, hydra), folder)
        except Exception as error:
            # A store's error keeps its original, and perhaps a password, as its context.
            logging.getLogger(__name__).error(error, exc_info=not isinstance(error, StoreError))
            expected = isinstance(error, InputError | StoreError)
            cause = describe(error) + ("" if expected else f" (traceback in {folder})")
        if self.runner:
            self.runner.outcome.failures[typed(hydra.overrides.task)] = cause
        raise JobError(cause)  # a plug-in's own exception might not survive pickling

    def _run(self, config: DictConfig, settings: Settings, folder: Path) -> float | None:
        runner = self.runner or _worker(self._ticket, _location(self._ticket, config))
        if self.optimised:
            check_optimisable(Job(settings, runner.cache))
        result = runner.run(settings, planned=self.planned)
        if self.runner is None:
            runner.wait()  # the worker may end as soon as it returns
        (folder / RESULT_FILE).write_text(f"{run_table(result)}\n", encoding="utf-8")
        return result.validation_score


def check_optimisable(job: Job) -> None:
    try:
        trials = job.schedule.trials
    except InputError:
        return  # it fails for that reason when it runs, unless the sweeper supplies what it lacks
    if not any(trial.kind is Kind.VALIDATION for trial in trials):
        raise InputError(
            f"protocol={job.protocol.step.name} has no validation rows beside a test set, and a "
            "sweeper must not "
            "steer by rows that are then reported. Use protocol=holdout or protocol=full."
        )


def _location(ticket: Ticket, config: DictConfig) -> Location:
    """The command's own store. Only a password has to come from the worker's environment."""
    public = ticket.destination.location
    if not public.has_password:
        return public
    own = Location.find(OmegaConf.select(config, "tracking.uri", throw_on_resolution_failure=False))
    if str(own) != public.uri:
        raise InputError(
            f"This worker lacks the password of {public}. Let it inherit {VARIABLE}, as with "
            "Slurm's --export=ALL."
        )
    return own


@lru_cache(maxsize=1)
def _worker(ticket: Ticket, location: Location) -> Runner:
    logging.captureWarnings(True)
    raise_on_signals([signal.SIGINT])  # a cluster's launcher handles SIGTERM itself
    cache = JobCache(ticket.sources, launch=ticket.launch)
    cache.unnamed = ticket.unnamed
    cache.given = ticket.given
    runner = Runner(cache, replace(ticket.destination, location=location))
    runner.open(create=False)
    return runner
