"""Choose a file's reader, and join a training and a test file."""

import re
from collections.abc import Mapping
from dataclasses import replace
from decimal import Decimal
from pathlib import Path

import pandas as pd

from parity_bench.compute import limits
from parity_bench.errors import InputError, listed
from parity_bench.task.dataset import Dataset
from parity_bench.task.inputs import Signals
from parity_bench.task.names import fold, group_word
from parity_bench.task.read import wide
from parity_bench.task.read.integers import read_integers
from parity_bench.task.read.npz import read_npz
from parity_bench.task.read.text import COMPRESSED
from parity_bench.task.read.ts import read_ts
from parity_bench.task.shape import Shape
from parity_bench.task.source import Keys, Source, naming
from parity_bench.task.spelling import Values, meaning

_READERS = {".ts": read_ts, ".npz": read_npz}  # any other file is a table
# In a folder, in order of choice. ARFF is here so that its refusal says why.
_FORMATS = (".ts", ".tsv", ".csv", ".txt", "", ".npz", ".parquet", ".xlsx", ".arff")
_OWN_FILE = "Labels in a file of their own need a task plug-in: docs/files.md has one."
_PART_NAME = re.compile(r"([^.].*[_-]|)(train|test)(\.\w+)*")


def read_source(path: str, test_path: str | None, keys: Keys) -> Source:
    """One file, two, or a folder with NAME_TRAIN and NAME_TEST."""
    files = [Path(str(name)).expanduser() for name in (path, test_path) if name is not None]
    notes = []
    if str(keys.label).endswith((".txt", ".csv", ".npy")):
        raise InputError(f"task.label names a column, not the file {keys.label}. {_OWN_FILE}")
    with naming(files[0]):
        if files[0].is_dir():
            files = _pair(*files)
            notes.append(f"Files: {files[0].name} and {files[1].name}.")
    with naming(files[0]):
        source = _read(files[0], keys, None)
    if len(files) > 1:
        with naming(files[1], "task.test_path"):
            source = _joined(source, _read(files[1], keys, source), keys)
    return replace(source, files=tuple(files), notes=(*notes, *source.notes))


def read_new_inputs(path: str, data: Dataset, task: Mapping[str, object]) -> Source:
    """Inputs to predict, read as `data` was under the settings `task`. They need no labels."""
    if not data.recorded:
        return read_integers(path, labelled=False)
    shape = Shape.of(data.signals)
    keys = Keys(task.get("label"), task.get("group"), task.get("columns"))
    with naming(file := Path(path).expanduser(), "the file's name"):
        if reader := _READERS.get(format_of(file)):
            axis = shape.time_axis if shape.channels > 1 else None
            source = reader(file, Keys(time_axis=axis), labelled=False)
        else:
            table = wide.open_table(file, keys)
            source = wide.unlabelled(table, keys, shape, data.layout)
            if source.label and not table.has_header:
                _check_is_label(source.facts[source.label], data)
        shape.check(source.signals)
    return source


def _check_is_label(column: "pd.Series[str]", data: Dataset) -> None:
    """Refuse decimals where a label was expected: they are a sample of too long a signal."""
    strange = set(Values.of(column, any_case=True).meanings) - set(map(meaning, data.classes.names))
    if any(isinstance(meant, Decimal) for meant in strange):
        raise InputError(
            "it has no header and a column more than the training signals, but column "
            f"{column.name} holds no labels. Give signals of the same length."
        )


def format_of(file: Path) -> str:
    name = file.with_suffix("") if file.suffix.casefold() in COMPRESSED else file
    return name.suffix.casefold()


def _read(file: Path, keys: Keys, like: Source | None) -> Source:
    limits.check_size("bytes", file.stat().st_size, limits.SIGNAL_FILE_BYTES, "Use fewer signals.")
    if (kind := format_of(file)) not in _READERS:
        return wide.labelled(wide.open_table(file, keys), keys, like)
    if keys.columns is not None or (kind == ".ts" and keys.label is not None):
        raise InputError("only a table has columns. Drop task.label and task.columns.")
    return _READERS[kind](file, keys, labelled=True)


def _pair(folder: Path, test_file: Path | None = None) -> list[Path]:
    """A folder's training and test file. Of several sets, that which is named like the folder."""
    if test_file is not None:
        raise InputError("a folder has its own test file. Drop task.test_path, or name two files.")
    found = {
        (match[1], match[2], format_of(file)): file
        for file in sorted(folder.iterdir())
        if (match := _PART_NAME.fullmatch(file.name.casefold())) and file.is_file()
    }
    pairs: dict[str, list[Path]] = {}
    for wanted in _FORMATS:
        for (name, role, kind), file in found.items():
            if (role, kind) == ("train", wanted) and (name, "test", kind) in found:
                pairs.setdefault(name[:-1], [file, found[name, "test", kind]])
    if len(pairs) == 1 or fold(folder.resolve().name) in pairs:
        return pairs.get(fold(folder.resolve().name)) or pairs.popitem()[1]
    raise InputError(
        "a folder needs one set, as NAME_TRAIN and NAME_TEST in one format, but has "
        f"{listed([file.name for file in found.values()]) or 'neither'}. Set task.path to a file, "
        "and task.test_path to the test file if there is one. A folder of raw recordings needs "
        f"task=recordings. {_OWN_FILE}"
    )


def _joined(train: Source, test: Source, keys: Keys) -> Source:
    ours = test.signals
    theirs = train.signals
    tables = train.layout and test.layout  # of two widths, one has a column more
    length = theirs.length if tables and ours.length and not ours.columns else None
    Shape(theirs.channels, length).check(ours)
    limits.check_signals(len(ours) + len(theirs), ours.samples.size + theirs.samples.size)
    spelt = {fold(name): name for name in train.facts} | {fold(test.label): train.label}
    facts = test.facts.rename(columns=lambda name: spelt.get(fold(name), name))
    both = pd.concat([train.facts.astype("string"), facts.astype("string")])
    for name in train.facts.columns.symmetric_difference(facts.columns):
        own = train.facts[name] if name in train.facts else facts[name]
        if keys.group is None and group_word(name):
            if own.duplicated().any():
                raise InputError(
                    f"only one of the two files has groups, as {name}. Add them to the other, or "
                    "set task.group=none."
                )
            del both[name]  # such as the name of each row's file
    notes = [f"In the test file: {note}" for note in test.notes if note not in train.notes]
    return replace(
        train,
        inputs=Signals.joined([theirs, ours]),
        facts=both,
        notes=(*train.notes, *notes),
        filled=train.filled + test.filled,
        test_rows=len(ours),
    )
