"""New inputs for a fitted model, from a file. Labels in it are ignored."""

import csv
from pathlib import Path

import numpy as np

from parity_bench import limits
from parity_bench.arrays import Floats, Inputs
from parity_bench.errors import InputError
from parity_bench.task.label_file import read_integer
from parity_bench.task.label_table import read_table
from parity_bench.task.recorded.files import read_unlabelled


def read_integers(path: str) -> Inputs:
    """In the file's order: one on each line, or a table's column `integer`."""
    file = Path(path).expanduser()
    try:
        limits.check_size("bytes", file.stat().st_size, limits.FILE_BYTES, "Use fewer rows.")
        text = file.read_text(encoding="utf-8-sig", errors="surrogateescape")
        bare = "integer" not in text[:10_000].casefold()
        header, rows = read_table("integer\n" * bare + text, ("integer",))
        at = header.index("integer")
        integers = [read_integer(cells[at].strip(), line - bare) for line, cells in rows]
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from None
    except (InputError, csv.Error) as error:
        raise InputError(f"{path}: {error}") from None
    if not integers:
        raise InputError(f"{path} holds no integers. Write one on each line.")
    return np.array(integers, dtype=np.uint64)


def read_new_signals(path: str, fitted: Floats, label: object, columns: object) -> Inputs:
    """`fitted` are the signals that the model knows."""
    ragged = bool(np.isnan(fitted[:, 0, -1]).any())
    return read_unlabelled(
        path, None if ragged else fitted.shape[1] * fitted.shape[2], label, columns
    )
