"""Open an MLflow client safely: quietly, quickly, and never on a half-built SQLite file."""

import logging
import os
import uuid
from pathlib import Path
from urllib.parse import unquote, urlsplit

from filelock import FileLock

from parity_bench.errors import StoreError
from parity_bench.tracker.location import QUIET_MLFLOW, VARIABLE, Location
from parity_bench.tracker.schema import check_schema
from parity_bench.tracker.sqlite import ARTIFACTS, make_artifacts_relative

os.environ.update(QUIET_MLFLOW)
# By default MLflow retries a dead server for four minutes.
os.environ.setdefault("MLFLOW_HTTP_REQUEST_MAX_RETRIES", "2")
os.environ.setdefault("MLFLOW_HTTP_REQUEST_BACKOFF_FACTOR", "1")
os.environ.setdefault("MLFLOW_HTTP_REQUEST_TIMEOUT", "30")
os.environ.setdefault("MLFLOW_ENABLE_ARTIFACTS_PROGRESS_BAR", "false")

from mlflow import MlflowClient
from mlflow.utils.credentials import get_default_host_creds
from mlflow.utils.rest_utils import http_request

_PROBE_SECONDS = 4
_CALLERS_LOGIN = {
    name: os.environ.get(name) for name in ("MLFLOW_TRACKING_USERNAME", "MLFLOW_TRACKING_PASSWORD")
}

# Its log would repeat our errors, with tracebacks and perhaps a password.
logging.getLogger("mlflow").setLevel(logging.CRITICAL)


def connect(location: Location, write: bool) -> MlflowClient:
    """Only a writer creates a store that is missing."""
    if location.path is None:
        return _connect_server(location, write)
    if write:
        _prepare_file(location.path)
    location.check_exists()
    check_schema(location)
    return MlflowClient(location.uri)


def _prepare_file(path: Path) -> None:
    """Build a new store under another name: a kill during MLflow's migration would ruin it."""
    folder = path.parent / ARTIFACTS
    for place in (path.parent, folder, path):
        if place.exists() and not os.access(place, os.W_OK):
            raise StoreError(f"{place} is read-only. Make it writable, or set {VARIABLE}.")
    if path.exists():
        return
    folder.mkdir(parents=True, exist_ok=True)
    with FileLock(folder / ".lock"):
        if not path.exists():
            for stale in folder.glob(".building-*"):
                stale.unlink()
            building = folder / f".building-{uuid.uuid4().hex}.db"
            MlflowClient(Location.sqlite(building).uri).search_experiments(max_results=1)
            make_artifacts_relative(building, "0")  # MLflow's default experiment
            building.replace(path)


def _connect_server(location: Location, write: bool) -> MlflowClient:
    if not location.is_http:
        os.environ.setdefault("PGCONNECT_TIMEOUT", str(_PROBE_SECONDS))
        check_schema(location, may_be_empty=write)
        return MlflowClient(location.uri)
    parts = urlsplit(location.uri)
    for name, value in _CALLERS_LOGIN.items():  # an earlier server's password is not for this one
        os.environ.pop(name, None)
        os.environ.update({name: value} if value else {})
    if parts.password is not None:  # MLflow would print a URI's password, but not these
        os.environ["MLFLOW_TRACKING_USERNAME"] = unquote(parts.username or "")
        os.environ["MLFLOW_TRACKING_PASSWORD"] = unquote(parts.password)
    uri = parts._replace(netloc=parts.netloc.rpartition("@")[2]).geturl()
    credentials = get_default_host_creds(uri)
    http_request(credentials, "/health", "GET", max_retries=0, timeout=_PROBE_SECONDS)
    return MlflowClient(uri)
