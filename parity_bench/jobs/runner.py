"""Check, run, store and account for the jobs of one command."""

import time
from collections.abc import Iterable, Mapping
from concurrent.futures import Future
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any, Self

import yaml
from tqdm import tqdm

from parity_bench.config.cache import JobCache
from parity_bench.config.identity import identify
from parity_bench.config.job import Job
from parity_bench.config.packing import packed
from parity_bench.config.settings import Settings
from parity_bench.errors import InputError, StoreError, describe
from parity_bench.jobs.outcome import Outcome
from parity_bench.jobs.stopping import Interrupted
from parity_bench.options.overrides import Point
from parity_bench.result.evaluation import Result
from parity_bench.result.run import CONFIG_FILE, Identity
from parity_bench.tracker.location import DEFAULT_EXPERIMENT, Location
from parity_bench.tracker.process import StoreProcess, borrow, give_back

Files = Mapping[str, bytes]


@dataclass(frozen=True)
class Destination:
    """Where a command's runs go."""

    location: Location
    experiment: str
    resume: bool = False

    @classmethod
    def of(cls, settings: Settings) -> Self:
        tracking = {"experiment": DEFAULT_EXPERIMENT} | settings.tracking
        name = "" if tracking["experiment"] is None else str(tracking["experiment"])
        if not name.strip() or len(name) > 250:
            raise InputError("tracking.experiment must be a name of 1 to 250 characters.")
        if not isinstance(resume := tracking["resume"], bool):
            raise InputError(f"resume must be true or false, not {resume!r}.")
        return cls(Location.find(tracking.get("uri")), name, resume)

    def __str__(self) -> str:
        return f"{self.location}, experiment {self.experiment!r}"


class Runner:
    """Use it in a `with` block, which ends the runs that are left open and says what is stored.

    The store's process is borrowed only once a job has passed its quick checks.
    """

    def __init__(self, cache: JobCache, destination: Destination) -> None:
        self.cache = cache
        self.destination = destination
        self.outcome = Outcome(cache.launch)
        self.waiting: dict[Point, Job] = {}
        self.stored_elsewhere = 0  # by earlier commands, or by a launcher's workers
        self._process: StoreProcess | None = None
        self._opened = False
        self._identities: dict[Point, Identity] = {}
        self._finishing: list[Future[Any]] = []

    @property
    def process(self) -> StoreProcess:
        self._process = self._process or borrow(self.destination.location)
        return self._process

    def open(self, create: bool = True) -> None:
        """Start to open the store. A server must answer first; a file fails soon enough."""
        if not self._opened:
            self._opened = True
            to = self.destination
            place = to.location, to.experiment, self.cache.launch, self.cache.sources.root
            self.process.open_to_write(*place, create)
            if to.location.path is None:
                self.wait()

    def wait(self) -> None:
        """Block until everything so far is stored."""
        self.process.drain()
        self.process.check()

    def plan(self, settings: Iterable[Settings]) -> list[Point]:
        """Check every job before any runs. Returns the distinct ones that are not reused."""
        outcome = self.outcome
        jobs = {one.overrides: Job(one, self.cache) for one in settings}
        for point, job in jobs.items():
            with outcome.attempt(point):
                job.check()
        if not (jobs := {p: job for p, job in jobs.items() if p not in outcome.failures}):
            raise outcome.refusal()
        _ = self.process  # it imports MLflow while this process imports scikit-learn
        if self.destination.location.path is None:  # a file is made only for a valid job
            self.open()
        first: dict[str, Point] = {}
        for point, job in jobs.items():
            with outcome.attempt(point):
                self._identities[point] = identify(job)
                first.setdefault(self._identities[point].reuse_id, point)
        if not first:
            raise outcome.refusal()
        self.open()
        for reuse_id in self._reuse([self._identities[point] for point in first.values()]):
            del first[reuse_id]
        self.waiting = {point: jobs[point] for point in first.values()}
        return list(self.waiting)

    def run(self, settings: Settings, planned: bool = True) -> Result:
        """Run and store one job. One that was planned from these settings is not built again."""
        job = self.waiting.pop(settings.overrides, None)
        if job is None or job.settings.values != settings.values:
            job = Job(settings, self.cache)
        identity = self._identities[settings.overrides] = identify(job)
        self.open()
        self.process.check()
        if not planned and self._reuse([identity]):
            stored = self.process.store.launched()
            return next(run.result for run in stored if run.identity.reuse_id == identity.reuse_id)
        return self.store(job, identity, {})

    def store(
        self, job: Job, identity: Identity, files: Files, result: Result | None = None
    ) -> Result:
        """Store a job's result under this identity. Without a `result`, the job is run for it."""
        self._identities[job.settings.overrides] = identity
        files = {CONFIG_FILE: yaml.safe_dump(job.recipe, sort_keys=False).encode(), **files}
        self.process.queued.start(identity, time.time())
        try:
            result = result or job.bench.run(checkpoint=self.process.check)
            if job.settings.tracking.get("log_model"):
                self.process.queued.log_model(packed(result.model, self.cache.sources))
        except Exception as error:
            self.process.queued.fail(describe(error), files)
            raise
        self._finishing.append(self.process.finish(replace(result, model=None), files))
        return result

    def run_here(self) -> None:
        """Run the planned jobs one by one, without Hydra's launcher."""
        for point in tqdm(list(self.waiting), "jobs", leave=False, disable=None, delay=1):
            with self.outcome.attempt(point):
                self.run(self.waiting[point].settings)

    def account(self) -> Outcome:
        """Ask the store what it holds of this command. A job that is not there has failed."""
        stored = {run.identity.reuse_id: run for run in self.process.store.launched()}
        outcome = self.outcome
        causes: dict[str, str] = {}
        for point, identity in self._identities.items():
            if run := stored.get(identity.reuse_id):
                outcome.runs[point] = replace(run, identity=identity)
                outcome.failures.pop(point, None)
            else:
                cause = outcome.failures.get(point, "It was killed, or ended without a result.")
                outcome.failures[point] = causes.setdefault(identity.reuse_id, cause)
        # Another sweeper's workers run jobs that this process never sees.
        known = {run.run_id for run in outcome.runs.values()}
        outcome.runs |= {(run.run_id,): run for run in stored.values() if run.run_id not in known}
        return outcome

    def _reuse(self, identities: list[Identity]) -> list[str]:
        reused = self.process.store.reuse(identities) if self.destination.resume else []
        self.stored_elsewhere += len(reused)
        return reused

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> None:
        if self._process is None:
            return
        self._process.drain()
        failure = self._process.error or (error if isinstance(error, StoreError) else None)
        stored = self.stored_elsewhere + sum(bool(call.result()) for call in self._finishing)
        if self._opened and not self._process.error:
            with suppress(StoreError):
                self._process.store.end_unfinished("KILLED")
                stored = len(self._process.store.launched()) if error else stored
        give_back(self._process)
        planned = len({identity.reuse_id for identity in self._identities.values()})
        advice = (
            f"{stored:,} of {max(planned, stored):,} runs are stored. To go on, repeat the command "
            "with resume=true."
        )
        if failure:
            raise StoreError(f"{failure}\n{advice if stored else 'No run was stored.'}") from None
        if isinstance(error, Interrupted) and stored:
            error.advice = advice
