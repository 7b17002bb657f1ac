"""Arrays, lists and DataFrames from Python, as integers or signals."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from parity_bench.compute.arrays import Floats, Integers
from parity_bench.errors import InputError, check_int, listed
from parity_bench.task.inputs import Signals
from parity_bench.task.integers import LARGEST
from parity_bench.task.names import is_no_sample, is_time
from parity_bench.task.read.columns import runs
from parity_bench.task.read.samples import completed, from_rows
from parity_bench.task.shape import Shape


def is_one_column(X: Any) -> bool:
    if isinstance(X, Signals) or is_long(X):
        return False
    if _is_rectangular(X):
        return bool(X.shape[1:] in ((), (1,)))
    return all(np.shape(row) in ((), (1,)) for row in X)


def is_long(X: Any) -> bool:
    """Whether X is a DataFrame with a row for each instance and time, as sktime holds its data."""
    return hasattr(X, "columns") and _levels(X) > 1 and is_time(str(X.index.names[-1]))


def as_integers(X: Any) -> Integers:
    """X as exact integers. NumPy's and scikit-learn's conversions may round large ones."""
    if type(X) is np.ndarray and X.dtype != object:
        values = X
    else:
        X = _floats(X) if np.ma.is_masked(X) else X
        values = np.array(X.astype(object) if hasattr(X, "astype") else X, dtype=object)
        if all(isinstance(v, int | np.integer) and 0 <= v <= LARGEST for v in values.flat):
            return values.astype(np.uint64)
        values = _floats(values)
    exact = values.dtype.kind in "biu"
    if values.dtype.kind == "f" and (values < 2.0 ** (np.finfo(values.dtype).nmant + 1)).all():
        exact = not (values % 1).any()
    if not exact or (values < 0).any():
        raise InputError(
            "X must hold whole numbers, none negative or missing. Pass large ones with "
            "dtype=numpy.uint64, since floats round them. Recorded signals need a row each, and "
            "in a Representation, inputs='signals'."
        )
    return values.astype(np.uint64)


def as_signals(X: Any, time_axis: object = None) -> tuple[Signals, int]:
    """The signals, and how many missing values were filled. `X` is not changed."""
    if isinstance(X, Signals):
        return X, 0
    axis = None if time_axis is None else check_int("task.time_axis", time_axis, 1, 2)
    names = tuple(map(str, getattr(X, "columns", ())))
    if others := [name for name in names if is_no_sample(name)] or _whole_beside_run(X, names):
        raise InputError(
            f"X has columns that are no samples, and could give the label away: {listed(others)}. "
            "Drop them, or pass X.to_numpy() if they are samples."
        )
    if is_long(X):
        raw = _from_long(X)
        axis = 2
    elif _is_rectangular(X):
        raw, axis = _from_array(_floats(X), axis)
    else:
        raw, axis = _from_list([_floats(row) for row in X], axis)
    signals, filled = completed(raw, lambda row: f"Row {row} of X")
    if is_long(X):
        return replace(signals, channel_names=names), filled
    return replace(signals, columns=names, time_axis=axis), filled


def as_signals_like(X: Any, shape: Shape) -> Signals:
    """New signals for a model that was fitted on this shape."""
    names = [] if isinstance(X, Signals) else list(getattr(X, "columns", ()))
    if shape.channel_names and not shape.columns and _levels(X) > 1:
        X = X.rename_axis([*X.index.names[:-1], "time"])
    numbered = bool(shape.columns) and all(map(str.isdigit, shape.columns))
    if names and (numbered or names != list(range(len(names)))):  # default names say nothing
        X = X.iloc[:, shape.order(list(map(str, names)))]
    if shape.channels > 1 and not is_long(X) and len(names) == len(shape.columns) > 0:
        X = _floats(X).reshape(len(X), shape.channels, -1)
    squeezed = getattr(X, "ndim", 0) == 3 and shape.channels == 1 and 1 in X.shape[1:]
    signals, _ = as_signals(X, None if squeezed else shape.time_axis)
    shape.check(signals)
    return signals


def as_column(values: Any) -> Any:
    """Labels or groups as an array, with None for a masked value, and text for bytes."""
    if np.ma.is_masked(values):
        values = np.where(values.mask, np.array(None), values)
    array = np.asarray(values)
    array = np.char.decode(array, errors="backslashreplace") if array.dtype.kind == "S" else array
    return array.ravel() if array.shape[1:] == (1,) else array


def _whole_beside_run(X: Any, names: Sequence[str]) -> list[str]:
    """Columns of integers beside a numbered run of decimal samples, such as `animal`."""
    if is_long(X) or not (found := runs(names, range(len(names)))):
        return []
    kinds = [dtype.kind for dtype in X.dtypes]
    numbered = {at for run in found for _, at in run}
    if 2 * len(numbered) < len(names) or any(kinds[at] != "f" for _, at in found[0]):
        return []
    return [name for at, name in enumerate(names) if at not in numbered and kinds[at] in "biu"]


def _is_rectangular(X: Any) -> bool:
    return hasattr(X, "shape") and (X.ndim > 1 or X.dtype != object)


def _levels(X: Any) -> int:
    return int(getattr(getattr(X, "index", None), "nlevels", 1))


def _from_array(array: Floats, axis: int | None) -> tuple[Signals, int]:
    if array.ndim not in (2, 3) or not array.size:
        raise InputError(
            f"X must be rows × time or rows × channels × time, but its shape is {array.shape}."
        )
    if array.ndim == 2:
        return Signals.of(array[:, None]), 2
    if axis is None and array.shape[1] > array.shape[2] > 1:
        raise InputError(
            f"X has the shape {array.shape}, with more channels than samples. Set task.time_axis=1 "
            "if it is rows × time × channels, or task.time_axis=2 if it is rows × channels × time."
        )
    axis = axis or (1 if array.shape[2] == 1 else 2)
    return Signals.of(array if axis == 2 else array.transpose(0, 2, 1)), axis


def _from_list(rows: list[Floats], axis: int | None) -> tuple[Signals, int]:
    if len({row.shape for row in rows}) <= 1:
        return _from_array(np.array(rows), axis)
    if axis is None:
        axis = 1 if all(row.shape[1:] == (1,) for row in rows) else 2
    rows = [row.T if axis == 1 else row for row in rows]
    if len({row.shape[:-1] for row in rows}) != 1 or rows[0].ndim not in (1, 2):
        raise InputError(
            "Each row of X must be a signal, as channels × time, and all with the same channels. "
            "If they are time × channels, set task.time_axis=1."
        )
    return from_rows([np.atleast_2d(row) for row in rows]), axis


def _from_long(X: Any) -> Signals:
    """A signal for each instance, in the order in which they first appear."""
    if not X.index.is_unique:
        raise InputError(f"X has the instant {X.index[X.index.duplicated()][0]} twice. Keep one.")
    instances = X.index.droplevel(-1).factorize()[0]
    order = np.lexsort([X.index.get_level_values(-1), instances])
    return Signals.packed(np.ascontiguousarray(_floats(X)[order].T), np.bincount(instances))


def _floats(values: Any) -> Floats:
    """The values as floats, with NaN for a masked one and for pandas' NA."""
    try:
        if np.iscomplexobj(values):
            raise TypeError("they are complex")
        if hasattr(values, "iloc"):
            return np.asarray(values.to_numpy(np.float64, na_value=np.nan))
        if isinstance(values, np.ma.MaskedArray):
            return np.asarray(np.ma.filled(values.astype(np.float64), np.nan))
        return np.asarray(values, dtype=np.float64)
    except (TypeError, ValueError) as error:
        raise InputError(f"X must hold real numbers alone: {error}.") from None
