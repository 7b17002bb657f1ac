"""The protocols. Each turns a data set into trials, and takes the settings that it names."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from parity_bench import limits
from parity_bench.arrays import Integers, Rows
from parity_bench.encoding.bits import bit_length
from parity_bench.errors import InputError, check_int
from parity_bench.parallel import thread_map
from parity_bench.task.dataset import Dataset, Range

_VALIDATION_SIZE = 0.25  # of the rows that the test set leaves
_SMALLEST_BAND = 100
_CURVE_SIZES = (500, 1_000, 2_000, 5_000, 10_000, 20_000, 40_000, 80_000)
_DRAWN = 100_000


@dataclass(frozen=True, eq=False)
class Draw:
    """Integers from outside the data."""

    integers: Integers

    def starts(self, size: int) -> range:
        return range(0, len(self.integers), size)

    def chunk(self, start: int, size: int) -> Integers:
        return self.integers[start : start + size]


@dataclass(frozen=True, eq=False)
class Trial:
    """Fit on `train`, and score rows of the data or integers beyond it.

    Trials that hold the same `train` array share one fitted model.
    """

    name: str
    train: Rows
    scored: Rows | Range | Draw


def holdout(data: Dataset, seed: int, test_size: float) -> list[Trial]:
    """Choose on validation; refit on training and validation rows, and score once on test."""
    rest, test = _split(data, _all_rows(data), test_size, seed)
    train, validation = _split(data, rest, _VALIDATION_SIZE, seed)
    return [Trial("val", train, validation), Trial("test", rest, test)]


def repeated(data: Dataset, n_splits: int, test_size: float) -> list[Trial]:
    """Stratified splits with the seeds 0, 1, 2, ..."""
    cure = "Lower protocol.n_splits or data.max."
    limits.check_size("rows over all splits", n_splits * len(data.labels), limits.SPLIT_ROWS, cure)

    def trial(seed: int) -> Trial:
        return Trial(f"split_{seed}", *_split(data, _all_rows(data), test_size, seed))

    return list(thread_map(trial, range(n_splits), "splitting"))


def range_shift(data: Dataset, ranges: Sequence[Range], seed: int, test_size: float) -> list[Trial]:
    """The holdout's frozen model on every integer of each range."""
    if not ranges:
        raise InputError(
            "protocol=range_shift has no integers to score: the task has no labels beyond its "
            "data, or the data fills encoding.width. Use protocol=holdout."
        )
    frozen, _ = _split(data, _all_rows(data), test_size, seed)
    return _shifts(frozen, ranges)


def full(
    data: Dataset, ranges: Sequence[Range], seed: int, n_splits: int, test_size: float
) -> list[Trial]:
    """The revised study: the holdout, the repeated splits and the range shift."""
    validation, test = holdout(data, seed, test_size)
    return [validation, test, *repeated(data, n_splits, test_size), *_shifts(test.train, ranges)]


def selected(
    data: Dataset, ranges: Sequence[Range], largest: int, seed: int, test_size: float
) -> list[Trial]:
    """For a search's winner: the holdout, the ranges, and a draw from the encoding's whole width.

    It gets no repeated splits, since those would score it on the rows that chose it.
    """
    validation, test = holdout(data, seed, test_size)
    trials = [validation, test, *_shifts(test.train, ranges)]
    if data.rule and (outside := largest + 1 - data.span.size):
        generator = np.random.default_rng(seed)
        drawn = np.unique(generator.integers(outside, size=_DRAWN, dtype=np.uint64))
        drawn[drawn >= data.span.low] += np.uint64(data.span.size)
        trials.append(Trial("wide", test.train, Draw(drawn)))
    return trials


def bit_bands(data: Dataset, seed: int, test_size: float) -> list[Trial]:
    """Train and test inside each bit length that has at least 100 rows."""
    lengths = bit_length(data.integers)
    found, counts = np.unique(lengths, return_counts=True)
    trials = [
        Trial(f"bits_{bits}", *_split(data, _all_rows(data)[lengths == bits], test_size, seed))
        for bits in found[counts >= _SMALLEST_BAND]
    ]
    if not trials:
        raise InputError(f"No bit length has {_SMALLEST_BAND} rows. Raise data.max.")
    return trials


def learning_curve(
    data: Dataset, seed: int, test_size: float, sizes: Sequence[int] | None = None
) -> list[Trial]:
    """One test set, and stratified draws of growing size from the other rows."""
    pool, test = _split(data, _all_rows(data), test_size, seed)
    if sizes is None:
        sizes = [size for size in _CURVE_SIZES if size < len(pool) - 1] + [len(pool)]
    if not isinstance(sizes, list | tuple) or not sizes:
        raise InputError(f"protocol.sizes must be a list, such as [500,1000], not {sizes!r}.")
    trials = []
    for size in sorted({check_int("Each of protocol.sizes", s, 2, len(pool)) for s in sizes}):
        train = pool if size == len(pool) else _split(data, pool, len(pool) - size, seed)[0]
        trials.append(Trial(f"train_{size}", train, test))
    return trials


def in_sample(data: Dataset) -> list[Trial]:
    """The first study: fitted, calibrated and scored on the same rows, which leaks labels."""
    rows = _all_rows(data)
    return [Trial("in_sample", rows, rows)]


def _shifts(train: Rows, ranges: Sequence[Range]) -> list[Trial]:
    return [Trial(f"shift_{span.low}_{span.high}", train, span) for span in ranges]


def _all_rows(data: Dataset) -> Rows:
    return np.arange(len(data.labels), dtype=np.int32)


def _split(data: Dataset, rows: Rows, test_size: float, seed: int) -> tuple[Rows, Rows]:
    """Both parts keep scikit-learn's row order, since k-means seeding depends on it."""
    from sklearn.model_selection import train_test_split

    labels = data.labels[rows]
    positives = np.count_nonzero(data.labels)
    too_few = InputError(
        f"Too few rows to split: the data has {positives:,} positive and "
        f"{len(data.labels) - positives:,} negative, and every part that the protocol makes needs "
        "both classes. Use more rows of the smaller class, or change protocol.test_size."
    )
    try:
        first, second = train_test_split(
            rows, test_size=test_size, stratify=labels, random_state=seed
        )
    except ValueError:
        raise too_few from None
    if not all(0 < np.count_nonzero(data.labels[part]) < len(part) for part in (first, second)):
        raise too_few
    return first, second
