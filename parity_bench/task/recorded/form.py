"""How a table is written, judged from its first lines: its separator, its header and its rows."""

import csv
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from parity_bench.errors import InputError
from parity_bench.task.recorded.columns import LABEL_NAMES, fold
from parity_bench.task.recorded.text import lines, number

Row = tuple[int, list[str]]  # a line's number, and its cells

_SEPARATORS = "\t;|, "  # commas and spaces come last, since they also occur inside cells
_HEAD_LINES = 100
_COMMENT = re.compile(r'"?[#%]+(\s|$)')  # "#N/A" and "#1" are cells
_BLANK = re.compile(r'[\s,;|"]*')


@dataclass(frozen=True)
class Form:
    separator: str
    header: list[str] | None
    head: list[Row]  # the first signals
    skipped: list[int]  # lines above them that are neither a header nor a comment

    @property
    def names(self) -> list[str]:
        """The header, or else the columns' numbers."""
        return self.header or [str(at) for at in range(max(_width(row) for _, row in self.head))]


def rows(file: Path, form: Form) -> Iterator[Row]:
    """The cells of each signal, without the empty ones at its end."""
    first = line = form.head[0][0]
    numbered = enumerate(lines(file), start=1)
    texts = ("" if at < first or _COMMENT.match(text) else text for at, text in numbered)
    # Strict, since an unclosed quote would otherwise swallow the rows after it.
    reader = _split(texts, form.separator, strict=True)
    try:
        for last, cells in reader:
            if _trimmed(cells):
                yield line, cells
            line = last + 1
    except csv.Error as error:
        raise InputError(f"line {line} is not valid CSV ({error}). Check its quotes.") from None


def _trimmed(cells: list[str]) -> list[str]:
    while cells and not cells[-1].strip():
        cells.pop()
    return cells


def find_form(file: Path, label: object) -> Form:
    texts = _head(file)
    content = {line: text for line, text in texts.items() if not _COMMENT.match(text)}
    separator = _separator([text[:2000] for text in content.values()][-20:])
    head = [(line, _cells(text, separator)) for line, text in content.items()]
    label_names = LABEL_NAMES if label is None else (*LABEL_NAMES, fold(label))
    for at, (line, cells) in enumerate(head):
        below = head[at + 1 :]
        if below and _is_header(cells, below, label_names):
            return Form(separator, _names(cells, below), below, [n for n, _ in head[:at]])
        if not _is_signal(cells):
            continue
        # A header of other names is known by its width. np.savetxt writes it as a comment.
        above = max((n for n in texts if n < line), default=0)
        names = _cells(texts.get(above, "").lstrip("#% "), separator)
        fits = _width(names) >= max(3, _width(cells) - 1)
        if fits and (above in content or _is_header(names, head[at:], label_names)):
            skipped = [n for n in content if n < above]
            return Form(separator, _names(names, head[at:]), head[at:], skipped)
        return Form(separator, None, head[at:], [n for n in content if n < line])
    raise InputError(
        "it does not start with rows of numbers. Save a table with one signal on each line, as "
        "UTF-8 text with commas, semicolons, tabs or spaces. UTF-16 cannot be read."
    )


def _head(file: Path) -> dict[int, str]:
    texts, long_lines = {}, 0
    for line, text in enumerate(lines(file), start=1):
        if fold(text[:100]) == "@data":
            raise InputError(f"line {line} says @data, as a .ts file does. End its name with .ts.")
        if not _BLANK.fullmatch(text):
            texts[line] = text
            long_lines += len(text) > 10_000
        if len(texts) == _HEAD_LINES or long_lines == 5:
            break
    return texts


def _split(texts: Iterable[str], separator: str, strict: bool = False) -> Iterator[Row]:
    if separator == " ":
        texts = (text.replace("\t", " ") for text in texts)
    reader = csv.reader(texts, delimiter=separator, skipinitialspace=True, strict=strict)
    return ((reader.line_num, cells) for cells in reader)


def _cells(text: str, separator: str) -> list[str]:
    try:
        return [cell.strip() for cell in next(_split([text], separator))[1]]
    except csv.Error:  # a cell too long to be a name or a number
        return [text]


def _numbers(cells: list[str]) -> list[str]:
    return [cell for cell in cells if cell and number(cell) is not None]


def _separator(texts: list[str]) -> str:
    found = {mark: sum(len(_numbers(_cells(text, mark))) for text in texts) for mark in _SEPARATORS}
    return next((mark for mark in _SEPARATORS if 2 * found[mark] > max(found.values())), ",")


def _is_signal(cells: list[str]) -> bool:
    """Mostly numbers. A single one beside text is a setting, such as `Rate,250`."""
    numbers, filled = len(_numbers(cells)), sum(map(bool, cells))
    return numbers == filled or (numbers > 1 and 2 * numbers > filled)


def _is_header(cells: list[str], below: list[Row], label_names: tuple[str, ...]) -> bool:
    numbers = [number(cell) for cell in _numbers(cells)]
    count = list(range(len(numbers) + 1))
    # pandas numbers an array's columns, and calls an unnamed label beside them 0 as well.
    bare = count[:-1], count[1:], [0, *count[:-2]], [*count[:-2], 0]
    if len(set(numbers)) > 2 and numbers in bare:
        return True
    # "target" and "y" can also be classes, but then they recur.
    names_label = any(
        all(fold(cell) not in map(fold, row[at : at + 1]) for _, row in below)
        for at, cell in enumerate(cells)
        if fold(cell) in label_names and number(cell) is None
    )
    # A title can have the word too, but is narrower than the table.
    return names_label and len(cells) >= max(3, *(_width(row) - 1 for _, row in below))


def _width(cells: list[str]) -> int:
    return len(_trimmed(cells.copy()))


def _names(header: list[str], below: list[Row]) -> list[str]:
    """R writes a name before each row, and nothing above those names."""
    widths = {len(cells) for _, cells in below}
    distinct = len({cells[0] for _, cells in below}) == len(below)
    shifted = widths == {len(header) + 1} and distinct and any(cells[-1] for _, cells in below)
    return _trimmed(["", *header] if shifted else header)
