"""The task that a caller's arrays, or a plug-in's, make."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from parity_bench.compute import limits
from parity_bench.errors import InputError
from parity_bench.task.classes import as_labels
from parity_bench.task.dataset import Dataset
from parity_bench.task.names import fold
from parity_bench.task.read.arrays import as_column, as_integers, as_signals, is_long, is_one_column
from parity_bench.task.roles import dataset_of
from parity_bench.task.source import Source


def as_dataset(returned: object, **keys: object) -> Dataset:
    """What a task returned: X, y and perhaps groups, as a tuple or a dict."""
    if isinstance(returned, Dataset):
        return returned
    if isinstance(returned, Mapping) and {"X", "y"} <= returned.keys():
        returned = returned["X"], returned["y"], returned.get("groups")
    if not isinstance(returned, tuple | list) or len(returned) not in (2, 3):
        raise InputError("A task that takes no integers must return (X, y) or (X, y, groups).")
    groups = returned[2] if len(returned) == 3 else None
    return from_arrays(returned[0], returned[1], groups, **keys)


def from_arrays(
    X: Any,
    y: Any,
    groups: Any = None,
    group: object = None,
    time_axis: object = None,
    rate: object = None,
) -> Dataset:
    """`X` holds integers if it is one column of them, and otherwise signals.

    `group` is task.group, which may also name a level of a DataFrame's index.
    """
    if hasattr(X, "toarray"):
        raise InputError("X is a sparse matrix. Pass X.toarray().")
    most_rows = limits.SIGNAL_VALUES if is_long(X) else limits.ROWS
    limits.check_size("rows", len(X), most_rows, "Use fewer.")
    index: Any = X.index if isinstance(X, pd.DataFrame) else pd.RangeIndex(len(X))
    if index.nlevels > 1 and len(y) < len(X) and not is_long(X):  # a label for each instance
        X = X.rename_axis([*index.names[:-1], "time"])
    if is_long(X):
        y = _by_instance(y, index, "y")
        groups = None if groups is None else _by_instance(groups, index, "groups")
        index = index.droplevel(-1).unique()
    inputs, filled = (as_integers(X).ravel(), 0) if is_one_column(X) else as_signals(X, time_axis)
    facts = {"y": as_labels(as_column(y), len(inputs))}
    if groups is not None:
        if group is not None:
            raise InputError(f"Both groups and task.group={group} are given. Drop one.")
        facts["groups"] = as_column(groups)
        group = "groups"
        if facts["groups"].shape != (len(inputs),):
            raise InputError(f"groups must name a group for each of the {len(inputs):,} rows.")
    for level, name in enumerate(index.names):
        if (name is not None or index.nlevels > 1) and fold(name) not in facts:
            key = f"level_{level}" if name is None else str(name)
            facts[key] = np.asarray(index.get_level_values(level))
    frame = pd.DataFrame(facts).rename_axis("row")
    return dataset_of(Source(inputs, frame, "y", (), filled), group, rate=rate)


def _by_instance(values: Any, index: Any, name: str) -> Any:
    """One value for each instance, from one for each instance or for each instant."""
    codes, instances = index.droplevel(-1).factorize()
    if len(values) == len(index):
        column = pd.Series(as_column(values)).groupby(codes)
        if (mixed := column.nunique(dropna=False) > 1).any():
            raise InputError(
                f"{name} changes within the instance {instances[mixed.argmax()]}. Mend it."
            )
        return column.first()
    if hasattr(values, "loc") and values.index.is_unique and instances.isin(values.index).all():
        return values.loc[instances]
    return values
