"""Tasks whose inputs are signals: recorded ones from files, and generated ones."""

import numpy as np

from parity_bench import limits
from parity_bench.errors import InputError, check_int
from parity_bench.task.dataset import Dataset
from parity_bench.task.given import from_arrays
from parity_bench.task.recorded.files import read_recordings

_CBF_LENGTH = 128


def read_signals(
    path: str | None,
    test_path: str | None = None,
    label: str | int | None = None,
    group: str | int | None = None,
    columns: str | list[str] | None = None,
) -> Dataset:
    """The signals of a file, of two files, or of a folder with a training and a test file."""
    if path is None:
        raise InputError("task=signals needs a file or a folder. Add task.path=signals.csv.")
    found = read_recordings(str(path), test_path and str(test_path), label, group, columns)
    return from_arrays(found.signals, found.labels, found.groups, found.test_rows, found.notes)


def cbf(rows: int = 600, seed: int = 42) -> Dataset:
    """Saito's (1994) cylinders, bells and funnels: flat, rising and falling bumps in noise."""
    generator = np.random.default_rng(check_int("task.seed", seed, 0, limits.SEED))
    kinds = np.arange(check_int("task.rows", rows, 3, 1_000_000)) % 3
    start = generator.integers(16, 32, (rows, 1), endpoint=True)
    width = generator.integers(32, 96, (rows, 1), endpoint=True)
    along = (np.arange(1, _CBF_LENGTH + 1) - start) / width
    shape = np.choose(kinds[:, None], [1, along, 1 - along]) * ((along >= 0) & (along <= 1))
    signals = generator.normal(6, 1, (rows, 1)) * shape + generator.normal(size=shape.shape)
    return from_arrays(signals, np.array(["cylinder", "bell", "funnel"])[kinds])
