"""A file's lines, and cells that become numbers."""

import bz2
import gzip
import lzma
import re
import zlib
from collections.abc import Callable
from pathlib import Path
from typing import IO

import numpy as np
import pandas as pd

from parity_bench.compute.arrays import Floats
from parity_bench.compute.limits import check_size
from parity_bench.errors import InputError
from parity_bench.task.spelling import MISSING, NUMBER

Lines = dict[int, str]  # by their numbers
COMPRESSED: dict[str, Callable[..., IO[str]]] = {
    ".gz": gzip.open,
    ".bz2": bz2.open,
    ".xz": lzma.open,
}
_SAMPLE = re.compile(rf"(?:{NUMBER}|[-+]?inf(?:inity)?)")


def read_lines(file: Path, limit: int) -> Lines:
    """The lines that are not empty. Bytes that are not UTF-8 stay distinct in names."""
    opener = COMPRESSED.get(file.suffix.casefold(), open)
    try:
        with opener(file, "rt", encoding="utf-8-sig", errors="backslashreplace") as stream:
            return numbered_lines(stream, limit)
    except (EOFError, lzma.LZMAError, zlib.error) as error:
        raise InputError(f"it is cut short or damaged ({error}). Compress it again.") from None


def numbered_lines(stream: IO[str], limit: int) -> Lines:
    lines = {}
    size = 0
    for number, line in enumerate(iter(lambda: stream.readline(limit + 1), ""), start=1):
        size += len(line)
        check_size("characters", size, limit, "Use fewer rows.")
        if line.find("\0") != line.rfind("\0"):
            raise InputError(
                f"line {number} is not text. Save a table as UTF-8, since UTF-16 cannot be read. "
                "Raw recordings, such as WAV or MATLAB files, need task=recordings."
            )
        if line[:9].casefold() == "@relation":
            raise InputError("ARFF cannot be read. Use the set's .ts, .tsv or .txt files.")
        if line.lstrip(' \t\n,;|"\xa0'):
            lines[number] = line.strip(" \n").replace("\0", "\\x00")  # pandas ends a cell there
    return lines


def is_number(cell: str) -> bool:
    """Also true for a mark of a missing value."""
    text = cell.strip().casefold().replace("−", "-")
    return bool(text) and (text in MISSING or bool(_SAMPLE.fullmatch(text)))


def as_numbers(cells: "pd.Series[str]", decimal: str = ".") -> Floats:
    """NaN where a value is missing. The index holds each cell's line."""
    texts = cells.astype("string[pyarrow]").fillna("").str.strip().str.lower()
    if texts.str.contains("[^ -~]").any():  # such as full-width digits
        texts = texts.str.normalize("NFKC").str.replace("−", "-")
    missing = texts.isin(MISSING)
    valid = missing | texts.str.fullmatch(_SAMPLE.pattern.replace("[.,]", f"[{decimal}]"))
    if not valid.all():
        at = int(np.argmin(valid))
        raise InputError(
            f"{cells.index.name} {cells.index[at]} has {str(cells.iloc[at]).strip()[:40]!r} for a "
            f"sample. Write a number with the decimal mark {decimal!r} and no unit or thousands "
            "separator, or NaN if it is missing. In a table, task.columns chooses the samples."
        )
    plain = texts.mask(missing, "nan").str.replace(",", ".")
    return np.asarray(plain.astype("float64[pyarrow]").to_numpy(np.float64, na_value=np.nan))
