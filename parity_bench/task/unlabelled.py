"""New inputs for a fitted model, from a file. Labels in it are ignored."""

import csv
from collections.abc import Mapping
from pathlib import Path

import numpy as np

from parity_bench import limits
from parity_bench.arrays import Floats, Inputs, lengths_of
from parity_bench.errors import InputError
from parity_bench.task.label_file import read_integer
from parity_bench.task.label_table import read_rows
from parity_bench.task.recorded.columns import Keys
from parity_bench.task.recorded.files import read_unlabelled


def read_integers(path: str) -> Inputs:
    """In the file's order: one on each line, or a table's column `integer`."""
    file = Path(path).expanduser()
    try:
        limits.check_size("bytes", file.stat().st_size, limits.FILE_BYTES, "Use fewer rows.")
        text = file.read_text(encoding="utf-8-sig", errors="surrogateescape")
        bare = "integer" not in text[:10_000].casefold()
        header, rows = read_rows("integer\n" * bare + text, ("integer",))
        at = header.index("integer")
        integers = [read_integer(cells[at].strip(), line - bare) for line, cells in rows]
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from None
    except (InputError, csv.Error) as error:
        raise InputError(f"{path}: {error}") from None
    if not integers:
        raise InputError(f"{path} holds no integers. Write one on each line.")
    return np.array(integers, dtype=np.uint64)


def read_new_signals(path: str, fitted: Floats, task: Mapping[str, object]) -> Inputs:
    """`fitted` are the signals that the model knows, and `task` the settings that read them."""
    ragged, (_, channels, length) = np.ptp(lengths_of(fitted)) > 0, fitted.shape
    keys = Keys(task.get("label"), task.get("group"), task.get("columns"))
    signals = read_unlabelled(path, None if ragged else channels * length, keys)
    if not ragged and signals.shape[2] != length:
        raise InputError(
            f"{path} has signals of up to {signals.shape[2]:,} samples, and the model knows only "
            f"those of {length:,}. Cut or resample them to that length."
        )
    return signals
