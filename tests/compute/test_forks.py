import multiprocessing
import os
from functools import partial

import pytest

from parity_bench.compute.forks import can_fork, in_background

pytestmark = pytest.mark.slow


@pytest.mark.parametrize("cores", [1, 2])
def test_values_come_in_order_from_other_processes_if_there_are_cores(cores):
    with in_background([lambda n=n: (n, os.getpid()) for n in range(5)], cores) as values:
        numbers, processes = zip(*values, strict=True)
    assert numbers == (0, 1, 2, 3, 4)
    assert (os.getpid() in processes) == (cores == 1 or not can_fork())


def test_an_error_reaches_the_caller_and_leaves_no_process():
    tasks = [int, partial(int, "one")]
    before = set(multiprocessing.active_children())
    with pytest.raises(ValueError, match="one"), in_background(tasks, 2) as found:
        list(found)
    assert set(multiprocessing.active_children()) <= before
