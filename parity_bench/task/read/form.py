"""How a table is written, judged from its first lines: its separator, header and comments."""

import csv
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice

import numpy as np

from parity_bench.errors import InputError
from parity_bench.task.names import LABELS, fold, is_no_sample
from parity_bench.task.read.text import Lines, is_number

Cells = dict[int, list[str]]  # by line

_SEPARATORS = "\t;|, "  # commas and spaces come last, since they also occur inside cells
_HEAD_LINES = 100
_HEAD_CHARACTERS = 200_000
_MARKS = ("#", "%", '"#', '"%')
_SHEET_ERROR = re.compile(r"#(N/A|[A-ZÄÖÜ/0]+[!?]|#{3,})")  # such as #REF!
_THOUSANDS = re.compile(r"(?<![0-9.])[0-9]{1,3}[, ][0-9]{3}(?![0-9.])")


@dataclass(frozen=True)
class Form:
    separator: str
    header: list[str]  # empty if there is none
    start: int  # the rows come after this line
    titles: list[int]  # the lines that are neither a header, a comment nor a row
    as_text: set[int] | None = None  # the columns that hold no samples, if that is known


def head_of(lines: Lines) -> Lines:
    head = {}
    size = 0
    for number, line in islice(lines.items(), _HEAD_LINES):
        head[number] = line
        size = size + len(line)
        if size > _HEAD_CHARACTERS and len(head) >= 5:
            break
    return head


def split(line: str, separator: str) -> list[str]:
    """One line's cells, without the empty ones at its end."""
    line = line.replace("\t", " ") if separator == " " else line
    try:
        cells = next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])
    except csv.Error:  # a cell too long to be a name or a number
        return [line]
    while cells and not cells[-1].strip():
        cells.pop()
    return [cell.strip() for cell in cells]


def form_of_named(column: str, lines: Lines) -> Form:
    """The form of a table whose header names this column, or of a bare list of its values."""
    head = head_of(lines)
    found = []
    for number, line in head.items():
        for separator in _SEPARATORS:
            names = split(line.removeprefix("# "), separator)  # as NumPy's savetxt writes it
            if column in map(fold, names):
                # A title or a comment may hold the word too, but usually among more words.
                words = len(names) if separator == " " else 0
                unlabelled = not set(LABELS).intersection(map(fold, names))
                doubts = unlabelled, len(names) == 1, words, line.startswith("#")
                found.append((doubts, number, _SEPARATORS.index(separator), names))
    if not found:
        return Form(",", [], 0, [], as_text={0})
    _, number, at, names = min(found)
    rows = {n: line for n, line in head.items() if n > number and not line.startswith(_MARKS)}
    # Unquoted, 1,001 could be a row's name and an integer, or one number.
    if len(names) > 1 and not all(map(_THOUSANDS.search, rows.values())):
        names = _with_row_names(names, [split(line, _SEPARATORS[at]) for line in rows.values()])
    return Form(_SEPARATORS[at], names, number, [], as_text=set(range(len(names))))


def form_of_signals(lines: Lines, label: object = None) -> Form:
    """The form of a table whose rows are mostly numbers, with or without a header above them."""
    head = head_of(lines)
    plain = {n: line for n, line in head.items() if not re.match(r'"?[#%]+(\s|$)', line)} or head
    separator = _separator(plain)
    cells = {number: split(line, separator) for number, line in plain.items()}
    labels = {*LABELS, fold(label)} if label is not None else set(LABELS)
    titles: list[int] = []
    for number, own in cells.items():
        below = [row for n, row in cells.items() if n > number]
        if fold(plain[number]) == "@data":
            raise InputError(
                f"line {number} says @data, as a .ts file does. End its name with .ts."
            )
        if below and _is_header(own, below, labels):
            return Form(separator, _with_row_names(own, below), number, titles)
        if _is_row(own):
            # A header of other names is known by its width. NumPy writes it as a comment.
            above = max((n for n in head if n < number), default=0)
            names = split(head.get(above, "").lstrip("#% "), separator)
            rows = [own, *below]
            fits = len(names) >= max(3, len(own) - 1)
            if fits and (above in plain or _is_header(names, rows, labels)):
                titles = [n for n in titles if n < above]
                return Form(separator, _with_row_names(names, rows), above, titles)
            return Form(separator, [], max(titles, default=0), titles)
        titles.append(number)
    raise InputError(
        "it does not start with rows of numbers. Save a table with one signal on each line, as "
        "UTF-8 text with commas, semicolons, tabs or spaces. Raw recordings need task=recordings."
    )


def form_of_instants(lines: Lines, as_text: Sequence[str]) -> Form:
    """The form of a table with a row for each instant, or of a list of files with `path`."""
    form = form_of_named("path", lines)
    if form.header:
        return form
    head = head_of(lines)
    plain = {n: line for n, line in head.items() if not line.startswith(_MARKS)}
    separator = _separator(plain)
    cells = {number: split(line.lstrip("#% "), separator) for number, line in head.items()}
    last = max([cells[number] for number in plain][-5:], key=len, default=[])
    numeric = [at for at, cell in enumerate(last) if is_number(cell)]
    if not numeric:
        raise InputError("it has no rows of numbers. Save a table with one instant on each line.")
    counted = list(map(str, range(len(last))))  # as pandas names an array's columns

    def is_row(own: list[str]) -> bool:
        numbers = sum(is_number(own[at]) for at in numeric if at < len(own))
        named = any(fold(cell) in LABELS[:-1] for cell in own)
        return 2 * numbers > len(numeric) and not named and (len(own) < 2 or own != counted)

    first = next((number for number in plain if is_row(cells[number])), max(plain))
    above = [number for number in head if number < first]
    fitting = [number for number in above if len(last) - 1 <= len(cells[number]) <= len(last) + 1]
    fitting = [n for n in fitting if len(cells[n]) >= len(last)] or fitting
    chosen = next((n for n in fitting if n in plain and len(last) > 2), max(fitting, default=0))
    rows = [cells[number] for number in plain if number >= first]
    header = _with_row_names(cells[chosen], rows) if chosen else []
    facts = {at for at, name in enumerate(header) if fold(name) in as_text or is_no_sample(name)}
    titles = [number for number in above if number != chosen and number in plain]
    return Form(separator, header, first - 1, titles, facts)


def comments(rows: Lines, separator: str) -> list[int]:
    """The lines that start with # or %, but for those of a class or an id that is named so."""
    marked = {n: split(line, separator) for n, line in rows.items() if line.startswith(_MARKS)}
    if not marked:
        return []
    plain = [split(line, separator) for n, line in head_of(rows).items() if n not in marked]
    firsts = {line.partition(separator)[0].strip() for n, line in rows.items() if n not in marked}
    numeric = bool(firsts) and all(map(is_number, firsts))
    counts = Counter(cells[0] for cells in marked.values())
    widths = set(map(len, plain))

    def is_comment(cells: list[str]) -> bool:
        first = cells[0]
        bare = cells[0].lstrip("#% ")
        if _SHEET_ERROR.fullmatch(first):
            return False
        if not _is_row(cells[1:] or ["text"]) and len(cells) not in widths - {1}:
            return True
        if not bare:
            return separator == " " and (len(cells) not in widths or not _is_row(cells[1:]))
        switched_off = bare in firsts or (numeric and is_number(bare))
        return switched_off or (first.lstrip("#%")[0] == " " and counts[first] == 1)

    return [number for number, cells in marked.items() if is_comment(cells)]


def _separator(head: Lines) -> str:
    """The first of `_SEPARATORS` that parts the last lines into many numbers."""
    lines = [line[:2000] for line in head.values()][-20:]
    found = {
        mark: sum(is_number(cell) for line in lines for cell in split(line, mark))
        for mark in _SEPARATORS
    }
    return next((mark for mark in _SEPARATORS if 2 * found[mark] > max(found.values())), ",")


def _is_row(cells: list[str]) -> bool:
    """Whether most cells are numbers. A single one beside text is a setting, as in `Rate,250`."""
    numbers = sum(map(is_number, cells))
    filled = sum(map(bool, cells))
    return numbers == filled or (numbers > 1 and 2 * numbers > filled)


def _is_header(cells: list[str], below: list[list[str]], labels: set[str]) -> bool:
    numbers = _numbers(cells)
    count = list(range(len(numbers) + 1))
    # pandas numbers an array's columns, and calls an unnamed label beside them 0 as well.
    countings = count[:-1], count[1:], [0, *count[:-2]], [*count[:-2], 0]
    if len(set(numbers)) > 2 and numbers in countings:
        return True
    # A title is narrower than the table. A class recurs below, and a column's name does not.
    if len(cells) < max(3, max(map(len, below)) - 1):
        return False
    columns = {
        fold(cell): [fold(row[at]) for row in below if at < len(row)]
        for at, cell in enumerate(cells)
        if cell and not is_number(cell)
    }
    names = {name: own for name, own in columns.items() if name not in own}
    repeats = any(len(set(own)) < len(own) for own in names.values())
    is_axis = repeats and _is_axis(numbers) and not any(_is_axis(_numbers(r)) for r in below[:3])
    return is_axis or not labels.isdisjoint(names)


def _numbers(cells: list[str]) -> list[float]:
    plain = (cell.replace(",", ".") for cell in cells)
    return [float(cell) for cell in plain if re.fullmatch(r"-?[0-9]+\.?[0-9]*", cell)]


def _is_axis(numbers: list[float]) -> bool:
    """Whether the numbers keep rising or falling, as times and wavelengths do."""
    return len(numbers) > 4 and abs(np.sign(np.diff(numbers)).sum()) == len(numbers) - 1


def _with_row_names(header: list[str], rows: list[list[str]]) -> list[str]:
    """The header, with an empty name in front if each row starts with a name, as R writes it."""
    widths = set(map(len, rows))
    distinct = len({cells[0] for cells in rows}) == len(rows)
    return ["", *header] if distinct and widths == {len(header) + 1} else header
