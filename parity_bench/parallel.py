"""Spread array work over the cores, with progress on a terminal."""

import os
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager
from functools import cache
from multiprocessing.pool import ThreadPool
from typing import Any, TypeVar

from threadpoolctl import ThreadpoolController

Item = TypeVar("Item")
Value = TypeVar("Value")

_thread = threading.local()


def workers() -> int:
    """How many threads to use. Hydra's joblib launcher sets OMP_NUM_THREADS to a job's share."""
    from joblib import cpu_count

    share = os.environ.get("OMP_NUM_THREADS", "")
    return max(1, int(share)) if share.isdecimal() else int(cpu_count())


@cache
def _native_pools() -> Any:
    import sklearn  # noqa: F401  (loads the OpenMP and BLAS libraries that are to be limited)

    return ThreadpoolController()


def one_native_thread() -> AbstractContextManager[Any]:
    """Keep BLAS and OpenMP to one thread: their sums would otherwise depend on the machine."""
    limit: AbstractContextManager[Any] = _native_pools().limit(limits=1)
    return limit


def _start_worker() -> None:
    _thread.in_pool = True
    one_native_thread()  # OpenMP's limit is per thread, and ends with it


def thread_map(
    function: Callable[[Item], Value], items: Sequence[Item], label: str
) -> Iterator[Value]:
    """Yield `function(item)` in order. A call from inside another one stays on its thread."""
    if getattr(_thread, "in_pool", False):
        yield from map(function, items)
        return
    from tqdm import tqdm

    with one_native_thread(), ThreadPool(min(workers(), len(items) or 1), _start_worker) as pool:
        results = pool.imap(function, items)
        yield from tqdm(results, label, len(items), leave=False, disable=None, delay=1)
