"""The user's own task: a table with the columns `integer` and `label`."""

import csv
import io
import re
import unicodedata
from collections import Counter
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

import numpy as np

from parity_bench import limits
from parity_bench.errors import InputError
from parity_bench.task.dataset import LARGEST, Dataset

_COLUMNS = ("integer", "label")
_SEPARATORS = ",;\t|"
_HEADER_LINES = 100
# A spreadsheet may write 12 as 12.0 or 12.00. It keeps 15 digits, and 1.000 can mean a thousand.
_WHOLE = re.compile(r"\+?(?:([0-9]{1,30})|([0-9]{1,15})[.,]00?)")
_ROUNDED = re.compile(r"[0-9.,]+e\+?[0-9]+|[0-9]{16,}[.,]0+", re.IGNORECASE)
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
    for line, integer_cell, label_cell in _rows(text):
        integer = _integer(integer_cell, line)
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
    return found


def _rows(text: str) -> Iterator[tuple[int, str, str]]:
    """The line number, integer cell and label cell of each row below the header."""
    lines = io.StringIO(text)
    header_line, separator, header = _header(lines)
    integer_at, label_at = map(header.index, _COLUMNS)
    # Strict, since an unclosed quote would otherwise swallow the rows after it.
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True)
    line = header_line
    try:
        for cells in reader:
            line = header_line + reader.line_num
            if any(map(str.strip, cells[len(header) :])):
                raise InputError(
                    f"line {line} has more cells than the header. Name every column, and write "
                    "integers without thousands separators."
                )
            if any(map(str.strip, cells)):
                cells += [""] * (len(header) - len(cells))
                yield line, cells[integer_at].strip(), cells[label_at]
    except csv.Error as error:
        raise InputError(f"line {line + 1} is not valid CSV ({error}). Check its quotes.") from None


def _header(lines: Iterator[str]) -> tuple[int, str, list[str]]:
    """Consume lines up to the header. The separator is the one that sets its names apart."""
    for number, line in enumerate(islice(lines, _HEADER_LINES), start=1):
        for separator in _SEPARATORS:
            cells = next(csv.reader([line], delimiter=separator, skipinitialspace=True))
            names = [cell.strip().casefold() for cell in cells]
            counts = [names.count(column) for column in _COLUMNS]
            if counts == [1, 1]:
                return number, separator, names
            if all(counts):
                raise InputError(f"line {number} names a column twice. Rename one of them.")
    raise InputError(
        "no header names the columns integer and label. Add one, and save the file as UTF-8 "
        "text with commas, semicolons or tabs."
    )


def _integer(cell: str, line: int) -> int:
    match = _WHOLE.fullmatch(cell)
    if match and (value := int(match[1] or match[2])) <= LARGEST:
        return value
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
