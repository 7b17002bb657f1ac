"""Tables with one signal on each line."""

import re
from operator import itemgetter
from pathlib import Path
from sys import intern

import numpy as np
from numpy.typing import NDArray

from parity_bench.errors import InputError
from parity_bench.task.recorded.columns import Keys, Roles, listed
from parity_bench.task.recorded.form import Form, find_form, rows
from parity_bench.task.recorded.part import UNLABELLED, Part
from parity_bench.task.recorded.text import Samples

_THOUSANDS = re.compile(r"[-+]?[1-9][0-9]{0,2}[.,][0-9]{3}")
_SMALL = re.compile(r"[-+]?[0-9]{1,3}")


def read_table(file: Path, keys: Keys) -> Part:
    form = find_form(file, keys.label)
    columns = Roles(form.names, bool(form.header), keys)
    width = len(columns.names)
    _check_thousands(form, columns)
    start = columns.channels[0][0]
    pickers = [itemgetter(*channel) for channel in columns.channels]
    samples, labels, groups, widths = Samples(file), [], [], set()
    for line, cells in rows(file, form):
        widths.add(len(cells))
        if len(cells) > width and (form.header or (columns.label or 0) > start):
            raise InputError(
                f"line {line} has {len(cells):,} cells for {width:,} columns. Name every column "
                "in a header, and use semicolons between numbers that contain commas."
            )
        cells += [""] * (width - len(cells))
        channels = [cells[start:]] if columns.open_ended else [list(get(cells)) for get in pickers]
        samples.add(line, channels)
        labels.append(UNLABELLED if columns.label is None else intern(cells[columns.label]))
        if columns.group is not None:
            groups.append(intern(cells[columns.group]))
    signals = samples.signals()
    named = keys.columns is not None and "*" not in str(keys.columns)
    if not named and signals.shape[2] > 1 and _is_index(signals[:, 0, 0], signals[:, 0, 1]):
        raise InputError(
            f"column {columns.names[start]} looks like an index or id, which can "
            "give the label away. Name the samples, as in task.columns=FIRST:LAST."
        )
    note = columns.note()
    if form.skipped:
        note += f" Lines skipped as a title: {listed([str(line) for line in form.skipped])}."
    used = () if columns.open_ended and len(widths) > 1 else columns.used()
    return Part(signals, labels, groups or None, samples.lines, note, used)


def _check_thousands(form: Form, columns: Roles) -> None:
    """Among whole numbers such as 987, 1,234 is more likely a thousand than a fraction."""
    cells = [
        (line, row[at]) for line, row in form.head for at in columns.channels[0] if at < len(row)
    ]
    large = [(line, cell) for line, cell in cells if cell and not _SMALL.fullmatch(cell)]
    if large and all(_THOUSANDS.fullmatch(cell) for _, cell in large):
        line, cell = large[0]
        doubtful = "," in cell or form.separator == ";"
        if doubtful and any(_SMALL.fullmatch(cell) for _, cell in cells):
            raise InputError(
                f"line {line} has {cell!r}, which could be a fraction or over a thousand. Save "
                "without thousands separators, or with the same decimals in every sample."
            )


def _is_index(first: NDArray[np.float64], second: NDArray[np.float64]) -> bool:
    """Distinct whole numbers that count the rows, or that are unlike the samples beside them."""
    if len(first) < 4 or not np.isfinite(first).all() or (first != first.round()).any():
        return False
    if len(np.unique(first)) < len(first):
        return False
    rises_alone = (first[1:] > first[:-1]).all() and not (second[1:] > second[:-1]).all()
    unlike = rises_alone or (second > np.floor(second)).any()
    return bool(first.max() == first.min() + len(first) - 1 or (len(first) >= 10 and unlike))
