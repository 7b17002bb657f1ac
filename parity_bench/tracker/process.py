"""MLflow in a process of its own.

It takes seconds to import and tens of milliseconds per run; here that overlaps with the science.
The process ignores Ctrl-C, so no write is cut short. And the caller's own MLflow, with its
logging, settings and open run, is never touched.
"""

import atexit
import os
import pickle
import subprocess
import sys
import time
from collections import deque
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager, suppress
from functools import partial
from typing import IO, TYPE_CHECKING, Any, cast

from parity_bench.errors import StoreError
from parity_bench.tracker.location import Location

if TYPE_CHECKING:
    from parity_bench.result.evaluation import Result
    from parity_bench.result.run import Selection
    from parity_bench.tracker.writer import Writer

_BACKLOG = 16  # calls that may wait, which bounds the results held in memory
_PROGRAM = """
import signal, sys
for number in (signal.SIGINT, signal.SIGTERM):
    signal.signal(number, signal.SIG_IGN)
sys.path[:] = sys.argv[1:]
from parity_bench.tracker.serve import serve
serve()
"""


class _Remote:
    """Stands for the store in the other process."""

    def __init__(self, call: Callable[..., Any]) -> None:
        self._call = call

    def __getattr__(self, method: str) -> Callable[..., Any]:
        return partial(self._call, method)


class StoreProcess:
    """Queues calls to a `Store` or a `Writer`. After one fails, the rest are dropped."""

    def __init__(self, pooled: bool = True) -> None:
        self.error: Exception | None = None
        self.started_with = _surroundings(), pooled
        pool = {} if pooled else {"MLFLOW_SQLALCHEMYSTORE_POOLCLASS": "NullPool"}
        self._child = subprocess.Popen(
            [sys.executable, "-P", "-c", _PROGRAM, *sys.path],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=os.environ | pool | {"OPENBLAS_NUM_THREADS": "1"},
        )
        self._sender = ThreadPoolExecutor(1)
        self._calls: deque[Future[Any]] = deque()

    @property
    def store(self) -> "Writer":
        """The open store. Each call waits for its answer."""
        return cast("Writer", _Remote(self._ask))

    @property
    def queued(self) -> "Writer":
        """The open store. Each call returns at once, and `drain` and `check` await its outcome."""
        return cast("Writer", _Remote(self._send))

    def open_to_read(self, location: Location, experiment: str | None) -> None:
        self._send("read", location, experiment)

    def open_to_write(self, *arguments: object) -> None:
        """With the arguments of `Writer`."""
        self._send("write", *arguments)

    def finish(self, result: "Result", files: Mapping[str, bytes]) -> "Future[str | None]":
        """The future holds the run's id, or None if it could not be stored."""
        # The metrics go along, which spares the other process the import of statsmodels.
        return self._send("finish", result, files, time.time(), result.metrics)

    def select(
        self, where: str, sweep: str | None, baseline: str = ""
    ) -> Callable[[], "Selection"]:
        """Returns at once, with a function that waits for the runs."""
        return partial(self._answer, self._send("select", where, sweep, baseline))

    def prepare_view(self, last_resort: str) -> str:
        return str(self._ask("prepare_view", last_resort))

    def _send(self, method: str, *arguments: object) -> Future[Any]:
        if len(self._calls) >= _BACKLOG:
            self._calls.popleft().result()
        # Pickled here and now, since the caller goes on using the arguments.
        self._calls.append(self._sender.submit(self._call, pickle.dumps((method, arguments))))
        return self._calls[-1]

    def _ask(self, method: str, *arguments: object) -> Any:
        return self._answer(self._send(method, *arguments))

    def _answer(self, call: Future[Any]) -> Any:
        answer = call.result()
        self.check()
        return answer

    def drain(self) -> None:
        """Block until every call so far is answered."""
        if self._calls:
            self._calls[-1].result()

    def check(self) -> None:
        if self.error:
            raise self.error

    @property
    def alive(self) -> bool:
        return self._child.poll() is None

    def close(self) -> None:
        """Answer what is queued, and end the process."""
        self._sender.shutdown()
        if not self._calls:
            self._child.kill()  # it is only importing
        # Closing the pipe would not do: a forked process may hold this end too.
        self._child.communicate(pickle.dumps(None))

    def _call(self, call: bytes) -> Any:
        if self.error:
            return None
        calls = cast("IO[bytes]", self._child.stdin)
        replies = cast("IO[bytes]", self._child.stdout)
        try:
            calls.write(call)
            calls.flush()
            reply = pickle.load(replies)
        except (EOFError, OSError):
            reply = StoreError("The process that talks to the store has died.")
        if isinstance(reply, Exception):
            self.error = reply
            reply = None
        return reply


_idle: list[StoreProcess] = []


def borrow(location: Location) -> StoreProcess:
    """An idle process if one fits, or else a new one."""
    # A notebook may delete its SQLite file and begin anew, which a pooled connection would miss.
    # A database server keeps its pool, since connecting for each call slows a sweep.
    pooled = location.path is None and not location.is_http
    process = _idle.pop() if _idle else None
    if process and (process.started_with != (_surroundings(), pooled) or not process.alive):
        process.close()
        process = None
    return process or StoreProcess(pooled)


def give_back(process: StoreProcess) -> None:
    """Keep the process for the next call from Python, which then starts at once."""
    process.drain()
    process.error = None
    _idle.append(process)


@contextmanager
def reading(location: Location, experiment: str | None) -> Iterator[StoreProcess]:
    """The store opens in the background. If it fails, so does the first question."""
    location.check_exists()
    process = borrow(location)
    try:
        process.open_to_read(location, experiment)
        yield process
    finally:
        give_back(process)


def _surroundings() -> dict[str, str]:
    """MLflow and the database drivers read their settings from the environment."""
    return {name: value for name, value in os.environ.items() if name.startswith(("MLFLOW", "PG"))}


@atexit.register
def close_idle() -> None:
    with suppress(OSError):
        while _idle:
            _idle.pop().close()


os.register_at_fork(after_in_child=_idle.clear)
