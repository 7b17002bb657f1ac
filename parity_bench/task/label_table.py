"""Find the header and the rows of a label file, however it was saved."""

import csv
import io
import re
from collections.abc import Iterator, Sequence
from itertools import chain, islice

from parity_bench.errors import InputError

COLUMNS = ("integer", "label")
_SEPARATORS = ",;\t|"
_HEADER_LINES = 100
_THOUSANDS = re.compile("[0-9]{1,3}[, ][0-9]{3}(?![0-9])")
_SHEET_ERROR = re.compile(r"\s*#(N/A|[A-ZÄÖÜ/0]+[!?]|#{3,}[,;\t|])")  # such as #REF!: no comment
Row = tuple[int, list[str]]  # a line's number and its cells


def read_rows(text: str, needed: Sequence[str] = COLUMNS) -> tuple[list[str], Iterator[Row]]:
    """The columns' names in lower case, and the rows with a cell for each."""
    header_line, separator, header = _header(text, needed)
    lines = islice(io.StringIO(text), header_line, None)
    rows = _rows(_without_comments(lines, separator, header), header_line, separator)
    first = list(islice(rows, 1))
    for _, cells in first:
        # R's write.table starts each row with a name. But 1,001 could as well be one number.
        one_more = len(cells) == len(header) + 1 > 2 and cells[-1].strip()
        if one_more and not _is_split_number(cells, header, separator, text):
            header = ["", *header]
    return header, _fitted(chain(first, rows), len(header))


def _is_split_number(cells: list[str], header: list[str], separator: str, text: str) -> bool:
    at = header.index("integer")
    number = separator.join(cells[at : at + 2])
    return bool(_THOUSANDS.fullmatch(number)) and f'"{cells[0]}"{separator}' not in text


def _without_comments(lines: Iterator[str], separator: str, header: list[str]) -> Iterator[str]:
    """A line that starts with # is a comment, unless it has an integer in that column."""
    at = header.index("integer")
    for line in lines:
        if line.lstrip().startswith("#") and not _SHEET_ERROR.match(line):
            cells = _split(line, separator)
            is_row = at > 0 and len(cells) == len(header) and cells[at].strip().isdecimal()
            yield line if is_row and cells[0].strip() != "#" else "\n"
        else:
            yield line


def _header(text: str, needed: Sequence[str]) -> tuple[int, str, list[str]]:
    """Its line, its separator and its names."""
    top = list(enumerate(islice(io.StringIO(text), _HEADER_LINES), start=1))
    # A comment may hold both names too, but NumPy's savetxt writes its header as one.
    top.sort(key=lambda pair: pair[1].lstrip().startswith("# "))
    tries = [(number, line, separator) for number, line in top for separator in _SEPARATORS]
    # So may a title. Under spaces, the header is the line with the fewest words.
    tries += [(n, line, " ") for n, line in sorted(top, key=lambda pair: len(pair[1].split()))]
    for number, line, separator in tries:
        names = [cell.strip().casefold() for cell in _split(line.removeprefix("# "), separator)]
        counts = [names.count(column) for column in needed]
        if set(counts) == {1}:
            return number, separator, names
        if all(counts):
            raise InputError(f"line {number} names a column twice. Rename one of them.")
    raise InputError(
        f"no header names the columns {' and '.join(needed)}. Add one, and save the file as "
        "UTF-8 text with commas, semicolons, tabs or spaces."
    )


def _split(line: str, separator: str) -> list[str]:
    return next(csv.reader([line.strip(" \n")], delimiter=separator, skipinitialspace=True), [])


def _rows(lines: Iterator[str], start: int, separator: str) -> Iterator[Row]:
    # Strict, since an unclosed quote would otherwise swallow the rows after it.
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True)
    line = start
    try:
        for cells in reader:
            line = start + reader.line_num
            if any(map(str.strip, cells)):
                yield line, list(filter(None, cells)) if separator == " " else cells
    except csv.Error as error:
        raise InputError(f"line {line + 1} is not valid CSV ({error}). Check its quotes.") from None


def _fitted(rows: Iterator[Row], width: int) -> Iterator[Row]:
    for line, cells in rows:
        if any(map(str.strip, cells[width:])):
            raise InputError(
                f"line {line} has more cells than the header. Name every column, and write "
                "integers without thousands separators."
            )
        yield line, cells + [""] * (width - len(cells))
