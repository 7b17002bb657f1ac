"""The user's own task: a table with the columns `integer` and `label`."""

import csv
import re
import unicodedata
from collections import Counter
from functools import cache
from pathlib import Path
from sys import intern
from typing import NamedTuple

import numpy as np

from parity_bench import limits
from parity_bench.errors import InputError, check_choice
from parity_bench.task.classes import Classes, Value
from parity_bench.task.dataset import Dataset, numbered
from parity_bench.task.integers import LARGEST
from parity_bench.task.label_table import COLUMNS, read_rows

# A spreadsheet may write 12 as 12.0 or 12.00. It keeps 15 digits, and 1.000 can mean a thousand.
_WHOLE = re.compile(r"\+?(?:([0-9]{1,30})|([0-9]{1,15})[.,]00?)")
_ROUNDED = re.compile(r"[0-9.,]+e\+?[0-9]+|[0-9]{16,}[.,]0+", re.IGNORECASE)
_EXPONENT = re.compile(r"([1-9])(?:[.,]([0-9]+))?([eE])\+([0-9]{2})")
_KEPT_DIGITS = 15  # by a spreadsheet, and by R
_SUSPECT_ROWS = 10
_MISSING = {"", "na", "n/a", "#n/a", "nan", "null"}
_SPELLINGS = {"true": "1", "false": "0"}
_FEWEST_ROWS = 3  # of a class: one each to train, validate and test


class _Row(NamedTuple):
    label: str
    group: str
    line: int
    written: str  # the label as it is spelt


def read_labels(path: str | None, positive: object = None, group: object = None) -> Dataset:
    """Read a label file. Neither the order of its rows nor a repeated row changes the result."""
    if path is None:
        raise InputError("task=file needs a file. Add task.path=labels.csv.")
    file = Path(str(path)).expanduser()
    try:
        limits.check_size("bytes", file.stat().st_size, limits.FILE_BYTES, "Use fewer rows.")
        # Bytes that are not UTF-8 can only be in labels or other columns. They stay distinct.
        text = file.read_text(encoding="utf-8-sig", errors="surrogateescape")
        return _dataset(_rows_by_integer(text, group), positive)
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}. Check task.path.") from None
    except (InputError, csv.Error) as error:
        raise InputError(f"{path}: {error}") from None


def _rows_by_integer(text: str, group: object) -> dict[int, _Row]:
    """Each integer's label and group, with the line that first gave them."""
    found: dict[int, _Row] = {}
    spelling = cache(_label)  # a file has few distinct labels, so each is read once
    header, rows = read_rows(text)
    integer_at, label_at = map(header.index, COLUMNS)
    name = str(group).casefold()
    group_at = None if name == "none" else header.index(check_choice("task.group", name, header))
    for line, cells in rows:
        integer = read_integer(cells[integer_at].strip(), line)
        row = _Row(
            spelling(cells[label_at]),
            "" if group_at is None else spelling(cells[group_at]),
            line,
            intern(cells[label_at]),
        )
        if row.label in _MISSING:
            raise InputError(f"line {line} has no label. Add one, or remove the row.")
        if group_at is not None and row.group in _MISSING:
            raise InputError(f"line {line} has no {name}. Add one, or remove the row.")
        first = found.setdefault(integer, row)
        if row.label != first.label:
            raise InputError(
                f"line {line} labels {integer} as {row.label!r}, but line {first.line} as "
                f"{first.label!r}. Keep one of them."
            )
        if row.group != first.group:
            raise InputError(f"line {line} puts {integer} in a second {name}. Keep one of them.")
    limits.check_size("rows", len(found), limits.ROWS, "Use fewer rows.")
    _refuse_cut_integers(found)
    return found


def _refuse_cut_integers(found: dict[int, _Row]) -> None:
    long = [integer for integer in found if integer >= 10**_KEPT_DIGITS]
    if len(long) >= _SUSPECT_ROWS and not any(int(str(n)[_KEPT_DIGITS:]) for n in long):
        raise InputError(
            f"line {found[long[0]].line} has {long[0]}, and all {len(long):,} long integers are "
            f"zero after digit {_KEPT_DIGITS}: a spreadsheet has cut them. Export them again from "
            "their source, and format the column as text before it enters a spreadsheet."
        )


def read_integer(cell: str, line: int) -> int:
    match = _WHOLE.fullmatch(cell)
    if match and (value := int(match[1] or match[2])) <= LARGEST:
        return value
    if match := _EXPONENT.fullmatch(cell):
        first, decimals, letter, power = match.groups("")
        zeros = int(power) - len(decimals)
        # R writes e, and only where no digit is lost. A spreadsheet writes E, and rounds.
        by_r = letter == "e" and not decimals.endswith("0")
        if int(power) < _KEPT_DIGITS and (zeros == 0 or (zeros > 0 and by_r)):
            return int(first + decimals + "0" * zeros)
        if int(power) < _KEPT_DIGITS and zeros < 0 and not int(decimals[zeros:]):
            return int(first + decimals[:zeros])
    if _ROUNDED.fullmatch(cell):
        raise InputError(
            f"line {line} has {cell!r}, which a spreadsheet may have rounded. Format the column "
            "as text and enter every digit."
        )
    raise InputError(
        f"line {line} has {cell[:40]!r} for its integer. Write a whole number from 0 to "
        "2^64 - 1, in digits alone."
    )


def _label(cell: object) -> str:
    """One spelling for each label, so that `TRUE`, `true`, `1` and `1.0` agree."""
    label = unicodedata.normalize("NFKC", str(cell)).strip().casefold()
    whole = _WHOLE.fullmatch(label)
    return (whole[1] or whole[2]) if whole else _SPELLINGS.get(label, label)


def _dataset(found: dict[int, _Row], positive: object) -> Dataset:
    counts = Counter(row.label for row in found.values())
    if len(counts) < 2:
        raise InputError(f"its {len(found)} rows do not hold two classes, and a task needs two.")
    limits.check_size("classes", len(counts), limits.CLASSES, "Check the column label.")
    rarest, size = counts.most_common()[-1]
    if len(counts) > 2 and size < _FEWEST_ROWS:
        line = next(row.line for row in found.values() if row.label == rarest)
        raise InputError(
            f"line {line} has the class {rarest!r}, which has too few rows to split ({size}). "
            "Check its spelling, or add rows."
        )
    whole = all(re.fullmatch("0|-?[1-9][0-9]{0,17}", label) for label in counts)
    names = _positive_last(sorted(counts, key=int if whole else str), positive)
    spellings = Counter(row.written for row in found.values()).most_common()
    usual = {_label(written): written.strip() for written, _ in reversed(spellings)}
    values: tuple[Value, ...] = tuple(int(name) if whole else usual[name] for name in names)
    place = {name: index for index, name in enumerate(names)}
    integers = np.fromiter(found, dtype=np.uint64, count=len(found))
    order, kind = integers.argsort(), np.min_scalar_type(len(names) - 1)
    labels = np.array([place[row.label] for row in found.values()], dtype=kind)
    grouped = next(iter(found.values())).group
    groups = numbered(np.array([row.group for row in found.values()])[order]) if grouped else None
    return Dataset(
        integers[order],
        labels[order],
        Classes(values, tuple(map(usual.__getitem__, names))),
        groups,
    )


def _positive_last(names: list[str], positive: object) -> list[str]:
    if positive is None and (len(names) > 2 or names == ["0", "1"]):
        return names
    if len(names) > 2:
        raise InputError(f"it has {len(names)} classes, so none is positive. Drop task.positive.")
    if positive is None or _label(positive) not in names:
        raise InputError(
            f"its labels are {names[0]!r} and {names[1]!r}. Set task.positive to the one "
            "that is the positive class."
        )
    return sorted(names, key=_label(positive).__eq__)
