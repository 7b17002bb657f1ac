"""Read the runs of one experiment. Nothing in a store is ever run as code."""

import tempfile
from collections import Counter
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from urllib.parse import urlsplit

from parity_bench.errors import InputError, StoreError
from parity_bench.result.evaluation import Predictions
from parity_bench.result.run import Run, Selection
from parity_bench.tracker import format as stored
from parity_bench.tracker.connect import connect, explained
from parity_bench.tracker.location import Location

# isort: split
# connect.py switches telemetry off, so it comes before MLflow.
from mlflow.entities import Run as MlflowRun
from mlflow.entities import ViewType
from mlflow.exceptions import MlflowException
from mlflow.store.artifact.artifact_repository_registry import get_artifact_repository
from mlflow.utils.file_utils import local_file_uri_to_path


class Store:
    """One experiment of a tracking store."""

    def __init__(self, location: Location, experiment: str, write: bool = False) -> None:
        self.location = location
        self.experiment = experiment
        self._artifact_uris: dict[str, str] = {}
        with explained(location):
            self.client = connect(location, write)
            self.experiment_id = self._find_experiment()
            newer = f"tags.`{stored.FORMAT_TAG}` != '{stored.VERSION}'"
            for run in self.client.search_runs([self.experiment_id], newer, max_results=1):
                stored.check_version(run.data.tags[stored.FORMAT_TAG], location)

    def select(self, where: str = "") -> Selection:
        """The latest finished run of each configuration that matches an MLflow filter."""
        latest: dict[tuple[str, str], MlflowRun] = {}
        left_out: Counter[str] = Counter()
        with explained(self.location):
            for run in self.search(where, ViewType.ALL):
                tags = run.data.tags
                if stored.FORMAT_TAG not in tags:
                    left_out["from other programs"] += 1
                elif run.info.lifecycle_stage != "active":
                    left_out["deleted"] += 1
                elif run.info.status != "FINISHED":
                    left_out[run.info.status.lower().replace("running", "unfinished")] += 1
                else:
                    key = tags[f"{stored.PREFIX}config_id"], tags[f"{stored.PREFIX}data_id"]
                    if latest.setdefault(key, run) is not run:
                        left_out["repeated later"] += 1
            selection = Selection(self._load(list(latest.values())), dict(left_out))
            if not selection.runs:
                raise InputError(self._nothing_found(where, selection))
        return selection

    def find(self, reuse_ids: Sequence[str]) -> dict[str, Run]:
        """The latest finished run for each of these ids that has one. Each is one query."""
        found = {}
        with explained(self.location):
            for reuse_id in reuse_ids:
                where = f"tags.`{stored.PREFIX}reuse_id` = '{reuse_id}' and status = 'FINISHED'"
                for run in self.client.search_runs([self.experiment_id], where, max_results=1):
                    with suppress(StoreError):  # one whose artifacts are lost is run again
                        (found[reuse_id],) = self._load([run])
        return found

    def predictions(self, run: Run, evaluation: str) -> Predictions:
        with explained(self.location):
            content = self._read(run.run_id, stored.predictions_file(evaluation))
            return stored.read_predictions(content)

    def search(self, where: str, view: int = ViewType.ACTIVE_ONLY) -> Iterator[MlflowRun]:
        """Every matching run, newest first, over all of MLflow's pages."""
        token = None
        while True:
            try:
                page = self.client.search_runs([self.experiment_id], where, view, page_token=token)
            except MlflowException as error:
                if error.error_code != "INVALID_PARAMETER_VALUE":
                    raise
                raise InputError(
                    f"Cannot read the filter {where!r}: {error.message.splitlines()[0][:200]} "
                    "Write it like \"params.wavelet = 'db2' and metrics.val_accuracy > 0.8\"."
                ) from None
            yield from page
            if not (token := page.token):
                return

    def artifact_folder(self, uri: str) -> Path | None:
        """A run's folder, or None where the tracking server serves it. No other host is asked."""
        parts = urlsplit(uri)
        if parts.scheme == "mlflow-artifacts" and not parts.netloc and self.location.is_http:
            return None
        if len(parts.scheme) > 1 and parts.scheme != "file":  # one letter is a Windows drive
            raise StoreError(
                f"The artifacts of {self.experiment!r} lie at {parts.scheme}://{parts.hostname}, "
                "outside the store. Use an experiment whose artifacts the server itself serves."
            )
        folder = Path(local_file_uri_to_path(uri))
        return self.location.path.parent / folder if self.location.path else folder

    def _find_experiment(self) -> str:
        found = self.client.get_experiment_by_name(self.experiment)
        if found is None:
            names = ", ".join(sorted(repr(e.name) for e in self.client.search_experiments()))
            raise InputError(
                f"{self.location} has no experiment {self.experiment!r}. Pass --experiment with "
                f"one of: {names}."
            )
        if found.lifecycle_stage != "active":
            raise StoreError(
                f"The experiment {self.experiment!r} was deleted. Restore it with `mlflow "
                f"experiments restore -x {found.experiment_id}`, or use another name."
            )
        return str(found.experiment_id)

    def _load(self, runs: list[MlflowRun]) -> list[Run]:
        def load(run: MlflowRun) -> Run:
            tags, run_id = run.data.tags, run.info.run_id
            self._artifact_uris[run_id] = run.info.artifact_uri
            return Run(
                stored.read_identity(run.info.run_name, run.data.params, tags),
                stored.read_result(self._read(run_id, stored.EVALUATIONS)),
                run_id,
                {key: value for key, value in tags.items() if key.startswith(("version.", "git."))},
            )

        with ThreadPoolExecutor(8 if self.location.is_http else 1) as pool:
            return list(pool.map(load, runs))

    def _read(self, run_id: str, name: str) -> bytes:
        uri = self._artifact_uris[run_id]
        if (folder := self.artifact_folder(uri)) is None:
            with tempfile.TemporaryDirectory() as scratch:
                repository = get_artifact_repository(uri, self.client.tracking_uri)
                return Path(repository.download_artifacts(name, scratch)).read_bytes()
        try:
            return (folder / name).read_bytes()
        except FileNotFoundError:
            raise StoreError(
                f"{folder / name} is missing. Keep mlruns/ beside mlflow.db, or delete the run."
            ) from None

    def _nothing_found(self, where: str, selection: Selection) -> str:
        if not where:
            names = ", ".join(sorted(repr(e.name) for e in self.client.search_experiments()))
            return (
                f"The experiment {self.experiment!r} has no finished run. {selection.omissions} "
                f"Run `parity-bench`, or pass --experiment with one of: {names}."
            ).replace("  ", " ")
        values: dict[str, set[str]] = {}
        for run in self.search(""):
            for key, value in run.data.params.items():
                values.setdefault(key, set()).add(value)
        menu = "; ".join(
            f"{k}: {', '.join(sorted(v)[:8])}" for k, v in values.items() if len(v) > 1
        )
        return (
            f"No finished run of {self.experiment!r} matches {where!r}. Its runs differ in "
            f"{menu or 'no parameter'}."
        )
