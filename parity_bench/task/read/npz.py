"""NumPy archives with the array X, and an array for each fact about its rows, such as y."""

import math
from pathlib import Path
from typing import Any
from zipfile import ZipFile

import numpy as np
import pandas as pd
from numpy.lib import format as npy
from numpy.typing import NDArray

from parity_bench.compute import limits
from parity_bench.errors import InputError, listed
from parity_bench.task.names import fold, label_column
from parity_bench.task.read.arrays import as_column, as_signals
from parity_bench.task.source import Keys, Source

_PICKLED = "holds Python objects, which are never unpickled."


def read_npz(file: Path, keys: Keys, labelled: bool) -> Source:
    with file.open("rb") as stream:
        try:
            archive = ZipFile(stream)
            arrays = {
                name.removesuffix(".npy"): _array(archive, name) for name in archive.namelist()
            }
        except (InputError, MemoryError):
            raise
        # Damage surfaces in zipfile, a decompressor or NumPy's header parser, as a dozen types.
        except Exception as error:
            raise InputError(
                f"it is cut short, damaged or not an .npz file ({error}). Save it again with "
                "np.savez(path, X=X, y=y)."
            ) from None
    found = [name for name in arrays if fold(name) == "x"]
    if len(found) != 1 or (labelled and len(arrays) < 2):
        raise InputError(
            f"it holds {', '.join(list(arrays)[:10]) or 'nothing'}, and needs one X and one y. "
            "Save it with np.savez(path, X=X, y=y)."
        )
    if (X := arrays.pop(found[0])).dtype == object:
        raise InputError(f"X {_PICKLED} Save numbers, and pad shorter signals with NaN.")
    signals, filled = as_signals(X, keys.time_axis)
    names = list(arrays)
    asked = "y" if keys.label is None and "y" in map(fold, names) else keys.label
    label = names[label_column(names, asked)] if labelled else None
    needed = set(map(fold, [label, *(keys.groups if keys.group else ["groups"])]))
    facts = {}
    for name, values in arrays.items():
        fits = values.size == len(X) == max(values.shape, default=1)
        if values.dtype != object and fits and values.dtype.kind != "V":
            facts[name] = as_column(values.ravel()).tolist()
        elif not labelled:
            continue
        elif values.dtype == object and (fold(name) in needed or (fits and keys.group is None)):
            raise InputError(
                f"{name} {_PICKLED} Save it as np.asarray({name}, dtype=str), since it may name "
                "the classes or groups."
            )
        elif name == label or (fold(name) in needed and values.size > 1):
            raise InputError(
                f"{name} has shape {values.shape} and type {values.dtype}. Save one name or whole "
                f"number for each of the {len(X):,} rows of X."
            )
    unread = [name for name in names if name not in facts]
    notes = (f"Arrays not used: {listed(unread)}.",) if unread else ()
    frame = pd.DataFrame(facts, pd.RangeIndex(len(X), name="row"))
    label = label or next((name for name in facts if fold(name) == "y"), None)
    return Source(signals, frame, label, notes, filled)


def _array(archive: ZipFile, member: str) -> NDArray[Any]:
    """One array, with None for objects. Its shape is checked first, since it may inflate hugely."""
    with archive.open(member) as stream:
        first = npy.read_magic(stream) == (1, 0)
        read_header = npy.read_array_header_1_0 if first else npy.read_array_header_2_0
        shape, _, dtype = read_header(stream)
        if dtype.hasobject:
            return np.broadcast_to(np.array(None), shape)
        limits.check_signals(0, math.prod(shape))
        size = math.prod(shape) * dtype.itemsize
        limit = 8 * limits.SIGNAL_VALUES
        limits.check_size(f"bytes in {member}", size, limit, "Save a smaller array.")
        stream.seek(0)
        values: NDArray[Any] = npy.read_array(stream, allow_pickle=False)
        if stream.read(1):  # the checksum is only compared at the end
            raise ValueError(f"{member} is longer than its shape")
        return values
