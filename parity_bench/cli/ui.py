"""The MLflow UI on this store, on loopback, with one worker."""

import os
import socket
import sys
from argparse import Namespace

from parity_bench.errors import InputError, check_int
from parity_bench.tracker.causes import explained
from parity_bench.tracker.location import QUIET_MLFLOW, VARIABLE, Location
from parity_bench.tracker.schema import check_schema
from parity_bench.tracker.sqlite import latest_experiment

_HOST = "127.0.0.1"
_LEAN = {"MLFLOW_SERVER_ENABLE_JOB_EXECUTION": "false", "MLFLOW_ENABLE_AI_GATEWAY": "false"}


def main(options: Namespace) -> int:
    location = Location.find(options.tracking_uri)
    if location.path is None:
        raise InputError(
            f"ui opens SQLite stores. For {location}, open the tracking server's own address."
        )
    location.check_exists()
    port = check_int("--port", options.port, 1, 65535)
    try:
        socket.create_server((_HOST, port)).close()
    except OSError as error:
        raise InputError(
            f"Port {port} cannot be used: {os.strerror(error.errno or 0).lower()}. Choose another "
            "with --port."
        ) from None
    os.environ.update(QUIET_MLFLOW)
    with explained(location):
        check_schema(location)
    # The UI's own start page is about language models, and hides the runs.
    page = f"#/experiments/{latest_experiment(location.path)}/runs?workflowType=machine_learning"
    print(
        f"Starting the MLflow UI. Ctrl-C stops it.\nOpen http://{_HOST}:{port}/{page}",
        flush=True,
    )
    os.chdir(location.path.parent)  # the artifacts' paths are relative to the store
    environment = os.environ | QUIET_MLFLOW | _LEAN
    environment.pop(VARIABLE, None)
    # A shared store's folder may hold Python files, and none of them may be imported.
    environment["PYTHONSAFEPATH"] = "1"
    server = ["server", "--backend-store-uri", location.uri, "--workers", "1"]
    command = [sys.executable, "-m", "mlflow", *server, "--host", _HOST, "--port", str(port)]
    os.execve(sys.executable, command, environment)
