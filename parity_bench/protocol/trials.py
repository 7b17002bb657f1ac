"""The protocols. Each turns a data set into trials, and takes the settings that it names."""

import re
import warnings
from collections.abc import Iterable, Sequence
from itertools import islice
from typing import Any

import numpy as np

from parity_bench.compute import limits
from parity_bench.compute.arrays import Rows
from parity_bench.compute.parallel import thread_map
from parity_bench.errors import InputError, check_int
from parity_bench.protocol.shifts import shifts
from parity_bench.protocol.splitting import (
    Split,
    all_rows,
    check_groups,
    folds,
    smallest_class,
    split,
    split_before_cutting,
    without_links,
)
from parity_bench.protocol.trial import Trial, check_trials
from parity_bench.result.kinds import Kind
from parity_bench.task.dataset import Dataset
from parity_bench.task.integers import Draw, Range

_VALIDATION_SIZE = 0.25  # of the integers that the test set leaves
_VALIDATION_FOLDS = 5  # for recorded signals, of which there are often few
_CURVE_SIZES = (500, 1_000, 2_000, 5_000, 10_000, 20_000, 40_000, 80_000)
_DRAWN = 100_000
_SPLIT_BYTES = 64  # for each row, while scikit-learn splits


def holdout(data: Dataset, seed: int, test_size: float) -> list[Trial]:
    """Choose on validation; refit on training and validation rows, and score once on test."""
    rest, test = _test_split(data, seed, test_size)
    if data.recorded:
        trials = validation_folds(data, rest, seed)
    else:
        trials = [Trial(Kind.VALIDATION, *split(data, rest, _VALIDATION_SIZE, seed))]
    return [*trials, Trial(Kind.TEST, rest, test)]


def validation_folds(data: Dataset, rows: Rows, seed: int) -> list[Trial]:
    count = min(_VALIDATION_FOLDS, max(2, smallest_class(data, rows)))
    return [Trial(Kind.VALIDATION, *part) for part in folds(data, rows, count, seed)]


def repeated(data: Dataset, n_splits: int, test_size: float) -> list[Trial]:
    """Stratified splits with the seeds 0, 1, 2, ..., at the sizes of a given test part if any."""
    _check_size(data, n_splits)
    rows = all_rows(data)
    size = data.test_rows or test_size
    each = _SPLIT_BYTES * len(data)
    return _splits(
        thread_map(lambda s: split(data, rows, size, s), range(n_splits), "splitting", each)
    )


def kfold(data: Dataset, n_splits: int, seed: int) -> list[Trial]:
    """Stratified folds, in which every row is scored once."""
    _check_size(data, n_splits)
    return _splits(folds(data, all_rows(data), n_splits, seed))


def leave_group_out(data: Dataset) -> list[Trial]:
    """Each group is scored once, by a model that was fitted on the others."""
    if data.units is None:
        raise InputError(
            "protocol=leave_group_out needs groups. Name them with task.group, or use "
            "protocol=kfold."
        )
    check_groups(data, 2, "Leaving groups out")
    groups = np.unique(data.units)
    rows = all_rows(data)
    _check_size(data, len(groups))
    parts = ((rows[data.units != group], rows[data.units == group]) for group in groups)
    trials = _splits((without_links(data, train, scored), scored) for train, scored in parts)
    check_trials(data, trials)  # links may have taken a class's last rows
    return trials


def by_splitter(data: Dataset, splitter: Any) -> list[Trial]:
    """The splits of any scikit-learn splitter."""
    # Padding signals, or copying windows that overlap, could fill the memory.
    unequal = data.recorded and (data.origin or not data.signals.length)
    inputs = np.asarray(data.signals.lengths if unequal else data.inputs).reshape(len(data), -1)
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "The groups parameter is ignored")
        parts = splitter.split(inputs, data.classes.array[data.labels], _own_groups(data))
    found = []
    for train, scored in islice(parts, limits.SPLITS + 1):
        train = np.asarray(train, dtype=np.int32)
        scored = np.asarray(scored, dtype=np.int32)
        found.append((without_links(data, train, scored), scored))
        _check_size(data, len(found))
    return _splits(found)


def _own_groups(data: Dataset) -> Any:
    """As the user named them. Without any, sets of linked rows stand in."""
    units = data.units
    if units is None or not data.group_names or units is not data.groups:
        return units
    names = np.array(data.group_names)
    are_whole = all(re.fullmatch("-?(0|[1-9][0-9]{0,17})", name) for name in data.group_names)
    return (names.astype(np.int64) if are_whole else names)[units]


def range_shift(data: Dataset, ranges: Sequence[Range], seed: int, test_size: float) -> list[Trial]:
    """The holdout's frozen model on every integer of each range, or on changed test signals."""
    if not ranges and not data.recorded:
        raise InputError(
            "protocol=range_shift has no integers to score: the task has no labels beyond its "
            "data, or the data fills the encoding. Use protocol=holdout."
        )
    return _shifted(data, *_test_split(data, seed, test_size), ranges)


def selected(
    data: Dataset, ranges: Sequence[Range], largest: int | None, seed: int, test_size: float
) -> list[Trial]:
    """The holdout, the shifts, and a draw from all the integers that the encoding can hold.

    A search's winner gets this, since repeated splits would score it on the rows that chose it.
    """
    trials = holdout(data, seed, test_size)
    frozen = trials[-1].train
    test = np.asarray(trials[-1].rows)
    trials += _shifted(data, frozen, test, ranges)
    if data.rule and largest is not None and (outside := largest + 1 - data.span.size):
        generator = np.random.default_rng(seed)
        drawn = np.sort(generator.integers(outside, size=_DRAWN, dtype=np.uint64))
        drawn = drawn[np.append(True, drawn[1:] != drawn[:-1])]
        drawn[drawn >= data.span.low] += np.uint64(data.span.size)
        trials.append(Trial(Kind.WIDE, frozen, Draw(drawn)))
    return trials


def full(
    data: Dataset,
    ranges: Sequence[Range],
    largest: int | None,
    seed: int,
    n_splits: int,
    test_size: float,
) -> list[Trial]:
    """All of `selected`, and the repeated splits."""
    return selected(data, ranges, largest, seed, test_size) + repeated(data, n_splits, test_size)


def learning_curve(
    data: Dataset, seed: int, test_size: float, sizes: Sequence[int] | None = None
) -> list[Trial]:
    """One test set, and stratified draws of growing size from the other rows."""
    pool, test = _test_split(data, seed, test_size)
    if sizes is None:
        sizes = [size for size in _CURVE_SIZES if size < len(pool) - 1] + [len(pool)]
    if not isinstance(sizes, list | tuple) or not sizes:
        raise InputError(f"protocol.sizes must be a list, such as [500,1000], not {sizes!r}.")
    trains = (
        pool if size == len(pool) else split(data, pool, len(pool) - size, seed)[0]
        for size in sorted({check_int("Each of protocol.sizes", s, 2, len(pool)) for s in sizes})
    )
    # Whole groups may not add up to the size that was asked for.
    return list({len(rows): Trial(Kind.SIZE, rows, test, (len(rows),)) for rows in trains}.values())


def in_sample(data: Dataset) -> list[Trial]:
    """The first study: fitted, calibrated and scored on the same rows, which leaks labels."""
    return [Trial(Kind.IN_SAMPLE, all_rows(data), all_rows(data))]


def _test_split(data: Dataset, seed: int, test_size: float) -> Split:
    rows = all_rows(data)
    if data.test_rows:
        return rows[: -data.test_rows], rows[-data.test_rows :]
    if data.origin:
        return split_before_cutting(data, data.origin, test_size, seed)
    return split(data, rows, test_size, seed)


def _splits(parts: Iterable[Split]) -> list[Trial]:
    return [Trial(Kind.SPLIT, *part, (index,)) for index, part in enumerate(parts)]


def _shifted(data: Dataset, train: Rows, test: Rows, ranges: Sequence[Range]) -> list[Trial]:
    if data.recorded:
        return shifts(train, test)
    return [Trial(Kind.RANGE, train, span, (span.low, span.high)) for span in ranges]


def _check_size(data: Dataset, splits: int) -> None:
    cure = "Use fewer splits or fewer rows."
    limits.check_size("splits", splits, limits.SPLITS, cure)
    limits.check_size("rows over all splits", splits * len(data), limits.SPLIT_ROWS, cure)
