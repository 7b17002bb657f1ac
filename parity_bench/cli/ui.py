"""The MLflow UI on this store, on loopback, with one worker."""

import os
import socket
import subprocess
import sys
import time
from argparse import Namespace
from contextlib import suppress
from pathlib import Path

import psutil

from parity_bench.errors import InputError, StoreError, check_int
from parity_bench.tracker.location import QUIET_MLFLOW, STUDIES_EXPERIMENT, VARIABLE, Location
from parity_bench.tracker.process import StoreProcess

_HOST = "127.0.0.1"
_APP = "parity-bench"
_LEAN = {"MLFLOW_SERVER_ENABLE_JOB_EXECUTION": "false", "MLFLOW_ENABLE_AI_GATEWAY": "false"}


def main(options: Namespace) -> None:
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
    process = StoreProcess()
    try:
        # Before the server starts, since it would migrate a store that this refuses.
        process.open_to_read(location, options.experiment)
        page = process.prepare_view(STUDIES_EXPERIMENT)
    finally:
        process.close()
    print("Starting the MLflow UI. Ctrl-C stops it.", flush=True)
    _serve(location.uri, location.path.parent, port, page)


def _serve(uri: str, folder: Path, port: int, page: str) -> None:
    """In the store's folder, since the artifacts' paths are relative to it."""
    # A shared store's folder may hold Python files, and none of them may be imported.
    environment = os.environ | QUIET_MLFLOW | _LEAN | {"PYTHONSAFEPATH": "1"}
    environment.pop(VARIABLE, None)
    command = [sys.executable, "-m", "mlflow", "server", "--app-name", _APP]
    command += ["--backend-store-uri", uri, "--registry-store-uri", uri]
    command += ["--workers", "1", "--host", _HOST, "--port", str(port)]
    command += ["--uvicorn-opts=--log-level=warning"]
    server = subprocess.Popen(command, cwd=folder, env=environment, stdout=sys.stderr)
    try:
        while server.poll() is None and not _listens(server.pid, port):
            time.sleep(0.1)
        if server.poll() is None:
            print(f"Open http://{_HOST}:{port}/start{page}", flush=True)
        if server.wait() > 0:
            raise StoreError("MLflow's server stopped. Its own message is above.")
    finally:
        with suppress(psutil.NoSuchProcess):
            family = _family(server.pid)
            for process in family:
                process.terminate()
            psutil.wait_procs(family, timeout=10)


def _family(pid: int) -> list[psutil.Process]:
    parent = psutil.Process(pid)
    return [parent, *parent.children(recursive=True)]


def _listens(pid: int, port: int) -> bool:
    with suppress(psutil.Error):
        sockets = [one for process in _family(pid) for one in process.net_connections()]
        return any(one.status == psutil.CONN_LISTEN and one.laddr.port == port for one in sockets)
    return False
