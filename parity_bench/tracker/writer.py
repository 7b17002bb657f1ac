"""Write runs. A run becomes FINISHED last, so a partial one never counts."""

import json
import tempfile
import time
from collections.abc import Mapping, Sequence
from pathlib import Path

from parity_bench.result.evaluation import Result
from parity_bench.result.run import Frozen, Identity, Run, digest, shortened
from parity_bench.tracker import format as stored
from parity_bench.tracker.causes import explained
from parity_bench.tracker.location import Location
from parity_bench.tracker.provenance import provenance
from parity_bench.tracker.sqlite import make_artifacts_relative
from parity_bench.tracker.store import Store

# isort: split
# connect.py switches telemetry off, so it comes before MLflow.
from mlflow.entities import Dataset, DatasetInput, Metric, Param, RunTag
from mlflow.exceptions import MlflowException
from mlflow.store.artifact.artifact_repository_registry import get_artifact_repository

MADE_TAG = f"{stored.PREFIX}made"  # on experiments that are ours to change


class Writer(Store):
    """Stores one run at a time. `launch` marks all the runs of one command, on any machine.

    `root` is the folder that the command started in. Only the command itself may `create` a store:
    a worker that cannot see it must not start one of its own.
    """

    def __init__(
        self, location: Location, experiment: str, launch: str, root: Path, create: bool = True
    ) -> None:
        super().__init__(location, experiment, write=create)
        self.experiment_id = self.experiment_ids[0]
        self._launch = launch
        self._open: str | None = None
        self._tags = provenance(root) | {
            stored.LAUNCH_TAG: launch,
            "mlflow.source.name": "parity-bench",
        }
        self._tags[stored.FOLDER_TAG] = location.seen_from_store(root)
        if "git.commit" in self._tags:
            self._tags["mlflow.source.git.commit"] = self._tags["git.commit"]
        with explained(location):
            if location.path and MADE_TAG in self.client.get_experiment(self.experiment_id).tags:
                make_artifacts_relative(location.path, self.experiment_id)
            self.artifact_folder(self.client.get_experiment(self.experiment_id).artifact_location)

    def start(self, identity: Identity, at: float | None = None) -> None:
        """`at` is the time of the event, where the call had to queue."""
        tags = stored.identity_tags(identity) | self._tags
        with explained(self.location):
            run = self.client.create_run(self.experiment_id, _millis(at), tags, identity.name)
        self._open = run.info.run_id
        self._run = run.info
        self._identity = identity

    def finish(
        self,
        result: Result,
        files: Mapping[str, bytes],
        at: float | None = None,
        figures: Mapping[str, float] | None = None,
    ) -> str:
        """Store the result of the run that was started last, with these further files."""
        now = _millis(at)
        metrics = [Metric(key, value, now, 0) for key, value in (figures or result.metrics).items()]
        for name, balanced in (("splits_accuracy", False), ("splits_balanced_accuracy", True)):
            if spread := result.splits(balanced):
                metrics += [Metric(name, own, now, step) for step, own in enumerate(spread.values)]
        has_model = any(e.kind.keeps_model for e in result.evaluations)
        self._end("FINISHED", metrics, stored.artifacts(result) | dict(files), now, has_model)
        return str(self._run.run_id)

    def log_model(self, frozen: Frozen) -> None:
        """For the run that was started last."""
        from parity_bench.tracker.model import log_model

        with explained(self.location):
            log_model(self, self.experiment_id, self._run.run_id, frozen)

    def fail(self, cause: str, files: Mapping[str, bytes] | None = None) -> None:
        with explained(self.location):
            self.client.set_tag(self._run.run_id, f"{stored.PREFIX}error", cause[:1000])
        self._end("FAILED", [], files or {}, _millis(None))

    def reuse(self, identities: Sequence[Identity]) -> list[str]:
        """Make the latest whole run of each of these part of this command. Returns their ids."""
        reused = []
        with explained(self.location):
            for identity in identities:
                where = f"tags.`{stored.PREFIX}reuse_id` = '{identity.reuse_id}'"
                where += " and status = 'FINISHED'"
                latest = self.client.search_runs(self.experiment_ids, where, max_results=1)
                for run in self.load(latest, with_rows=True):
                    # What the run already says stays.
                    tags = stored.users_tags(identity) | stored.users_tags(run.identity)
                    tags[stored.reused_tag(self._launch)] = str(_millis(None))
                    self.client.log_batch(run.run_id, tags=[RunTag(*tag) for tag in tags.items()])
                    reused.append(identity.reuse_id)
        return reused

    def launched(self) -> list[Run]:
        """The finished runs that this command made or reused, oldest first."""
        marks = (
            f"`{stored.LAUNCH_TAG}` = '{self._launch}'",
            f"`{stored.reused_tag(self._launch)}` != ''",
        )
        with explained(self.location):
            found = [
                run for mark in marks for run in self.search(f"tags.{mark} and status = 'FINISHED'")
            ]
            return self.load(found[::-1])

    def end_own(self, status: str) -> None:
        """End the run that this writer has open."""
        if self._open:
            with explained(self.location):
                self.client.set_terminated(self._open, status)

    def end_unfinished(self, status: str) -> None:
        """End this command's runs that are still running: their workers are gone."""
        where = f"tags.`{stored.LAUNCH_TAG}` = '{self._launch}' and status = 'RUNNING'"
        with explained(self.location):
            for run in list(self.search(where)):
                self.client.set_terminated(run.info.run_id, status)
        self._open = None

    def _end(
        self,
        status: str,
        metrics: list[Metric],
        files: Mapping[str, bytes],
        at: int,
        has_model: bool = False,
    ) -> None:
        said = stored.description(self._identity, self._run.run_id, has_model)
        tags = [RunTag(stored.DESCRIPTION_TAG, said)] if said else []
        params = [Param(key, shortened(value)) for key, value in self._identity.params.items()]
        with explained(self.location):
            self.client.log_batch(self._run.run_id, metrics, params, tags)
            self._log_data()
            self._upload(files)
            self.client.set_terminated(self._run.run_id, status, at)
        self._open = None

    def _log_data(self) -> None:
        """For MLflow's UI, which keeps one entry and one profile for each name and digest.

        The digest leaves out the splits, or each protocol and seed would list the same rows anew.
        """
        identity = self._identity
        profile = json.dumps(identity.profile)
        rows = digest((identity.rows_id or identity.data_id).encode(), profile.encode())
        data = Dataset(identity.data_name[:400], rows[:8], "code", '{"tags": {}}', profile=profile)
        inputs = [DatasetInput(data)]
        try:
            self.client.log_inputs(self._run.run_id, inputs)
        except MlflowException:  # another worker may have added the same data set just now
            self.client.log_inputs(self._run.run_id, inputs)

    def _find_experiments(self) -> list[str]:
        if self.client.get_experiment_by_name(str(self.experiment)) is None:
            tags = {MADE_TAG: "true", "mlflow.experimentKind": stored.EXPERIMENT_KIND}
            try:
                self.client.create_experiment(str(self.experiment), tags=tags)
            except MlflowException as error:
                if error.error_code != "RESOURCE_ALREADY_EXISTS":  # another process was quicker
                    raise
        return super()._find_experiments()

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
