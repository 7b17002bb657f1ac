"""NumPy archives with the arrays X, y and, if there are any, groups."""

import math
from pathlib import Path
from typing import Any
from zipfile import ZipFile

import numpy as np
from numpy.lib import format as npy
from numpy.typing import NDArray

from parity_bench.errors import InputError
from parity_bench.limits import SIGNAL_VALUES, check_size
from parity_bench.task.recorded.columns import Keys
from parity_bench.task.recorded.part import UNLABELLED, Part, check_shape


def read_npz(file: Path, keys: Keys) -> Part:
    with file.open("rb") as stream:
        try:
            return _part(ZipFile(stream), keys)
        except (InputError, MemoryError):
            raise
        # Damage surfaces in zipfile, a decompressor or NumPy's header parser, as a dozen types.
        except Exception as error:
            raise InputError(
                f"it is cut short, damaged or not an .npz file ({error}). Save it again with "
                "np.savez(path, X=X, y=y)."
            ) from None


def _part(archive: ZipFile, keys: Keys) -> Part:
    members = {name.removesuffix(".npy").casefold(): name for name in archive.namelist()}
    needed = {"x", "y"} if keys.labelled else {"x"}
    if not needed <= members.keys() or len(members) < len(archive.namelist()):
        raise InputError(
            f"it holds {', '.join(archive.namelist()[:10]) or 'nothing'}, and needs one X and "
            "one y. Save it with np.savez(path, X=X, y=y)."
        )
    X = _array(archive, members.pop("x"))
    if X.ndim not in (2, 3) or X.dtype.kind not in "biuf" or not X.size:
        raise InputError(
            f"X has shape {X.shape} and type {X.dtype}. Save real numbers, as rows × time or "
            "rows × channels × time."
        )
    signals = np.ascontiguousarray(X, dtype=np.float64).reshape(len(X), -1, X.shape[-1])
    labels = _cells(archive, members.pop("y"), len(X)) if keys.labelled else [UNLABELLED] * len(X)
    grouped = keys.grouped and "groups" in members
    groups = _cells(archive, members.pop("groups"), len(X)) if grouped else None
    note = f"Samples: X. Label: y. Group: {'groups' if grouped else 'none'}."
    left_out = f" Left out: {', '.join(members)}." if members else ""
    return Part(signals, labels, groups, None, note + left_out)


def _cells(archive: ZipFile, member: str, rows: int) -> list[str]:
    values = _array(archive, member)
    if values.shape not in ((rows,), (rows, 1)) or values.dtype.kind not in "biufSU":
        raise InputError(
            f"{member} has shape {values.shape} and type {values.dtype}. Save one name or whole "
            f"number for each of the {rows:,} rows of X."
        )
    return [
        value.decode(errors="backslashreplace") if isinstance(value, bytes) else str(value)
        for value in values.ravel().tolist()
    ]


def _array(archive: ZipFile, member: str) -> NDArray[Any]:
    """Check the declared shape first, since a small file can inflate to any size."""
    with archive.open(member) as stream:
        first = npy.read_magic(stream) == (1, 0)
        shape, _, dtype = (npy.read_array_header_1_0 if first else npy.read_array_header_2_0)(
            stream
        )
        if dtype.hasobject:
            raise InputError(
                f"{member} holds Python objects, which are never unpickled. Save names with "
                ".astype(str), and pad shorter signals with NaN."
            )
        check_shape(math.prod(shape[:1]), math.prod(shape[1:-1]), math.prod(shape[1:][-1:]))
        size = math.prod(shape) * dtype.itemsize
        check_size(f"bytes in {member}", size, 8 * SIGNAL_VALUES, "Save a smaller array.")
        stream.seek(0)
        values: NDArray[Any] = npy.read_array(stream, allow_pickle=False)
        if stream.read(1):  # the checksum is only compared at the end
            raise ValueError(f"{member} is longer than its shape")
        return values
