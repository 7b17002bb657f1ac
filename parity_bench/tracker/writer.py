"""Write runs. A run becomes FINISHED last, so a partial one never counts."""

import tempfile
import time
from collections.abc import Mapping
from pathlib import Path

from parity_bench.result.evaluation import Result
from parity_bench.result.run import Identity
from parity_bench.tracker import format as stored
from parity_bench.tracker.causes import explained
from parity_bench.tracker.location import Location
from parity_bench.tracker.provenance import provenance
from parity_bench.tracker.sqlite import make_artifacts_relative
from parity_bench.tracker.store import Store

# isort: split
# connect.py switches telemetry off, so it comes before MLflow.
from mlflow.entities import Metric, Param
from mlflow.exceptions import MlflowException
from mlflow.store.artifact.artifact_repository_registry import get_artifact_repository

_LAUNCH_TAG = f"{stored.PREFIX}launch"
_MADE_TAG = f"{stored.PREFIX}made"  # on experiments that are ours to change


class Writer(Store):
    """Stores one run at a time. `launch` marks all the runs of one command, on any machine."""

    def __init__(self, location: Location, experiment: str, launch: str) -> None:
        super().__init__(location, experiment, write=True)
        self._launch = launch
        with explained(location):
            if location.path and _MADE_TAG in self.client.get_experiment(self.experiment_id).tags:
                make_artifacts_relative(location.path, self.experiment_id)
            self.artifact_folder(self.client.get_experiment(self.experiment_id).artifact_location)

    def start(self, identity: Identity, at: float | None = None) -> None:
        """`at` is the time of the event, where the call had to queue."""
        tags = stored.identity_tags(identity) | provenance() | {_LAUNCH_TAG: self._launch}
        if "git.commit" in tags:
            tags["mlflow.source.git.commit"] = tags["git.commit"]
        tags["mlflow.source.name"] = "parity-bench"
        self._params = [Param(key, value) for key, value in identity.params.items()]
        with explained(self.location):
            run = self.client.create_run(self.experiment_id, _millis(at), tags, identity.name)
        self._run = run.info

    def finish(self, result: Result, files: Mapping[str, bytes], at: float | None = None) -> None:
        """Store the result of the run that was started last, with these further files."""
        now = _millis(at)
        metrics = [Metric(key, value, now, 0) for key, value in result.metrics.items()]
        for name in ("accuracy", "balanced_accuracy"):
            values = spread.values if (spread := result.splits(name)) else ()
            metrics += [Metric(f"splits_{name}", v, now, step) for step, v in enumerate(values)]
        files = stored.artifacts(result) | dict(files)
        with explained(self.location):
            self.client.log_batch(self._run.run_id, metrics, self._params)
            self._upload(files)
            self.client.set_terminated(self._run.run_id, "FINISHED", now)

    def fail(self, cause: str) -> None:
        with explained(self.location):
            self.client.log_batch(self._run.run_id, params=self._params)
            self.client.set_tag(self._run.run_id, f"{stored.PREFIX}error", cause[:1000])
            self.client.set_terminated(self._run.run_id, "FAILED")

    def end_unfinished(self, status: str) -> None:
        """End this command's runs that are still running: their workers are gone."""
        where = f"tags.`{_LAUNCH_TAG}` = '{self._launch}' and status = 'RUNNING'"
        with explained(self.location):
            for run in list(self.search(where)):
                self.client.set_terminated(run.info.run_id, status)

    def _find_experiment(self) -> str:
        if self.client.get_experiment_by_name(self.experiment) is None:
            try:
                self.client.create_experiment(self.experiment, tags={_MADE_TAG: "true"})
            except MlflowException as error:
                if error.error_code != "RESOURCE_ALREADY_EXISTS":  # another process was quicker
                    raise
        return super()._find_experiment()

    def _upload(self, files: Mapping[str, bytes]) -> None:
        uri = self._run.artifact_uri
        if folder := self.artifact_folder(uri):
            _write(folder, files)
            return
        with tempfile.TemporaryDirectory() as scratch:
            _write(Path(scratch), files)
            get_artifact_repository(uri, self.client.tracking_uri).log_artifacts(scratch)


def _millis(at: float | None) -> int:
    return int(1000 * (at or time.time()))


def _write(folder: Path, files: Mapping[str, bytes]) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    for name, content in files.items():
        (folder / name).write_bytes(content)
