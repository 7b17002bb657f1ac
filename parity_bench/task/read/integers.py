"""Tables with a column `integer`, whose every digit must survive."""

import re
from decimal import Decimal
from functools import partial
from pathlib import Path

import numpy as np

from parity_bench.compute import limits
from parity_bench.errors import InputError
from parity_bench.task.integers import LARGEST
from parity_bench.task.names import LABELS, find, fold, label_column
from parity_bench.task.read.form import form_of_named
from parity_bench.task.read.table import read_table
from parity_bench.task.source import Source, naming

# A spreadsheet may write 12 as 12.0 or 12.00. It keeps 15 digits, and 1.000 can mean a thousand.
_WHOLE = re.compile(r"\+?(?:([0-9]{1,30})|([0-9]{1,15})[.,]00?)")
_ROUNDED = re.compile(r"[0-9.,]+e\+?[0-9]+|[0-9]{16,}[.,]0+", re.IGNORECASE)
_EXPONENT = re.compile(r"[1-9]([.,][0-9]+)?[eE]\+(0[0-9]|1[0-4])")
_KEPT_DIGITS = 15  # by a spreadsheet, and by R
_SUSPECT_ROWS = 10


def read_integers(path: str, labelled: bool) -> Source:
    """The integers in the file's order. New ones may also stand alone, one on each line."""
    with naming(file := Path(str(path)).expanduser()):
        table = read_table(file, partial(form_of_named, "integer"), limits.FILE_BYTES)
        names = table.names
        if not table.has_header and (labelled or len(names) > 1):
            raise InputError(
                "no header names the columns integer and label. Add one, and save the file as "
                "UTF-8 text with commas, semicolons, tabs or spaces."
            )
        at = find(names, "integer", "its header") if table.has_header else 0
        cells = table.text([at]).iloc[:, 0]
        limits.check_size("rows", len(cells), limits.ROWS, "Use fewer rows.")
        places = (f"{cells.index.name} {number}" for number in cells.index.tolist())
        integers = np.array(list(map(_integer, cells.tolist(), places)), dtype=np.uint64)
        label = next((name for name in names if fold(name) in LABELS), None)
        if labelled:
            label = names[label_column(names, "label" if "label" in map(fold, names) else None)]
    facts = table.text([other for other in range(len(names)) if other != at])
    source = Source(integers, facts, label, table.notes, any_case=True, files=(file,))
    long = np.unique(integers[integers >= 10**_KEPT_DIGITS]).tolist()
    if len(long) >= _SUSPECT_ROWS and not any(int(str(n)[_KEPT_DIGITS:]) for n in long):
        raise source.error(
            f"has {long[0]}, and all {len(long):,} long integers are zero after digit "
            f"{_KEPT_DIGITS}: a spreadsheet has cut them. Export them again from their source, "
            "and format the column as text before it enters a spreadsheet.",
            int(np.argmax(integers == long[0])),
        )
    return source


def _integer(cell: str, place: str) -> int:
    match = _WHOLE.fullmatch(cell := cell.strip())
    if match and (value := int(match[1] or match[2])) <= LARGEST:
        return value
    if _EXPONENT.fullmatch(cell):
        number = Decimal(cell.replace(",", "."))
        # R writes e, and only where no digit is lost. A spreadsheet writes E, and rounds.
        by_r = "e" in cell and "0e" not in cell
        if number == int(number) and (by_r or int(number.as_tuple().exponent) <= 0):
            return int(number)
    if _ROUNDED.fullmatch(cell):
        raise InputError(
            f"{place} has {cell!r}, which a spreadsheet may have rounded. Format the column as "
            "text and enter every digit."
        )
    raise InputError(
        f"{place} has {cell[:40]!r} for its integer. Write a whole number from 0 to 2^64 - 1, in "
        "digits alone."
    )
