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
from collections import deque
from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager, suppress
from typing import IO, Any, cast

from parity_bench.errors import StoreError
from parity_bench.tracker.location import Location

_BACKLOG = 16  # calls that may wait, which bounds the results held in memory
_PROGRAM = """
import signal, sys
for number in (signal.SIGINT, signal.SIGTERM):
    signal.signal(number, signal.SIG_IGN)
sys.path[:] = sys.argv[1:]
from parity_bench.tracker.serve import serve
serve()
"""


class Helper:
    """Queues calls to a `Store` or a `Writer`. After one fails, the rest are dropped."""

    def __init__(self, pooled: bool = True) -> None:
        self.error: Exception | None = None
        self.started_with = _surroundings(), pooled
        pool = {} if pooled else {"MLFLOW_SQLALCHEMYSTORE_POOLCLASS": "NullPool"}
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-c", _PROGRAM, *sys.path],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=os.environ | pool | {"OPENBLAS_NUM_THREADS": "1"},
        )
        self._sender = ThreadPoolExecutor(1)
        self._calls: deque[Future[Any]] = deque()

    def send(self, method: str, *arguments: object) -> Future[Any]:
        """Returns at once. The future holds None if this call or an earlier one failed."""
        if len(self._calls) >= _BACKLOG:
            self._calls.popleft().result()
        # Pickled here and now, since the caller goes on using the arguments.
        self._calls.append(self._sender.submit(self._call, pickle.dumps((method, arguments))))
        return self._calls[-1]

    def ask(self, method: str, *arguments: object) -> Any:
        answer = self.send(method, *arguments).result()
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
        return self._process.poll() is None

    def close(self) -> None:
        """Answer what is queued, and end the process."""
        self._sender.shutdown()
        if not self._calls:
            self._process.kill()  # it is only importing
        # Closing the pipe would not do: a forked process may hold this end too.
        self._process.communicate(pickle.dumps(None))

    def _call(self, call: bytes) -> Any:
        if self.error:
            return None
        calls, replies = (
            cast("IO[bytes]", self._process.stdin),
            cast("IO[bytes]", self._process.stdout),
        )
        try:
            calls.write(call)
            calls.flush()
            reply = pickle.load(replies)
        except (EOFError, OSError):
            reply = StoreError("The process that talks to the store has died.")
        if isinstance(reply, Exception):
            self.error, reply = reply, None
        return reply


_idle: list[Helper] = []


def borrow(location: Location) -> Helper:
    """An idle helper if one fits, or else a new one."""
    # A notebook may delete its SQLite file and begin anew, which a pooled connection would miss.
    # A database server keeps its pool, since connecting for each call slows a sweep.
    pooled = location.path is None and not location.is_http
    helper = _idle.pop() if _idle else None
    if helper and (helper.started_with != (_surroundings(), pooled) or not helper.alive):
        helper.close()
        helper = None
    return helper or Helper(pooled)


def give_back(helper: Helper) -> None:
    """Keep the helper for the next call from Python, which then starts at once."""
    helper.drain()
    helper.error = None
    _idle.append(helper)


@contextmanager
def reading(location: Location, experiment: str | None) -> Iterator[Helper]:
    """The store opens in the background. If it fails, so does the first question."""
    location.check_exists()
    helper = borrow(location)
    try:
        helper.send("read", location, experiment)
        yield helper
    finally:
        give_back(helper)


def _surroundings() -> dict[str, str]:
    """MLflow and the database drivers read their settings from the environment."""
    return {name: value for name, value in os.environ.items() if name.startswith(("MLFLOW", "PG"))}


@atexit.register
def close_idle() -> None:
    with suppress(OSError):
        while _idle:
            _idle.pop().close()


os.register_at_fork(after_in_child=_idle.clear)
