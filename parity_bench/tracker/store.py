"""Read the runs of one experiment. Nothing in a store is ever run as code."""

import tempfile
from collections import Counter
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from json import JSONDecodeError
from pathlib import Path
from urllib.parse import urlsplit

from parity_bench.errors import InputError, StoreError
from parity_bench.result.evaluation import Predictions
from parity_bench.result.run import Run, Selection
from parity_bench.tracker import format as stored
from parity_bench.tracker.causes import explained
from parity_bench.tracker.connect import connect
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
        left_out: Counter[str] = Counter()
        seen, chosen = set(), []
        with explained(self.location):
            # The filter comes second, or it could bring back a run that a later one replaced.
            matching = (
                {run.info.run_id for run in self.search(where, ViewType.ALL)} if where else None
            )
            for run in self.search("", ViewType.ALL):
                key = tuple(run.data.tags.get(stored.PREFIX + n) for n in ("config_id", "data_id"))
                if not (reason := _why_not(run)):
                    reason = "repeated later" if key in seen else ""
                    seen.add(key)
                if matching is not None and run.info.run_id not in matching:
                    continue
                if reason:
                    left_out[reason] += 1
                else:
                    chosen.append(run)
            runs = self._load(chosen)
            left_out["with missing or damaged artifacts"] = len(chosen) - len(runs)
            selection = Selection(runs, +left_out)
            if not runs:
                raise InputError(self._nothing_found(where, selection))
        return selection

    def find(self, reuse_ids: Sequence[str]) -> dict[str, Run]:
        """The latest finished run for each of these ids that has one. Each is one query."""
        found: dict[str, Run] = {}
        with explained(self.location):
            for reuse_id in reuse_ids:
                where = f"tags.`{stored.PREFIX}reuse_id` = '{reuse_id}' and status = 'FINISHED'"
                latest = self.client.search_runs([self.experiment_id], where, max_results=1)
                found |= {run.identity.reuse_id: run for run in self._load(latest)}
        return found

    def predictions(self, run: Run, evaluation: str) -> Predictions:
        with explained(self.location):
            name = stored.predictions_file(evaluation)
            try:
                return stored.read_predictions(self._read(run.run_id, name))
            except (FileNotFoundError, ValueError, KeyError):
                raise StoreError(
                    f"{name} of the run {run.run_id} is missing or damaged. Repeat it: "
                    f"{run.identity.command}"
                ) from None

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
        parts, store = urlsplit(uri), self.location
        if parts.scheme == "mlflow-artifacts" and not parts.netloc and store.is_http:
            return None
        if len(parts.scheme) <= 1 or parts.scheme == "file":  # one letter is a Windows drive
            folder = Path(local_file_uri_to_path(uri))
            if store.path:
                return store.path.parent / folder
            # A server's own folder is ours too only if the server is on this machine.
            if folder.is_absolute() and (not store.is_http or store.is_loopback):
                return folder
        raise StoreError(
            f"The artifacts of {self.experiment!r} lie outside the store {store}, at "
            f"{uri.rpartition('@')[2][:80]}. Open it as its runs were written, by its SQLite file "
            "or through its server. For new runs, choose another tracking.experiment."
        )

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

    def _load(self, runs: Sequence[MlflowRun]) -> list[Run]:
        """Those of the runs whose result can be read."""

        def load(run: MlflowRun) -> Run | None:
            tags, run_id = run.data.tags, run.info.run_id
            self._artifact_uris[run_id] = run.info.artifact_uri
            try:
                result = stored.read_result(self._read(run_id, stored.EVALUATIONS))
                identity = stored.read_identity(run.info.run_name, run.data.params, tags)
            except (FileNotFoundError, JSONDecodeError, KeyError):
                return None
            provenance = {k: v for k, v in tags.items() if k.startswith(("version.", "git."))}
            return Run(identity, result, run_id, provenance, run.info.start_time / 1000)

        with ThreadPoolExecutor(8 if self.location.is_http else 1) as pool:
            return list(filter(None, pool.map(load, runs)))

    def _read(self, run_id: str, name: str) -> bytes:
        uri = self._artifact_uris[run_id]
        if folder := self.artifact_folder(uri):
            return (folder / name).read_bytes()
        repository = get_artifact_repository(uri, self.client.tracking_uri)
        with tempfile.TemporaryDirectory() as scratch:
            try:
                return Path(repository.download_artifacts(name, scratch)).read_bytes()
            except MlflowException:
                if name in (file.path for file in repository.list_artifacts()):
                    raise
                raise FileNotFoundError(f"{uri}/{name}") from None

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


def _why_not(run: MlflowRun) -> str:
    """Why a run holds no result of ours; empty if it does."""
    if stored.FORMAT_TAG not in run.data.tags:
        return "from other programs"
    if run.info.lifecycle_stage != "active":
        return "deleted"
    return {"FINISHED": "", "FAILED": "failed", "KILLED": "killed"}.get(
        run.info.status, "unfinished"
    )
