"""A `Writer` in a process of its own.

MLflow takes seconds to import and tens of milliseconds per run; here that overlaps with the
science. The process also ignores Ctrl-C, so no write is cut short, and it ends the open run as
killed however its parent goes.
"""

import gc
import multiprocessing
import signal
import time
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from multiprocessing.connection import Connection
from typing import Any

from parity_bench.errors import InputError, StoreError
from parity_bench.result.evaluation import Result
from parity_bench.result.run import Identity, Run
from parity_bench.tracker.location import Location

STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM)
_BACKLOG = 16  # calls that may wait, which bounds the results held in memory


class BackgroundWriter:
    """Queues calls to a `Writer`. The first to fail calls `on_error`; the rest are dropped."""

    def __init__(self, on_error: Callable[[], None]) -> None:
        self.error: Exception | None = None
        self.stored = 0
        self._on_error = on_error
        self._sender = ThreadPoolExecutor(1)
        self._calls: list[Future[Any]] = []
        context = multiprocessing.get_context("spawn")
        self._pipe, other_end = context.Pipe()
        self._process = context.Process(target=_serve, args=(other_end,))
        # An ignored signal stays ignored in the child, from its first instruction.
        handlers = [signal.signal(number, signal.SIG_IGN) for number in STOP_SIGNALS]
        self._process.start()
        for number, handler in zip(STOP_SIGNALS, handlers, strict=True):
            signal.signal(number, handler)
        other_end.close()

    def open(self, location: Location, experiment: str, launch: str) -> None:
        self._submit("open", location, experiment, launch)

    def start(self, identity: Identity) -> None:
        self._submit("start", identity, time.time())

    def finish(self, result: Result, files: Mapping[str, bytes]) -> None:
        self._submit("finish", result, files, time.time())

    def fail(self, cause: str) -> None:
        self._submit("fail", cause)

    def find(self, reuse_ids: Sequence[str]) -> dict[str, Run]:
        found = self._submit("find", reuse_ids)
        self.wait()
        return dict(found.result())

    def wait(self) -> None:
        """Block until every call so far is done, and raise the error if one failed."""
        self._sender.submit(int).result()
        if self.error:
            raise self.error

    def close(self) -> None:
        """Store what is queued, and end any run that is still open."""
        self._on_error = lambda: None
        self._sender.shutdown()
        with suppress(OSError):
            self._pipe.send(None)  # closing would not do: a forked process may hold this end too
        if not self._calls:
            self._process.kill()  # it is only importing
        self._process.join()
        self._pipe.close()

    def _submit(self, method: str, *arguments: object) -> Future[Any]:
        if len(self._calls) >= _BACKLOG:
            self._calls.pop(0).result()
        self._calls.append(self._sender.submit(self._call, method, arguments))
        return self._calls[-1]

    def _call(self, method: str, arguments: tuple[object, ...]) -> Any:
        if self.error:
            return None
        try:
            self._pipe.send((method, arguments))
            reply = self._pipe.recv()
        except (EOFError, OSError):
            reply = StoreError("The process that writes to the store has died.")
        if isinstance(reply, Exception):
            self.error = reply
            self._on_error()
        elif method == "finish":
            self.stored += 1
        return reply


def _serve(pipe: Connection) -> None:
    gc.disable()  # imports make no garbage, and collecting takes a fifth of their time
    from parity_bench.tracker.writer import Writer

    writer, status = None, "KILLED"
    with suppress(EOFError, OSError):
        for method, arguments in iter(pipe.recv, None):
            try:
                if method == "open":
                    writer, reply = Writer(*arguments), None
                    gc.freeze()
                    gc.enable()
                else:
                    reply = getattr(writer, method)(*arguments)
            except (InputError, StoreError) as error:
                reply, status = error, "FAILED"
            pipe.send(reply)
    if writer:
        with suppress(StoreError):
            writer.end_unfinished(status)
    gc.freeze()  # the last collection would keep the parent waiting
