"""NumPy archives with the array X, and an array for each fact about its rows, such as y."""

import math
from pathlib import Path
from typing import Any
from zipfile import ZipFile

import pandas as pd
from numpy.lib import format as npy
from numpy.typing import NDArray

from parity_bench import limits
from parity_bench.errors import InputError
from parity_bench.task.names import fold, group_word, label_column
from parity_bench.task.read.arrays import as_signals
from parity_bench.task.source import Source


def read_npz(file: Path, label: object, time_axis: object, labelled: bool) -> Source:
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
    if (X := arrays.pop(found[0])) is None:
        raise _pickled("X", "Save numbers, and pad shorter signals with NaN.")
    signals, filled = as_signals(X, time_axis)
    names = list(arrays)
    label = "y" if label is None and "y" in map(fold, names) else label
    name = names[label_column(names, label)] if labelled else None
    facts = {key: _fact(key, values, len(X), key == name) for key, values in arrays.items()}
    columns = {key: values for key, values in facts.items() if values is not None}
    frame = pd.DataFrame(columns, pd.RangeIndex(len(X), name="row"))
    return Source(
        signals, frame, name or next((n for n in columns if fold(n) == "y"), None), (), filled
    )


def _fact(name: str, values: NDArray[Any] | None, rows: int, is_label: bool) -> list[Any] | None:
    """None for an array that is no fact about each row, such as a rate."""
    needed = is_label or group_word(name)
    if values is None:
        if needed:
            raise _pickled(name, f"Save it as np.asarray({name}, dtype=str).")
        return None
    if values.shape in ((rows,), (rows, 1)) and values.dtype.kind in "biufSU":
        cells = values.ravel().tolist()
        return [c.decode(errors="backslashreplace") if isinstance(c, bytes) else c for c in cells]
    if is_label or (needed and values.size > 1):
        raise InputError(
            f"{name} has shape {values.shape} and type {values.dtype}. Save one name or whole "
            f"number for each of the {rows:,} rows of X."
        )
    return None


def _pickled(name: str, cure: str) -> InputError:
    return InputError(f"{name} holds Python objects, which are never unpickled. {cure}")


def _array(archive: ZipFile, member: str) -> NDArray[Any] | None:
    """None for Python objects. The shape is checked first: a small file can inflate to any size."""
    with archive.open(member) as stream:
        first = npy.read_magic(stream) == (1, 0)
        read_header = npy.read_array_header_1_0 if first else npy.read_array_header_2_0
        shape, _, dtype = read_header(stream)
        if dtype.hasobject:
            return None
        limits.check_signals(0, math.prod(shape))
        size, limit = math.prod(shape) * dtype.itemsize, 8 * limits.SIGNAL_VALUES
        limits.check_size(f"bytes in {member}", size, limit, "Save a smaller array.")
        stream.seek(0)
        values: NDArray[Any] = npy.read_array(stream, allow_pickle=False)
        if stream.read(1):  # the checksum is only compared at the end
            raise ValueError(f"{member} is longer than its shape")
        return values
