"""The user's own task: a table with the columns `integer` and `label`."""

from dataclasses import replace

import numpy as np

from parity_bench.errors import InputError
from parity_bench.task.classes import Classes
from parity_bench.task.dataset import Dataset
from parity_bench.task.read.integers import read_integers
from parity_bench.task.roles import dataset_of
from parity_bench.task.spelling import meaning


def read_labels(
    path: str | None, positive: object = None, group: object = None, classes: object = None
) -> Dataset:
    """Classes are in the order of their numbers or of the alphabet, with the positive one last."""
    if path is None:
        raise InputError("task=file needs a file. Add task.path=labels.csv.")
    source = read_integers(path, labelled=True)
    data = dataset_of(source, group, classes)
    values = data.classes.values
    names = data.classes.names
    meanings = list(map(meaning, names))
    order = list(range(len(names)))
    if isinstance(values[0], str):
        order.sort(key=lambda at: str(meanings[at]))
    if positive is not None:
        if len(names) > 2:
            raise source.error(
                f"it has {len(names)} classes, so none is positive. Drop task.positive."
            )
        if meaning(positive) not in meanings:
            raise source.error(
                f"its labels are {names[0]!r} and {names[1]!r}. Set task.positive to the one that "
                "is the positive class."
            )
        order.sort(key=lambda at: meanings[at] == meaning(positive))
    ordered = Classes(tuple(values[at] for at in order), tuple(names[at] for at in order))
    labels = np.argsort(order).astype(data.labels.dtype)[data.labels]
    return replace(data, labels=labels, classes=ordered)
