"""The user's own task: a table with the columns `integer` and `label`."""

import csv
import re
import unicodedata
from collections import Counter
from pathlib import Path

import numpy as np

from parity_bench import limits
from parity_bench.errors import InputError
from parity_bench.task.dataset import LARGEST, Dataset
from parity_bench.task.label_table import COLUMNS, read_table

# A spreadsheet may write 12 as 12.0 or 12.00. It keeps 15 digits, and 1.000 can mean a thousand.
_WHOLE = re.compile(r"\+?(?:([0-9]{1,30})|([0-9]{1,15})[.,]00?)")
_ROUNDED = re.compile(r"[0-9.,]+e\+?[0-9]+|[0-9]{16,}[.,]0+", re.IGNORECASE)
_EXPONENT = re.compile(r"([1-9])(?:[.,]([0-9]+))?([eE])\+([0-9]{2})")
_KEPT_DIGITS = 15  # by a spreadsheet, and by R
_SUSPECT_ROWS = 10
_MISSING = {"", "na", "n/a", "#n/a", "nan", "null"}
_SPELLINGS = {"true": "1", "false": "0"}


def read_labels(path: str | None, positive: object = None) -> Dataset:
    """Read a label file. Neither the order of its rows nor a repeated row changes the result."""
    if path is None:
        raise InputError("task=file needs a file. Add task.path=labels.csv.")
    file = Path(str(path)).expanduser()
    try:
        limits.check_size("bytes", file.stat().st_size, limits.FILE_BYTES, "Use fewer rows.")
        # Bytes that are not UTF-8 can only be in labels or other columns. They stay distinct.
        text = file.read_text(encoding="utf-8-sig", errors="surrogateescape")
        return _dataset(_labels_by_integer(text), positive)
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}. Check task.path.") from None
    except (InputError, csv.Error) as error:
        raise InputError(f"{path}: {error}") from None


def _labels_by_integer(text: str) -> dict[int, tuple[str, int]]:
    """Each integer's label, with the line that first gave it."""
    found: dict[int, tuple[str, int]] = {}
    spelt: dict[str, str] = {}  # a file has few distinct labels, so each is read once
    header, rows = read_table(text)
    integer_at, label_at = map(header.index, COLUMNS)
    for line, cells in rows:
        integer, label_cell = _integer(cells[integer_at].strip(), line), cells[label_at]
        label = spelt.get(label_cell) or spelt.setdefault(label_cell, _label(label_cell))
        if label in _MISSING:
            raise InputError(f"line {line} has no label. Add one, or remove the row.")
        first_label, first_line = found.setdefault(integer, (label, line))
        if label != first_label:
            raise InputError(
                f"line {line} labels {integer} as {label!r}, but line {first_line} as "
                f"{first_label!r}. Keep one of them."
            )
    limits.check_size("rows", len(found), limits.ROWS, "Use fewer rows.")
    _refuse_cut_integers(found)
    return found


def _refuse_cut_integers(found: dict[int, tuple[str, int]]) -> None:
    long = [integer for integer in found if integer >= 10**_KEPT_DIGITS]
    if len(long) >= _SUSPECT_ROWS and not any(int(str(n)[_KEPT_DIGITS:]) for n in long):
        raise InputError(
            f"line {found[long[0]][1]} has {long[0]}, and all {len(long):,} such long integers are "
            f"zero after digit {_KEPT_DIGITS}: a spreadsheet has cut them. Export them again from "
            "their source, and format the column as text before it enters a spreadsheet."
        )


def _integer(cell: str, line: int) -> int:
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


def _dataset(found: dict[int, tuple[str, int]], positive: object) -> Dataset:
    counts = Counter(label for label, _ in found.values())
    classes = [label for label, _ in counts.most_common()]
    if len(classes) < 2:
        raise InputError(f"its {len(found)} rows do not hold two classes, and a task needs two.")
    if len(classes) > 2:
        line = next(line for label, line in found.values() if label == classes[2])
        raise InputError(
            f"line {line} has a third class, {classes[2]!r}, beside {classes[0]!r} and "
            f"{classes[1]!r}. Use two labels."
        )
    wanted = "1" if positive is None and set(classes) == {"0", "1"} else positive
    if wanted is None or (wanted := _label(wanted)) not in classes:
        raise InputError(
            f"its labels are {classes[0]!r} and {classes[1]!r}. Set task.positive to the one "
            "that is the positive class."
        )
    integers = np.fromiter(found, dtype=np.uint64, count=len(found))
    labels = np.array([label == wanted for label, _ in found.values()])
    order = integers.argsort()
    return Dataset(integers[order], labels[order])
