"""Spread array work over the cores, with progress on a terminal."""

import os
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager, nullcontext
from functools import cache, partial
from itertools import chain, islice
from typing import Any, TypeVar

from threadpoolctl import ThreadpoolController

from parity_bench.compute.forks import can_fork, in_background
from parity_bench.compute.memory import at_once

Item = TypeVar("Item")
Value = TypeVar("Value")

MANY_CALLS = 100  # from which processes pay
_BATCH = 50
_QUEUED = 256
_thread = threading.local()


def workers() -> int:
    """How many threads to use. Hydra's joblib launcher sets OMP_NUM_THREADS to a job's share."""
    share = os.environ.get("OMP_NUM_THREADS", "")
    return max(1, int(share)) if share.isdecimal() else _cores()


@cache
def _cores() -> int:
    from joblib import cpu_count

    return int(cpu_count())


@cache
def _native_pools() -> Any:
    import sklearn  # noqa: F401  (loads the OpenMP and BLAS libraries that are to be limited)

    return ThreadpoolController()


def one_native_thread() -> AbstractContextManager[Any]:
    """Keep BLAS and OpenMP to one thread: their sums would otherwise depend on the machine."""
    if getattr(_thread, "in_pool", False):
        return nullcontext()
    limit: AbstractContextManager[Any] = _native_pools().limit(limits=1)
    return limit


def thread_map(
    function: Callable[[Item], Value], items: Sequence[Item], label: str, bytes_each: int = 0
) -> Iterator[Value]:
    """Yield `function(item)` in order. A call from inside another one stays on its thread."""
    if getattr(_thread, "in_pool", False):
        for item in items:
            yield function(item)
        return
    count = at_once(bytes_each, workers())
    if count == 1 and workers() > 1:  # each is so large that it may have the cores to itself
        with one_native_thread():
            yield from progress(map(function, items), len(items), label)
        return
    pool = ThreadPoolExecutor(count, initializer=_start_thread)

    def results() -> Iterator[Value]:
        waiting = (pool.submit(function, item) for item in items)
        queued = deque(islice(waiting, _QUEUED))
        while queued:
            yield queued.popleft().result()
            queued.extend(islice(waiting, 1))

    try:
        with one_native_thread():
            yield from progress(results(), len(items), label)
    finally:
        pool.shutdown(wait=False, cancel_futures=True)


def for_each(function: Callable[[Item], object], items: Sequence[Item], label: str) -> None:
    """For calls that write their results. A few are quicker without threads."""
    list(map(function, items) if len(items) <= 3 else thread_map(function, items, label))


def process_map(
    function: Callable[[Item], Value], items: Sequence[Item], label: str, bytes_each: int = 0
) -> Iterator[Value]:
    """Like `thread_map`, for many short calls that would only queue for the interpreter's lock.

    The processes are forked. So they inherit the function, with what its first call imported and
    cached here, and a script needs no `__main__` guard.
    """
    yield function(items[0])
    rest = items[1:]
    count = at_once(bytes_each, workers())
    if len(rest) < MANY_CALLS or count < 2 or not can_fork():
        yield from thread_map(function, rest, label, bytes_each)
        return

    def work_on(batch: Sequence[Item]) -> list[Value]:
        if not getattr(_thread, "in_pool", False):
            one_native_thread()
            _start_thread()
        return list(map(function, batch))

    size = min(_BATCH, 1 + len(rest) // (8 * count))
    tasks = [partial(work_on, rest[at : at + size]) for at in range(0, len(rest), size)]
    with in_background(tasks, count) as batches:
        yield from progress(chain.from_iterable(batches), len(rest), label)


def progress(results: Iterable[Value], total: int, label: str) -> Iterable[Value]:
    from tqdm import tqdm

    return tqdm(results, label, total, leave=False, disable=None, delay=1)


def _start_thread() -> None:
    _native_pools().select(user_api="openmp").limit(limits=1)  # this limit is per thread
    _thread.in_pool = True
