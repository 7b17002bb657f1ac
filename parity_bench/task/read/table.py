"""The one reader of tables: text, which may be compressed, Parquet and workbooks."""

import csv
import io
import re
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from pandas.api.types import is_any_real_numeric_dtype

from parity_bench.compute import limits
from parity_bench.compute.arrays import Floats, blocks
from parity_bench.compute.parallel import workers
from parity_bench.errors import InputError, listed
from parity_bench.task.names import fold
from parity_bench.task.read.columns import runs
from parity_bench.task.read.form import Cells, Form, comments, head_of, split
from parity_bench.task.read.text import Lines, as_numbers, is_number, numbered_lines, read_lines

WORKBOOKS = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
PARQUET = (".parquet", ".pq")
_FRACTION = re.compile(r"[-+−]?[0-9]*([.,])[0-9]+([eE].*)?")
_END_COLUMNS = 4
_PIECE_CELLS = 2**21
_PANDAS = tuple(map(int, pd.__version__.split(".")[:2]))
# Before 3.1, pandas' default parser can be off in the last bit.
_EXACT: dict[str, Any] = {"float_precision": "round_trip"} if _PANDAS < (3, 1) else {}


@dataclass(frozen=True, eq=False)
class Table:
    """`pieces` hold rows of similar width, so that one long row pads no other.

    Their columns are numbered, and their index is the line. Without a header, `names` are those
    numbers. `head` has the first rows as they are written.
    """

    names: list[str]
    has_header: bool
    pieces: list[pd.DataFrame]
    notes: tuple[str, ...] = ()
    head: Cells = field(default_factory=dict)
    separator: str = ","
    decimal: str = "."

    def text(self, places: list[int]) -> pd.DataFrame:
        """These columns, under distinct names, in the file's order of rows."""
        names: dict[str, str] = {}
        for at in places:
            name = self.names[at]
            name = f"{name} ({at})" if fold(name) in names else name
            names[fold(name)] = name
        parts = [piece.reindex(columns=places).astype("string") for piece in self.pieces]
        return pd.concat(parts).sort_index().fillna("").set_axis(list(names.values()), axis=1)

    def numbers(self, piece: pd.DataFrame, places: list[int]) -> Floats:
        """These columns of one piece. NaN is a missing value."""
        cells = piece.reindex(columns=places)
        numeric = np.array([is_any_real_numeric_dtype(kind) for kind in cells.dtypes])
        parsed = cells.loc[:, numeric].reindex(columns=places)
        values = np.array(parsed.to_numpy(np.float64, na_value=np.nan), order="C")
        if not numeric.all():
            texts = cells.loc[:, ~numeric].to_numpy(object)
            flat = pd.Series(texts.ravel(), cells.index.repeat(texts.shape[1]))
            values[:, ~numeric] = as_numbers(flat, self.decimal).reshape(texts.shape)
        return values


def read_table(file: Path, find_form: Callable[[Lines], Form], limit: int) -> Table:
    """The table in a file. `limit` is the most bytes that it, and the text in it, may have."""
    limits.check_size("bytes", file.stat().st_size, limit, "Use fewer rows.")
    suffix = file.suffix.casefold()
    if suffix in PARQUET:
        return _from_parquet(file)
    lines, notes = _workbook(file, limit) if suffix in WORKBOOKS else (read_lines(file, limit), [])
    form = find_form(lines)
    rows = {number: line for number, line in lines.items() if number > form.start}
    if form.titles:
        notes.append(f"Lines skipped as a title: {listed(list(map(str, form.titles)))}.")
    if skipped := comments(rows, form.separator):
        notes.append(f"Lines skipped as comments: {listed(list(map(str, skipped)))}.")
    for number in skipped:
        del rows[number]
    if not rows:
        raise InputError("it has no rows. Write one on each line.")
    return _from_text(_whole_records(rows, form.separator), form, tuple(notes))


def _from_parquet(file: Path) -> Table:
    try:
        frame = pd.read_parquet(file.absolute(), dtype_backend="numpy_nullable")
    except ValueError as error:
        raise InputError(
            f"it is no Parquet file, or is cut short ({error}). Save it again."
        ) from None
    if frame.empty:
        raise InputError("it has no rows. Save one for each input.")
    for name in frame.columns[frame.dtypes == "object"]:  # some writers store text as bytes
        frame[name] = frame[name].map(
            lambda v: v.decode(errors="backslashreplace") if isinstance(v, bytes) else v
        )
    frame = frame.reset_index(drop=not any(frame.index.names), allow_duplicates=True)
    piece = frame.set_axis(range(frame.shape[1]), axis=1).rename_axis("row")
    return Table(list(map(str, frame.columns)), True, [piece])


def _workbook(file: Path, limit: int) -> tuple[Lines, list[str]]:
    """The largest sheet as text, so that its title and header are found as any table's are."""
    from python_calamine import CalamineError

    try:
        sheets = pd.read_excel(
            file.absolute(), None, header=None, dtype=object, engine="calamine", na_filter=False
        )
    except CalamineError as error:
        raise InputError(f"it is no workbook, or is damaged ({error}). Save it again.") from None
    name, sheet = max(sheets.items(), key=lambda named: named[1].size)
    # A workbook's numbers are floats, and pandas would make up the digits that a long one lacks.
    sheet = sheet.map(lambda v: f"{v:.16e}" if isinstance(v, int) and abs(v) >= 10**15 else v)
    text = io.StringIO(sheet.to_csv(sep="\t", header=False, index=False), newline=None)
    notes = [f"Read the sheet {name!r}, the largest of {len(sheets)}."] if len(sheets) > 1 else []
    return numbered_lines(text, limit), notes


def _whole_records(rows: Lines, separator: str) -> Lines:
    """Join the lines of a quoted cell. pandas would let a stray quote swallow the rows after it."""
    if not any(line.count('"') % 2 for line in rows.values() if '"' in line):
        return rows
    numbers = list(rows)
    lines = list(rows.values())
    records = {}
    done = 0
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True)
    try:
        for _ in reader:
            records[numbers[done]] = "\n".join(lines[done : reader.line_num])
            done = reader.line_num
    except csv.Error as error:
        message = f"line {numbers[done]} is not valid CSV ({error}). Check its quotes."
        raise InputError(message) from None
    return records


def _from_text(rows: Lines, form: Form, notes: tuple[str, ...]) -> Table:
    head = {number: split(line, form.separator) for number, line in head_of(rows).items()}
    marks = [
        (at, match[1])
        for cells in head.values()
        for at, match in enumerate(map(_FRACTION.fullmatch, cells))
        if match
    ]
    decimal = "," if 2 * sum(mark == "," for _, mark in marks) > len(marks) else "."
    as_text = form.as_text
    if as_text is None:
        as_text = _text_columns(form.header, head) - {at for at, _ in marks}
    parse = partial(_parsed, rows, form.separator, decimal, as_text)
    with ThreadPoolExecutor(workers()) as pool:  # `thread_map` would load scikit-learn
        pieces = list(pool.map(parse, _pieces(rows, form.separator)))
    width = max(map(_width, pieces))
    if form.header and width > len(form.header):
        beyond = [piece.iloc[:, len(form.header) :].dropna(how="all") for piece in pieces]
        raise InputError(
            f"line {min(line for rest in beyond for line in rest.index)} has more cells than the "
            "header. Name every column, and write numbers without thousands separators."
        )
    names = form.header or list(map(str, range(width)))
    return Table(names, bool(form.header), pieces, notes, head, form.separator, decimal)


def _text_columns(names: list[str], head: Cells) -> set[int]:
    """The columns that may hold labels or ids, which pandas would round or respell."""
    width = max(map(len, head.values()))
    ends = {*range(_END_COLUMNS), *range(width - _END_COLUMNS, width)}
    numbered = {at for run in runs(names, range(len(names))) if len(run) > 3 for _, at in run}
    worded = {at for at, name in enumerate(names) if at not in numbered and not is_number(name)}
    return ends | worded


def _pieces(rows: Lines, separator: str) -> list["pd.Series[int]"]:
    """For each piece of the table, how many cells each of its lines has at most."""
    counts = [len(s.split()) if separator == " " else s.count(separator) + 1 for s in rows.values()]
    limits.check_size("cells", sum(counts), limits.TABLE_CELLS, "Use fewer rows or columns.")
    widths = pd.Series(counts, pd.Index(list(rows), name="line"))
    return [
        alike.iloc[part]
        for _, alike in widths.groupby(np.frexp(counts)[1], sort=False)
        for part in blocks(len(alike), min(int(alike.max()), 1_000), _PIECE_CELLS)
    ]


def _parsed(
    rows: Lines, separator: str, decimal: str, as_text: set[int], widths: "pd.Series[int]"
) -> pd.DataFrame:
    try:
        piece: pd.DataFrame = pd.read_csv(
            io.BytesIO("\n".join([rows[line] for line in widths.index]).encode()),
            sep=r"\s+" if separator == " " else separator,
            decimal=decimal,
            header=None,
            names=range(widths.max()),
            dtype=dict.fromkeys(as_text, "string"),
            keep_default_na=False,
            na_values=["", "NaN", "nan"],
            skipinitialspace=True,
            skip_blank_lines=False,
            low_memory=False,
            **_EXACT,
        )
    except pd.errors.ParserError as error:
        raise InputError(f"a line is not valid CSV ({error}). Check its quotes.") from None
    return piece.set_axis(widths.index[piece.index])


def _width(piece: pd.DataFrame) -> int:
    """How many columns the piece has, without the empty ones at its end."""
    return next((at + 1 for at in reversed(range(piece.shape[1])) if piece[at].count()), 1)
