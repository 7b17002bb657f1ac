"""Refuse signals that would be scored on what a model has, in effect, already seen."""

from decimal import Decimal

import numpy as np

from parity_bench.compute.arrays import Floats, Labels, Places
from parity_bench.errors import listed
from parity_bench.task.dataset import Dataset
from parity_bench.task.inputs import Signals
from parity_bench.task.names import PEOPLE, group_word
from parity_bench.task.source import Source
from parity_bench.task.spelling import Values

# The median distance between neighbours, over that between any rows of a class. It is about 0.2 for
# the instants of an EEG and for heartbeats in order, and over 0.45 for nearly all the UCR archive.
_ALIKE = 0.36
_FEWEST_PAIRS = 20
_MOST_PAIRS = 2_000
_COMPARED_VALUES = 1_024
_FEWEST_ROWS = 10  # with fewer, a column may follow the labels by chance


def could_be_group(source: Source, name: str, labels: Labels) -> bool:
    """False for a column that is unique to each row, or has one value in each class.

    A training and a test file may each count their rows from one, but a person in both is one.
    """
    codes = Values.of(source.facts[name], source.any_case).codes
    classes = int(labels.max()) + 1
    files = [codes] if group_word(name) in PEOPLE else np.split(codes, [source.training_rows])
    unique = all(len(np.unique(own)) == len(own) for own in files)
    constant = all(len(np.unique(own)) <= 1 for own in files)  # it only names the file
    return not unique and not constant and len(np.unique(codes * classes + labels)) > classes


def refuse_unnamed_groups(
    source: Source, left_out: list[str], chosen: list[str], labels: Labels
) -> None:
    suspects = [
        name
        for name in left_out
        if could_be_group(source, name, labels)
        and _repeats(Values.of(source.facts[name], source.any_case))
    ]
    if suspects and chosen:
        raise source.error(
            f"rows share their values of {chosen[0]}, and also of {listed(suspects)}. Name the "
            f"widest unit that must stay on one side of each split, as in task.group={chosen[0]} "
            f"or task.group={suspects[0]}. If all rows are independent, say task.group=none."
        )
    if suspects:
        raise source.error(
            f"rows share their values of {listed(suspects)}, and may come from one subject or "
            f"recording. If they do, keep them on one side of each split with "
            f"task.group={suspects[0]}. If all rows are independent, say task.group=none."
        )


def _repeats(values: Values) -> bool:
    """Whether two values each fill several rows. Measurements also tie, but seldom."""
    counts = values.counts[[meant is not None for meant in values.meanings]]
    repeated = counts[counts > 1]
    measured = any(isinstance(meant, Decimal) for meant in values.meanings)
    return len(repeated) > 1 and (not measured or 2 * repeated.sum() > counts.sum())


def refuse_alike_neighbours(source: Source, data: Dataset) -> None:
    """Rows that follow each other in a recording, or are sorted by subject, resemble each other."""
    if data.groups is not None or data.test_rows:
        return
    generator = np.random.default_rng(0)
    in_order = data.labels.argsort(kind="stable")
    shuffled = np.lexsort([generator.random(len(data)), data.labels])
    near, far = (_typical_distance(data, order) for order in (in_order, shuffled))
    if np.any(near < _ALIKE * far):
        named = "task.group" if source.files else "groups="
        raise source.error(
            f"each row is far more like its neighbours than like the rest of its class, so a split "
            f"by rows would leak. If rows are instants, cut them into windows with "
            f"task=recordings. If they are sorted by subject or recording, name that with {named}. "
            "If all rows are independent, say task.group=none."
        )


def _typical_distance(data: Dataset, order: Places) -> Floats:
    """In each channel, between rows of a class that follow each other here. NaN if too few do."""
    first = order[:-1]
    second = order[1:]
    paired = data.labels[first] == data.labels[second]
    if data.units is not None:  # linked rows stay together already
        paired &= data.units[first] != data.units[second]
    pairs = np.flatnonzero(paired)
    if len(pairs) < _FEWEST_PAIRS:
        return np.array(np.nan)
    pairs = np.random.default_rng(0).permutation(pairs)[:_MOST_PAIRS]
    signals = data.signals
    count = min(signals.longest, max(16, _COMPARED_VALUES // signals.channels))
    with np.errstate(over="ignore"):
        gaps = signals[first[pairs]].resampled(count) - signals[second[pairs]].resampled(count)
        return np.asarray(np.median(np.linalg.norm(gaps, axis=2), axis=0))


def refuse_label_among_samples(source: Source, data: Dataset) -> None:
    """A sample that is one whole number in each class, and another in each other class."""
    signals = data.signals
    labels = data.labels
    if len(data) < max(_FEWEST_ROWS, 2 * len(data.classes)):
        return
    examples = np.unique(labels, return_index=True)[1]
    shortest = int(signals.lengths.min())
    expected = signals.samples[:, signals.starts[examples, None] + np.arange(shortest)]
    whole = (expected == expected.round()).all(axis=1)
    distinct = np.diff(np.sort(expected, axis=1), axis=1).all(axis=1)
    channels, times = np.nonzero(whole & distinct)
    for rows in (slice(100), slice(None)):  # a few rows rule out nearly all
        found = signals.samples[channels, signals.starts[rows, None] + times]
        equal = (found == expected[channels, labels[rows, None], times]).all(axis=0)
        channels = channels[equal]
        times = times[equal]
    if len(times):
        raise source.error(
            f"{_sample_name(signals, channels[0], times[0])} equals the labels, or numbers them, "
            "and would give them away. Remove it from the samples."
        )


def _sample_name(signals: Signals, channel: int, time: int) -> str:
    if signals.columns:
        width = len(signals.columns) // signals.channels
        return f"the column {signals.columns[channel * width + time]}"
    where = f" of channel {channel}" if signals.channels > 1 else ""
    return f"sample {time}{where} (counted from 0)"
