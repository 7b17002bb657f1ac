"""What Hydra calls for each job, in this process or in a launcher's worker."""

import logging
import signal
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, cast

import yaml
from hydra.core.hydra_config import HydraConfig
from omegaconf import DictConfig, ListConfig

from parity_bench.cli.signals import raise_on_signals
from parity_bench.config.compose import Composer, typed
from parity_bench.config.identity import identify
from parity_bench.config.job import Job
from parity_bench.errors import InputError, StoreError, describe
from parity_bench.report.leaderboard import run_table
from parity_bench.result.evaluation import Result
from parity_bench.result.run import Run
from parity_bench.tracker.background import BackgroundWriter
from parity_bench.tracker.location import Location

if TYPE_CHECKING:
    from parity_bench.tracker.writer import Writer

RESULT_FILE = "result.txt"
# Further artifacts for some jobs, by their overrides.
Attachments = Mapping[tuple[str, ...], Mapping[str, bytes]]


@dataclass(frozen=True)
class TrackedTask:
    """Launchers pickle this to disk, so it holds no server's URI: that may have a password."""

    composer: Composer
    experiment: str
    launch: str
    sqlite: Path | None
    attachments: Attachments
    writer: BackgroundWriter | None  # None in a worker, which opens its own

    def __call__(self, config: DictConfig) -> Run | str:
        """The finished run, or the cause of its failure."""
        hydra = HydraConfig.get()
        folder = Path(hydra.runtime.output_dir)
        # Once the store has failed one worker, the other jobs need not each wait for it.
        store_failed = folder.with_name(f"{self.launch}.error")
        if store_failed.exists():
            return "Not run, since the store failed an earlier job."
        overrides = typed(cast("ListConfig", hydra.overrides.task))
        for name, content in self.attachments.get(overrides, {}).items():
            (folder / name).write_bytes(content)  # kept even if the job fails
        try:
            run = self._track(Job(self.composer, overrides))
        except Exception as error:
            # A store's error keeps its original, and perhaps a password, as its context.
            logging.getLogger(__name__).error(error, exc_info=not isinstance(error, StoreError))
            if isinstance(error, StoreError):
                with suppress(OSError):
                    store_failed.touch()
            expected = isinstance(error, InputError | StoreError)
            return describe(error) + ("" if expected else f" (traceback in {folder})")
        (folder / RESULT_FILE).write_text(f"{run_table(run.result)}\n", encoding="utf-8")
        return run

    def _track(self, job: Job) -> Run:
        uri = job.config["tracking"]["uri"]
        location = Location.sqlite(self.sqlite) if self.sqlite else Location.find(uri)
        writer = self.writer or _worker_writer(location, self.experiment, self.launch)
        identity = identify(job)
        writer.start(identity)
        try:
            result = job.experiment.run()
        except Exception as error:
            writer.fail(describe(error))
            raise
        _ = result.metrics  # computed here, where statsmodels is already loaded
        settings = {k: v for k, v in job.config.items() if k not in ("tracking", "resume")}
        files = {"config.yaml": yaml.safe_dump(settings, sort_keys=False).encode()}
        writer.finish(result, files | dict(self.attachments.get(job.overrides, {})))
        summary = {n: replace(e, predictions=None, votes={}) for n, e in result.evaluations.items()}
        return Run(identity, Result(summary))


@cache
def _worker_writer(location: Location, experiment: str, launch: str) -> "Writer":
    from parity_bench.tracker.writer import Writer

    logging.captureWarnings(True)
    raise_on_signals([signal.SIGINT])  # a cluster's launcher handles SIGTERM itself
    return Writer(location, experiment, launch)
