"""Tasks whose inputs are signals: recorded ones from files, and generated ones."""

import numpy as np
from numpy.typing import NDArray

from parity_bench.compute import limits
from parity_bench.compute.arrays import Floats
from parity_bench.errors import InputError, check_int
from parity_bench.task.dataset import Dataset
from parity_bench.task.read.files import read_source
from parity_bench.task.roles import dataset_of
from parity_bench.task.source import Keys

_CBF_LENGTH = 128


def read_signals(
    path: str | None,
    test_path: str | None = None,
    label: str | int | None = None,
    group: object = None,
    columns: str | list[str] | None = None,
    time_axis: int | None = None,
    classes: object = None,
    rate: float | None = None,
) -> Dataset:
    """The signals of a file, of two files, or of a folder with a training and a test file."""
    if path is None:
        raise InputError("task=signals needs a file or a folder. Add task.path=signals.csv.")
    keys = Keys(label, group, columns, time_axis)
    source = read_source(path, test_path, keys)
    if source.layout and not source.signals.columns and keys.groups:  # -1 is the last column
        group = [int(str(at)) % source.layout.width for at in keys.groups]
    return dataset_of(source, group, classes, rate)


def cbf(rows: int = 600, seed: int = 42) -> tuple[Floats, NDArray[np.str_]]:
    """Saito's (1994) cylinders, bells and funnels: flat, rising and falling bumps in noise."""
    generator = np.random.default_rng(check_int("task.seed", seed, 0, limits.SEED))
    kinds = np.arange(check_int("task.rows", rows, 3, 1_000_000)) % 3
    start = generator.integers(16, 32, (rows, 1), endpoint=True)
    width = generator.integers(32, 96, (rows, 1), endpoint=True)
    along = (np.arange(1, _CBF_LENGTH + 1) - start) / width
    shape = np.choose(kinds[:, None], [1, along, 1 - along]) * ((along >= 0) & (along <= 1))
    signals = generator.normal(6, 1, (rows, 1)) * shape + generator.normal(size=shape.shape)
    return signals, np.array(["cylinder", "bell", "funnel"])[kinds]
