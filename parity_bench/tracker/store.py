"""Read runs from a store. Nothing in a store is ever run as code."""

import os
import re
import tempfile
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import partial
from pathlib import Path
from urllib.parse import urlsplit

from parity_bench.errors import InputError, StoreError
from parity_bench.result.evaluation import Predictions, Result
from parity_bench.result.kinds import Kind
from parity_bench.result.run import IDLE_ENCODING, PATH_KEYS, Run
from parity_bench.tracker import format as stored
from parity_bench.tracker import format1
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

# Format 3 only adds to format 2.
READERS = {format1.VERSION: format1.read_result} | dict.fromkeys("23", stored.read_result)
DAMAGE = (FileNotFoundError, ValueError, KeyError, TypeError, AttributeError)
PAGE = 250  # runs; small enough that the first can be read while the others are listed
Scored = dict[str, Predictions]  # by the evaluation's name


class Store:
    """One experiment of a tracking store, or without a name all of them."""

    def __init__(self, location: Location, experiment: str | None, write: bool = False) -> None:
        self.location = location
        self.experiment = experiment
        self._artifact_uris: dict[str, str] = {}
        with explained(location):
            self.client = connect(location, write)
            self.experiment_ids = self._find_experiments()
            newer = " and ".join(f"tags.`{stored.FORMAT_TAG}` != '{known}'" for known in READERS)
            for run in self.client.search_runs(self.experiment_ids, newer, max_results=1):
                raise StoreError(
                    f"{location} holds results in format {run.data.tags[stored.FORMAT_TAG]}, from "
                    f"a newer release; this one reads up to {stored.VERSION}. Upgrade parity-bench."
                )

    def run(self, prefix: str) -> Run:
        """The finished run whose id starts like this."""
        if not re.fullmatch("[0-9a-f]{1,32}", prefix := str(prefix).strip().lower()):
            raise InputError(f"{prefix!r} is no run id. `parity-bench report` lists them.")
        with explained(self.location):
            found = list(self.search(f"attributes.run_id LIKE '{prefix}%'", ViewType.ALL))
            if len(found) != 1:
                some = ", ".join(run.info.run_id[: len(prefix) + 6] for run in found[:5])
                raise InputError(
                    f"{len(found):,} runs start with {prefix}: {some}. Give more of the id."
                    if found
                    else f"No run in {self.location} starts with {prefix}. A sweep's id is "
                    "not a run's: `parity-bench report` lists the runs' ids."
                )
            reason = why_not(found[0])
            if not reason and (runs := self.load(found)):
                return runs[0]
        raise InputError(f"The run {prefix} holds no result: it counts as {reason or 'damaged'}.")

    def predictions(self, run: Run, evaluation: str) -> Predictions:
        kept = [e.name for e in run.result.evaluations if e.kind.keeps_rows]
        if evaluation not in kept:
            raise InputError(
                f"The run keeps no rows of {evaluation!r}. It has: {', '.join(kept) or 'none'}."
            )
        with explained(self.location):
            try:
                return stored.read_predictions(
                    partial(self.artifact, run.run_id), run.result[evaluation]
                )
            except DAMAGE:
                raise StoreError(
                    f"{stored.predictions_file(evaluation)} of the run {run.run_id} is missing or "
                    f"damaged. Repeat it: {run.identity.command}"
                ) from None

    def file(self, run: Run, name: str) -> bytes | None:
        """One of a run's artifacts, if it has it."""
        with explained(self.location):
            try:
                return self.artifact(run.run_id, name)
            except FileNotFoundError:
                return None

    def search(self, where: str, view: int = ViewType.ACTIVE_ONLY) -> Iterator[MlflowRun]:
        """Every matching run, newest first, over all of MLflow's pages."""
        token = None
        seen: set[str] = set()
        while True:
            try:
                page = self.client.search_runs(
                    self.experiment_ids, where, view, max_results=PAGE, page_token=token
                )
            except MlflowException as error:
                if error.error_code != "INVALID_PARAMETER_VALUE":
                    raise
                raise InputError(
                    f"Cannot read the filter {where!r}: {error.message.splitlines()[0][:200]} "
                    "Write it like \"params.wavelet = 'db2' and metrics.val_accuracy > 0.8\"."
                ) from None
            # A run that starts meanwhile pushes the last of one page onto the next.
            yield from (run for run in page if run.info.run_id not in seen)
            seen |= {run.info.run_id for run in page}
            if not (token := page.token):
                return

    def load(
        self,
        runs: Sequence[MlflowRun],
        with_rows: bool = False,
        read_ahead: Callable[[str], Scored | None] = lambda run_id: None,
    ) -> list[Run]:
        """Those of the runs that are whole. `with_rows` adds the predictions that tests need.

        `read_ahead` gives those predictions for a run's id, if they have been read already.
        """

        def load(run: MlflowRun) -> Run | None:
            try:
                found = self._load(run)
                return self._with_rows(found, read_ahead(found.run_id)) if with_rows else found
            except DAMAGE:
                return None

        with ThreadPoolExecutor(8 if self.location.is_http else 1) as pool:
            return list(filter(None, pool.map(load, runs)))

    def _with_rows(self, run: Run, rows: Scored | None) -> Run:
        if rows is None:
            read = partial(self.artifact, run.run_id)
            rows = read_scored(run.result, read, "task.window" in run.identity.params)
        evaluations = tuple(
            replace(e, predictions=rows[e.name]) if e.name in rows else e
            for e in run.result.evaluations
        )
        return replace(run, result=replace(run.result, evaluations=evaluations))

    def _load(self, run: MlflowRun) -> Run:
        tags = run.data.tags
        run_id = run.info.run_id
        version = tags[stored.FORMAT_TAG]
        self._artifact_uris[run_id] = run.info.artifact_uri
        result = READERS[version](partial(self.artifact, run_id))
        identity = stored.read_identity(run.info.run_name, params_of(run), tags)
        return Run(
            identity,
            replace(result, notes=tuple(identity.notes)),
            run_id,
            provenance={k: v for k, v in tags.items() if k.startswith(stored.PROVENANCE)},
            started=run.info.start_time / 1000,
            launch=tags.get(stored.LAUNCH_TAG, ""),
            folder=tags.get(stored.FOLDER_TAG),
            logged=dict(run.data.metrics),
            is_older=version != stored.VERSION,
        )

    def artifact_folder(self, uri: str) -> Path | None:
        """A run's folder, or None where the tracking server serves it. No other host is asked."""
        parts = urlsplit(uri)
        store = self.location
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
            f"The artifacts of {self.experiment or 'this run'!r} lie outside the store {store}, at "
            f"{uri.rpartition('@')[2][:80]}. Open it as its runs were written, by its SQLite file "
            "or through its server. For new runs, choose another tracking.experiment."
        )

    def artifact(self, run_id: str, name: str) -> bytes:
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

    @property
    def experiment_names(self) -> str:
        return ", ".join(sorted(repr(e.name) for e in self.client.search_experiments()))

    def _find_experiments(self) -> list[str]:
        if self.experiment is None:
            return [e.experiment_id for e in self.client.search_experiments(max_results=10_000)]
        found = self.client.get_experiment_by_name(self.experiment)
        if found is None:
            raise InputError(
                f"{self.location} has no experiment {self.experiment!r}. Pass --experiment with "
                f"one of: {self.experiment_names}."
            )
        if found.lifecycle_stage != "active":
            raise StoreError(
                f"The experiment {self.experiment!r} was deleted. Restore it with `mlflow "
                f"experiments restore -x {found.experiment_id}`, or use another name."
            )
        return [str(found.experiment_id)]


def read_scored(result: Result, read: stored.Read, windows: bool) -> Scored:
    """The predictions that tests need. Validation rows add to their counts only in groups."""
    return {
        e.name: stored.read_predictions(read, e, scores=False)
        for e in result.of(Kind.VALIDATION, Kind.TEST)
        if e.kind is Kind.TEST or windows or e.confusion.is_grouped
    }


def params_of(run: MlflowRun) -> dict[str, str]:
    """As a new run of the same configuration has them."""
    params = format1.read_params(run.data.params) if is_format1(run) else dict(run.data.params)
    if params.get("encoding") == IDLE_ENCODING and "encoding.width" not in params:
        del params["encoding"]  # a run on signals
    return params | {key: os.path.normpath(params[key]) for key in PATH_KEYS if key in params}


def is_format1(run: MlflowRun) -> bool:
    return bool(run.data.tags.get(stored.FORMAT_TAG) == format1.VERSION)


def why_not(run: MlflowRun) -> str:
    """Why a run holds no result of ours; empty if it does."""
    if stored.FORMAT_TAG not in run.data.tags:
        return "from other programs"
    if run.info.lifecycle_stage != "active":
        return "deleted"
    return {"FINISHED": "", "FAILED": "failed", "KILLED": "killed"}.get(
        run.info.status, "unfinished"
    )
