"""Open an MLflow client safely: quietly, quickly, and never on a half-built SQLite file."""

import logging
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import unquote, urlsplit

from filelock import FileLock

from parity_bench.errors import InputError, StoreError
from parity_bench.tracker.location import QUIET_MLFLOW, VARIABLE, Location
from parity_bench.tracker.sqlite import ARTIFACTS, latest_experiment, make_artifacts_relative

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

# Its log would repeat our errors, with tracebacks and perhaps a password.
logging.getLogger("mlflow").setLevel(logging.CRITICAL)


def connect(location: Location, write: bool) -> MlflowClient:
    """Only a writer creates a store that is missing."""
    if location.path is None:
        return _connect_server(location)
    if write:
        _prepare_file(location.path)
    location.check_exists()
    latest_experiment(location.path)  # refuses a file that is no store
    return MlflowClient(location.uri)


@contextmanager
def explained(location: Location) -> Iterator[None]:
    """Turn whatever MLflow, SQLite, the network or the disk raises into a short `StoreError`."""
    try:
        yield
    except (InputError, StoreError):
        raise
    except Exception as error:
        cause = location.redact(" ".join(str(error).split()).partition(" [SQL:")[0])
        raise StoreError(f"Cannot use the store {location}: {_cure(location, cause)}") from None


def _cure(location: Location, cause: str) -> str:
    if "out-of-date database schema" in cause or "Can't locate revision" in cause:
        return (
            "another release of MLflow wrote it. If that was a newer one, upgrade parity-bench; "
            "if an older one, copy the store and run `mlflow db upgrade` on it."
        )
    if location.path:
        return f"{cause[:200]}. Check that its folder is writable and its disk has room."
    if any(word in cause.lower() for word in ("connection", "timed out", "timeout")):
        return f"the server does not answer. Start it, or correct {VARIABLE}."
    return f"{cause[:200]}. Check the server, and {VARIABLE}."


def _prepare_file(path: Path) -> None:
    """Build a new store under another name: a kill during MLflow's migration would ruin it."""
    folder = path.parent / ARTIFACTS
    folder.mkdir(parents=True, exist_ok=True)
    for place in (path.parent, folder, path):
        if place.exists() and not os.access(place, os.W_OK):
            raise StoreError(f"{place} is read-only. Make it writable, or set {VARIABLE}.")
    if path.exists():
        return
    with FileLock(folder / ".lock"):
        if not path.exists():
            for stale in folder.glob(".building-*"):
                stale.unlink()
            building = folder / f".building-{os.getpid()}.db"
            MlflowClient(Location.sqlite(building).uri).search_experiments(max_results=1)
            make_artifacts_relative(building, "0")  # MLflow's default experiment
            building.replace(path)


def _connect_server(location: Location) -> MlflowClient:
    if not location.is_http:
        import sqlalchemy

        os.environ.setdefault("PGCONNECT_TIMEOUT", str(_PROBE_SECONDS))
        sqlalchemy.create_engine(location.uri, poolclass=sqlalchemy.NullPool).connect().close()
        return MlflowClient(location.uri)
    parts = urlsplit(location.uri)
    if parts.password is not None:  # MLflow would print a URI's password, but not these
        os.environ["MLFLOW_TRACKING_USERNAME"] = unquote(parts.username or "")
        os.environ["MLFLOW_TRACKING_PASSWORD"] = unquote(parts.password)
    uri = parts._replace(netloc=parts.netloc.rpartition("@")[2]).geturl()
    credentials = get_default_host_creds(uri)
    http_request(credentials, "/health", "GET", max_retries=0, timeout=_PROBE_SECONDS)
    return MlflowClient(uri)
