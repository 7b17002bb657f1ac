"""Tables with one signal on each row."""

import re
from collections.abc import Sequence
from dataclasses import replace
from decimal import Decimal
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

from parity_bench.compute import limits
from parity_bench.errors import InputError, listed
from parity_bench.task.inputs import Signals
from parity_bench.task.names import LABELS, fold, label_column
from parity_bench.task.read.columns import Channels, place_of, runs, sample_columns
from parity_bench.task.read.form import form_of_signals
from parity_bench.task.read.samples import completed
from parity_bench.task.read.table import Table, read_table
from parity_bench.task.shape import Layout, Shape
from parity_bench.task.source import Keys, Source, place
from parity_bench.task.spelling import Values, meaning

_THOUSANDS = re.compile(r"[-+]?[1-9][0-9]{0,2}[.,][0-9]{3}")
_SMALL = re.compile(r"[-+]?[0-9]{1,3}")
_FEWEST_ROWS = 5  # in fewer, a sample is often a whole number by chance
_FILLED = 0.8  # with more cells empty, a column is the end of the longer signals
_MOST_FACTS = 8  # at an end of a table without a header; more columns are samples


def open_table(file: Path, keys: Keys) -> Table:
    return read_table(file, partial(form_of_signals, label=keys.label), limits.SIGNAL_FILE_BYTES)


def labelled(table: Table, keys: Keys, like: Source | None = None) -> Source:
    """The signals and labels of a table. For a test file, `like` is the training file."""
    names = table.names
    hint = " If the classes are in another column, set task.label."
    groups = [place_of(names, name, "task.group") for name in keys.groups]
    if table.has_header:
        label = label_column(names, keys.label)
    else:
        if like and like.layout and keys.label is None:  # a test file may hold one class
            keys = replace(keys, label=0 if like.layout.label == 0 else -1)
        label = _label_without_header(table, keys, groups)
        if keys.label is None and label == 0:
            hint = " The first column was taken as the label. If it is the last, set task.label=-1."
    free = [at for at in range(len(names)) if at != label and at not in groups]
    channels = _like(table, free, keys, Shape.of(like.signals) if like else None)
    source = _source(table, channels, label, groups)
    if keys.columns is None or "*" in str(keys.columns):
        _refuse_index(source.signals, names[channels[0][0]])
    return replace(source, hint=hint, layout=Layout(len(names), label, channels))


def unlabelled(table: Table, keys: Keys, shape: Shape, layout: Layout | None) -> Source:
    """New signals, with or without labels. `layout` is that of the run's own table, if any."""
    if not table.has_header:
        return _source(table, *_roles_without_header(table, keys, shape, layout))
    if layout and not shape.columns:  # the keys count the columns of a table without a header
        keys = Keys()
    labels = LABELS if keys.label is None else [fold(keys.label)]
    names = list(map(fold, table.names))
    groups = list(map(fold, keys.groups))
    label = next((at for at, name in enumerate(names) if name in labels), None)
    free = [at for at, name in enumerate(names) if at != label and name not in groups]
    return _source(table, _like(table, free, keys, shape), label)


def _roles_without_header(
    table: Table, keys: Keys, shape: Shape, layout: Layout | None
) -> tuple[Channels, int | None]:
    """The samples and the label, if the width and the columns at the ends agree on them."""
    width = len(table.names)
    samples = shape.channels * (shape.length or 0)
    ends = _ends(table, [])
    possible = _ends(table, [], constants=True)
    if width == samples and (not ends or len(table.head) < _FEWEST_ROWS):
        return np.arange(width).reshape(shape.channels, -1).tolist(), None
    if layout and width == layout.width:
        clear = keys.columns or set(ends).isdisjoint(np.ravel(layout.channels))
        if clear and (layout.label in possible or not _has_decimals(table)):
            return layout.channels, layout.label
    if width == samples + 1 and not layout:
        possible = possible or [0]
    if len(label := ends or possible) == 1 and (width == samples + 1 or (ends and not samples)):
        return np.delete(np.arange(width), label).reshape(shape.channels, -1).tolist(), label[0]
    raise InputError(
        "it has no header, and its width does not show which columns are the samples. Add a "
        f"header such as {listed(shape.columns) or 'X1,X2,X3'}."
    )


def _like(table: Table, free: list[int], keys: Keys, shape: Shape | None) -> Channels:
    """The sample columns; where the training columns have names, in their order."""
    if not (shape and shape.columns and table.has_header):
        return sample_columns(table.names, free, keys.columns)
    places = {fold(table.names[at]): at for at in free}
    if keys.columns is not None and all(fold(name) in places for name in shape.columns):
        found = [places[fold(name)] for name in shape.columns]
    else:
        found = [at for own in sample_columns(table.names, free, keys.columns) for at in own]
        found = [found[at] for at in shape.order([table.names[at] for at in found])]
    return list(np.reshape(found, (shape.channels, -1)).tolist())


def _label_without_header(table: Table, keys: Keys, groups: list[int]) -> int:
    named = [] if keys.label is None else [place_of(table.names, keys.label, "task.label")]
    ends = _ends(table, [*named, *groups])
    if len(named) + len(ends) > 1 and (keys.columns is None or not named):
        if keys.columns is not None and 0 in ends:
            return 0
        columns = " and ".join(f"column {at}" for at in sorted([*named, *ends]))
        raise InputError(
            f"it has no header, and {columns} hold "
            "names or whole numbers, unlike the samples. Counting from 0, say which is which with "
            "task.label, task.group and task.columns=FIRST:LAST."
        )
    return next(iter(named or ends), 0)


def _ends(table: Table, known: list[int], constants: bool = False) -> list[int]:
    """The columns at either end that hold text, or whole numbers beside decimal samples.

    A column with one number in it counts only with `constants`: signals may all start at zero.
    """
    decimals = _has_decimals(table)
    found = set()
    places = [at for at in range(len(table.names)) if at not in known]
    for side in (places, places[::-1]):
        for at in side[:_MOST_FACTS]:
            values = Values.of(table.text([at]).iloc[:, 0], any_case=True)
            present = [meant is not None for meant in values.meanings]
            kinds = {type(meant) for meant in values.meanings if meant is not None}
            filled = values.counts[present].sum() >= _FILLED * len(values.codes)
            whole = decimals and kinds == {int} and filled
            if not whole and kinds != {str}:
                break
            if constants or sum(present) > 1 or not whole:
                found.add(at)
    return sorted(found)


def _has_decimals(table: Table) -> bool:
    """Whether fractions are usual in the first rows, zeros apart."""
    meanings = (meaning(cell) for row in table.head.values() for cell in row[:200])
    numbers = [meant for meant in meanings if meant and not isinstance(meant, str)]
    return sum(isinstance(number, Decimal) for number in numbers) > 0.4 * len(numbers)


def _source(
    table: Table, channels: Channels, label: int | None, groups: Sequence[int] = ()
) -> Source:
    _refuse_thousands(table, channels[0])
    parts, filled = zip(*(_signals(table, channels, piece) for piece in table.pieces), strict=True)
    names = table.names
    used = [at for channel in channels for at in channel]
    signals = Signals.joined(parts)[np.concatenate([p.index for p in table.pieces]).argsort()]
    signals = replace(signals, columns=tuple(names[at] for at in used if table.has_header))
    if table.has_header and len(channels) > 1:
        stems = (re.sub(r"[\W_]*[0-9]+$", "", names[own[0]]) for own in channels)
        signals = replace(signals, channel_names=tuple(stems))
    others = sorted(set(range(len(names))) - {*used, label})
    spare = _spare_samples(table, others, used).difference(groups)
    facts = table.text([at for at in (label, *others) if at is not None and at not in spare])
    spans = [f"{names[channel[0]]} to {names[channel[-1]]}" for channel in channels]
    note = "" if table.has_header else "There is no header, so columns are counted from 0. "
    note += f"Samples: {listed(spans)}."
    note += f" Not used: {listed([names[at] for at in sorted(spare)])}." if spare else ""
    name = None if label is None else names[label]
    return Source(signals, facts, name, (note, *table.notes), sum(filled), any_case=True)


def _signals(table: Table, channels: Channels, piece: pd.DataFrame) -> tuple[Signals, int]:
    """Those of one piece, which may be narrower than the table, and how many values were filled."""
    inside = np.array(channels) < piece.shape[1]
    own = np.array(channels)[:, : 1 + np.flatnonzero(inside.any(axis=0)).max(initial=0)]
    values = table.numbers(piece, own.ravel().tolist()).reshape(len(piece), *own.shape)
    return completed(Signals.of(values), partial(place, piece.index))


def _spare_samples(table: Table, others: list[int], used: list[int]) -> set[int]:
    """The samples that task.columns leaves out. They are no facts about their row."""
    if table.has_header:
        found = [{at for _, at in run} for run in runs(table.names, range(len(table.names)))]
        alike = [run for run in found if run.intersection(used) or len(run) > _MOST_FACTS]
        spare = set().union(*alike).intersection(others)
    else:
        spare = set(others if len(others) > _MOST_FACTS else ())
    return spare.difference(_ends(table, [])) if spare else spare


def _refuse_thousands(table: Table, places: list[int]) -> None:
    """Refuse 1,234 among whole numbers such as 987: it is more likely over a thousand."""
    cells = [(line, row[at]) for line, row in table.head.items() for at in places if at < len(row)]
    large = [(line, cell) for line, cell in cells if cell and not _SMALL.fullmatch(cell)]
    if large and all(_THOUSANDS.fullmatch(cell) for _, cell in large):
        line, cell = large[0]
        doubtful = "," in cell or table.separator == ";"
        if doubtful and any(_SMALL.fullmatch(cell) for _, cell in cells):
            raise InputError(
                f"line {line} has {cell!r}, which could be a fraction or over a thousand. Save "
                "without thousands separators, or with the same decimals in every sample."
            )


def _refuse_index(signals: Signals, name: str) -> None:
    """Refuse a first sample of whole numbers that count the rows, or are unlike the next."""
    if len(signals) < 4 or signals.lengths.min() < 2:
        return
    first = signals.samples[0, signals.starts]
    second = signals.samples[0, signals.starts + 1]
    if (first != first.round()).any() or len(pd.unique(first)) < len(first):
        return
    rises_alone = (np.diff(first) > 0).all() and not (np.diff(second) > 0).all()
    unlike = rises_alone or (second != second.round()).any()
    if np.ptp(first) == len(first) - 1 or (len(first) >= 10 and unlike):
        raise InputError(
            f"column {name} looks like an index or id, which can give the label away. Name the "
            "samples, as in task.columns=FIRST:LAST."
        )
