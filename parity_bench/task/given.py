"""Arrays from a user become a data set. They are converted here, once."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from parity_bench import limits
from parity_bench.arrays import Floats, Integers, Rows, blocks, lengths_of
from parity_bench.errors import InputError
from parity_bench.task.classes import Classes, as_labels
from parity_bench.task.dataset import Dataset, numbered
from parity_bench.task.integers import LARGEST
from parity_bench.task.recorded.columns import is_no_sample, listed


def as_dataset(returned: object) -> Dataset:
    """What a task plug-in returned: X, y and perhaps groups, as a tuple or a dict."""
    if isinstance(returned, Dataset):
        return returned
    if isinstance(returned, Mapping) and {"X", "y"} <= returned.keys():
        return from_arrays(returned["X"], returned["y"], returned.get("groups"))
    if isinstance(returned, tuple | list) and len(returned) in (2, 3):
        return from_arrays(*returned)
    raise InputError("A task that takes no integers must return (X, y) or (X, y, groups).")


def from_arrays(
    X: Any,
    y: ArrayLike,
    groups: ArrayLike | None = None,
    test_rows: int = 0,
    notes: Sequence[str] = (),
) -> Dataset:
    """`X` holds integers if it is one column of them, and otherwise a signal per row."""
    limits.check_size("rows", len(X), limits.ROWS, "Use fewer rows.")
    answers = as_labels(np.ravel(y) if np.shape(y)[1:] == (1,) else y, len(X))
    classes, numbers = Classes.of(answers), _groups(groups, len(X))
    labels = classes.index(answers)
    if is_one_column(X):
        integers = as_integers(X).ravel()
        _, rows, places = np.unique(integers, return_index=True, return_inverse=True)
        for name, values in (("labels", labels), ("groups", numbers)):
            if values is not None and (clash := integers[values[rows][places] != values]).size:
                raise InputError(f"X has {clash[0]} twice, with different {name}. Keep one.")
        kept = None if numbers is None else numbered(numbers[rows])
        return Dataset(integers[rows], labels[rows], classes, kept)
    if others := [str(name) for name in getattr(X, "columns", ()) if is_no_sample(name)]:
        raise InputError(
            f"X has columns that are no samples, and could give the label away: {listed(others)}. "
            "Drop them, or pass X.to_numpy() if they are samples."
        )
    signals, filled = as_signals(X)
    if filled:
        notes = [*notes, f"Missing values interpolated, each from its own signal: {filled:,}."]
    if np.ptp(lengths := lengths_of(signals)):
        notes = [*notes, f"The signals' lengths differ: {lengths.min():,} to {lengths.max():,}."]
    return Dataset(signals, labels, classes, numbers, test_rows, notes=tuple(notes))


def is_one_column(X: Any) -> bool:
    if hasattr(X, "shape") and (X.ndim > 1 or X.dtype != object):
        return bool(X.shape[1:] in ((), (1,)))
    return all(np.shape(row) in ((), (1,)) for row in X)


def as_integers(X: Any) -> Integers:
    """With every digit: NumPy and scikit-learn turn some columns of large integers into floats."""
    if isinstance(X, np.ndarray) and X.dtype != object:
        values = X
    else:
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


def as_signals(X: Any) -> tuple[Floats, int]:
    """Rows × channels × time, and how many missing values were filled. `X` is not changed."""
    whole = hasattr(X, "shape") and (X.ndim > 1 or X.dtype != object)
    signals = _floats(X) if whole else _padded([_floats(row) for row in X])
    if signals.ndim not in (2, 3) or not signals.size:
        raise InputError(
            f"X must be rows × time or rows × channels × time, but its shape is {signals.shape}."
        )
    signals = np.ascontiguousarray(signals[:, None] if signals.ndim == 2 else signals)
    cut = blocks(len(signals), signals[0].size)
    unusual = np.concatenate([~np.isfinite(signals[rows]).all(axis=(1, 2)) for rows in cut])
    if not unusual.any():
        return signals, 0
    signals = signals.copy()
    filled = sum(_fill(signals[row], row) for row in np.flatnonzero(unusual).tolist())
    longest = np.flatnonzero(~np.isnan(signals[:, 0]).all(axis=0))[-1] + 1
    return np.ascontiguousarray(signals[..., :longest]), filled


def _fill(signal: Floats, row: int) -> int:
    """Interpolate each channel up to the signal's last value. What follows it is padding."""
    missing = np.isnan(signal)
    if np.isinf(signal).any() or missing.all(axis=1).any():
        raise InputError(f"Row {row} of X has an infinity or an empty channel. Mend or remove it.")
    length = np.flatnonzero(~missing.all(axis=0))[-1] + 1
    signal[:, length:] = np.nan  # one bit pattern, so that copies are found
    for channel, gaps in zip(signal[:, :length], missing[:, :length], strict=True):
        if gaps.any():
            channel[gaps] = np.interp(np.flatnonzero(gaps), np.flatnonzero(~gaps), channel[~gaps])
    return int(missing[:, :length].sum())


def _padded(rows: Sequence[Floats]) -> Floats:
    if len({row.shape[:-1] for row in rows}) != 1 or not rows[0].ndim:
        raise InputError("Each row of X must be a signal, and all with the same channels.")
    signals = np.full((len(rows), *rows[0].shape[:-1], max(r.shape[-1] for r in rows)), np.nan)
    for signal, row in zip(signals, rows, strict=True):
        signal[..., : row.shape[-1]] = row
    return signals


def _floats(values: Any) -> Floats:
    try:
        if np.iscomplexobj(values):
            raise TypeError("they are complex")
        return np.asarray(values, dtype=np.float64)
    except (TypeError, ValueError) as error:
        raise InputError(f"X must hold real numbers alone: {error}.") from None


def _groups(groups: ArrayLike | None, rows: int) -> Rows | None:
    if groups is None:
        return None
    names: NDArray[Any] = np.asarray(groups)
    texts = names.astype(str)
    if names.shape != (rows,) or np.isin(texts, ("nan", "None", "<NA>")).any():
        raise InputError(f"groups must name a group for each of the {rows:,} rows.")
    return numbered(texts)
