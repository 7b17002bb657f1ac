import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from parity_bench.encoding.bits import LeftPad
from parity_bench.protocol import trials
from parity_bench.protocol.ranges import shift_ranges
from parity_bench.task.dataset import Dataset, Range
from parity_bench.task.rules import parity


@given(st.integers(150, 900), st.integers(2, 7), st.integers(0, 2**32 - 1), st.floats(0.1, 0.5))
def test_splits_are_disjoint_complete_and_stratified(end, modulus, seed, test_size):
    data = Dataset.from_rule(lambda n: n % modulus == 0, Range(0, end))
    validation, test, *splits = trials.full(data, (), seed, 2, test_size)
    everything = range(end + 1)
    for trial, rows in [(validation, test.train), *((t, everything) for t in (test, *splits))]:
        assert sorted([*trial.train, *trial.scored]) == sorted(rows)
        expected = data.labels[rows].mean() * len(trial.scored)
        assert abs(data.labels[trial.scored].sum() - expected) <= 1


@pytest.mark.parametrize(
    ("span", "width", "expected"),
    [
        ((0, 10**4), 32, [10_001, 20_000, 20_001, 50_000, 50_001, 100_000, 100_001, 10**6]),
        ((0, 10**5), 18, [100_001, 200_000, 200_001, 262_143]),
        ((0, 255), 8, []),
        ((2**64 - 200, 2**64 - 100), 64, [2**64 - 99, 2**64 - 1]),
    ],
)
def test_default_ranges_follow_the_data_as_far_as_the_width(span, width, expected):
    found = shift_ranges(None, Dataset.from_rule(parity, Range(*span)), LeftPad(width))
    assert [end for one in found for end in (one.low, one.high)] == expected


@pytest.mark.parametrize("width", [10, 64])
def test_the_wide_draw_spans_the_width_and_avoids_the_data(width):
    data = Dataset.from_rule(parity, Range(100, 800))
    drawn = trials.selected(data, (), 2**width - 1, 0, 0.2)[-1].scored.integers
    assert not np.isin(drawn, data.integers).any()
    assert 0.99 * 2**width < drawn.max() < 2**width
