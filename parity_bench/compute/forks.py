"""Forked processes that work while the caller goes on."""

import os
import signal
import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from contextlib import contextmanager
from multiprocessing import current_process, get_context, parent_process
from typing import Any, TypeVar

Value = TypeVar("Value")
_inherited: list[Callable[[], Any]] = []  # in a forked process


def can_fork() -> bool:
    """Only Linux forks safely, and a worker of a `multiprocessing.Pool` may have no children."""
    return sys.platform == "linux" and not current_process().daemon


@contextmanager
def forked_pool(
    count: int, tasks: Sequence[Callable[[], Any]] = ()
) -> Iterator[ProcessPoolExecutor]:
    """Its processes start with the first call. Calls that have not begun at the end are dropped."""
    pool = ProcessPoolExecutor(count, get_context("fork"), _start, (tasks,))
    try:
        yield pool
    finally:
        pool.shutdown(cancel_futures=True)


@contextmanager
def in_background(tasks: Sequence[Callable[[], Value]], cores: int) -> Iterator[Iterator[Value]]:
    """Each task's value, in order. The tasks are inherited, so they need not be picklable."""
    count = min(cores, len(tasks))
    if count < 2 or not can_fork():
        yield (task() for task in tasks)
        return
    with forked_pool(count, tasks) as pool:
        yield pool.map(_run, range(len(tasks)))


def _run(index: int) -> Any:
    return _inherited[index]()


def _start(tasks: Sequence[Callable[[], Any]]) -> None:
    """The parent answers Ctrl-C for everyone, and its end, however abrupt, ends this process."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    threading.Thread(target=_end_with_parent, daemon=True).start()
    _inherited[:] = tasks


def _end_with_parent() -> None:
    if parent := parent_process():
        parent.join()
    os._exit(1)
