"""Read a training file, and a test file if there is one, into one set of recordings."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from itertools import zip_longest
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from parity_bench.errors import InputError
from parity_bench.limits import SIGNAL_FILE_BYTES, check_size
from parity_bench.task.recorded.classes import check_test, check_training, unify
from parity_bench.task.recorded.columns import Keys, listed
from parity_bench.task.recorded.form import find_form
from parity_bench.task.recorded.npz import read_npz
from parity_bench.task.recorded.part import Part, check_cells, check_shape
from parity_bench.task.recorded.table import read_table
from parity_bench.task.recorded.ts import read_ts

# In order of choice. ARFF is here so that a folder with nothing else is told why it is refused.
_FORMATS = (".ts", ".tsv", ".csv", ".txt", "", ".npz", ".arff")
_WORKBOOKS = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods", ".numbers")
_PART_NAME = re.compile(r"([^.].*[_-]|)(train|test)(\.\w+|)")


@dataclass(frozen=True, eq=False)
class Recordings:
    """Signals in file order, with the training rows first."""

    signals: NDArray[np.float64]  # rows × channels × time; NaN is missing, or padding at the end
    labels: NDArray[Any]  # int64 or str
    groups: NDArray[Any] | None
    test_rows: int  # the last rows, which came from the test file
    notes: tuple[str, ...]  # what was used and what was left out


def read_recordings(
    path: str,
    test_path: str | None = None,
    label: object = None,
    group: object = None,
    columns: object = None,
) -> Recordings:
    """Read a table, a .ts or .npz file, or a folder with NAME_TRAIN and NAME_TEST."""
    files = [Path(str(name)).expanduser() for name in (path, test_path) if name is not None]
    notes, parts = [], []
    with _naming(files[0], "task.path"):
        if files[0].is_dir():
            files = _pair(*files)
            notes.append(f"Read {files[0].name} and {files[1].name}.")
    for file, key in zip(files, ("task.path", "task.test_path"), strict=False):
        with _naming(file, key):
            parts.append(_read(file, Keys(label, group, columns)))
            check_cells(parts[-1])
    train, test = parts[0], parts[-1]
    rows = len(train.labels)
    cells, typed = [cell for part in parts for cell in part.labels], _is_table(files[0])
    labels = unify(cells, typed)
    if labels.dtype.kind == "U" and (merged := {cell.strip() for cell in cells} - set(labels)):
        notes.append(f"Taken as other spellings of a class: {listed(sorted(merged))}.")
    with _naming(files[0], "task.path"):
        check_training(train, labels[:rows], needed=3 if test is train else 2)
    with _naming(files[-1], "task.test_path"):
        _check_agreement(train, test)
        check_test(test, labels[rows:], labels[:rows])
        signals = _stack([part.signals for part in parts])
    groups = (
        unify([cell for part in parts for cell in part.groups or []], typed)
        if train.groups
        else None
    )
    notes.append(train.note)
    if test.note != train.note:
        notes.append(f"In the test file: {test.note}")
    return Recordings(signals, labels, groups, len(labels) - rows, tuple(notes))


def read_unlabelled(path: str, samples: int | None, trained: Keys) -> NDArray[np.float64]:
    """Signals to predict. `trained` are the keys that the training file was read with.

    Without a header, only its width shows whether a table has a label: `samples` is that of a row
    without one, and None if the training signals differed in length.
    """
    file, keys = Path(path).expanduser(), replace(trained, labelled=False)
    with _naming(file, "the file's name"):
        if _is_table(file) and not (form := find_form(file, keys.label)).header:
            extra = len(form.names) - (samples or np.inf)
            if extra == 0:
                keys = Keys(labelled=False)
            elif keys.columns or extra == 1 + (keys.grouped and keys.group is not None):
                keys = replace(keys, label=keys.label or 0)
            else:
                raise InputError(
                    "it has no header, and its width does not show whether a column is a label. "
                    "Add a header such as X1,X2,X3."
                )
        part = _read(file, keys)
        check_cells(replace(part, labels=[], groups=None))
        return part.signals


@contextmanager
def _naming(file: Path, key: str) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise InputError(f"Cannot read {file}: {error.strerror}. Check {key}.") from None
    except InputError as error:
        raise InputError(f"{file}: {error}") from None


def _is_table(file: Path) -> bool:
    return file.suffix.casefold() not in (".ts", ".npz", *_WORKBOOKS)


def _pair(folder: Path, test_file: Path | None = None) -> list[Path]:
    if test_file is not None:
        raise InputError("a folder has its own test file. Drop task.test_path, or name two files.")
    found = {
        match.groups(): file
        for file in sorted(folder.iterdir())
        if (match := _PART_NAME.fullmatch(file.name.casefold())) and file.is_file()
    }
    pairs = [
        (name, [file, found[name, "test", suffix]])
        for wanted in _FORMATS
        for (name, role, suffix), file in found.items()
        if (role, suffix) == ("train", wanted) and (name, "test", suffix) in found
    ]
    if len(dict(pairs)) != 1:
        names = listed([file.name for file in found.values()]) or "neither"
        raise InputError(
            f"a folder needs one set, as NAME_TRAIN and NAME_TEST in one format, but has {names}. "
            "Set task.path to a file, and task.test_path to the test file if there is one."
        )
    return pairs[0][1]


def _read(file: Path, keys: Keys) -> Part:
    check_size("bytes", file.stat().st_size, SIGNAL_FILE_BYTES, "Use fewer or shorter signals.")
    suffix = file.suffix.casefold()
    if file.is_fifo():
        raise InputError("a pipe can be read only once. Save the signals in a file.")
    if suffix in _WORKBOOKS:
        raise InputError("a workbook cannot be read. Save its sheet as CSV UTF-8.")
    if _is_table(file):
        return read_table(file, keys)
    named = (keys.label, keys.columns) != (None, None) or (keys.grouped and keys.group is not None)
    if named and keys.labelled:
        raise InputError("only a table has columns. Drop task.label, task.group and task.columns.")
    return read_ts(file, keys.labelled) if suffix == ".ts" else read_npz(file, keys)


def _check_agreement(train: Part, test: Part) -> None:
    if test.signals.shape[1] != train.signals.shape[1]:
        raise InputError(
            f"it has {test.signals.shape[1]} channels, but the training file has "
            f"{train.signals.shape[1]}. Give both the same channels."
        )
    if (test.groups is None) != (train.groups is None):
        raise InputError(
            "only one of the two files has groups. Add them to the other, or set task.group=none."
        )
    if train.columns and test.columns and train.columns != test.columns:
        pairs = zip_longest(test.columns, train.columns, fillvalue="nothing")
        ours, theirs = next(pair for pair in pairs if pair[0] != pair[1])
        raise InputError(
            f"its columns differ from the training file's: it has {ours} where that has {theirs}. "
            "Give both the same columns, or choose shared ones with task.columns."
        )


def _stack(arrays: list[NDArray[np.float64]]) -> NDArray[np.float64]:
    """One array, as long as the longest signal, whatever padding the files had."""
    ends = [int(np.flatnonzero(~np.isnan(part).all(axis=(0, 1)))[-1]) + 1 for part in arrays]
    shape = sum(map(len, arrays)), arrays[0].shape[1], max(ends)
    if shape == arrays[0].shape:
        return arrays[0]
    check_shape(*shape)
    signals, start = np.full(shape, np.nan), 0
    for part, end in zip(arrays, ends, strict=True):
        signals[start : start + len(part), :, :end] = part[:, :, :end]
        start += len(part)
    return signals
