"""Threads for reading. `parallel.thread_map` loads scikit-learn, which a refusal must not."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

from parity_bench.parallel import workers

Item = TypeVar("Item")
Value = TypeVar("Value")


def in_threads(function: Callable[[Item], Value], items: Sequence[Item]) -> list[Value]:
    """`function` of each item, in order. Of several errors, the first item's is raised."""
    if len(items) == 1:
        return [function(items[0])]
    with ThreadPoolExecutor(workers()) as pool:
        return list(pool.map(function, items))
