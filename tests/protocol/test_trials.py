from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn import model_selection
from support import bumps, job, write_signals

from parity_bench import Kind, Trial, evaluate
from parity_bench.encoding.bits import LeftPad
from parity_bench.errors import InputError
from parity_bench.protocol import shifts, trials
from parity_bench.protocol.ranges import shift_ranges
from parity_bench.task.dataset import Dataset
from parity_bench.task.given import from_arrays
from parity_bench.task.integers import Range
from parity_bench.task.read.arrays import as_signals
from parity_bench.task.rules import parity


@given(st.integers(150, 900), st.integers(2, 7), st.integers(0, 2**32 - 1), st.floats(0.1, 0.5))
def test_splits_are_disjoint_complete_and_stratified(end, modulus, seed, test_size):
    data = Dataset.from_rule(lambda n: n % modulus == 0, Range(0, end))
    validation, test, *splits = trials.full(data, (), None, seed, 2, test_size)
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
    assert not np.isin(drawn, data.inputs).any()
    assert 0.99 * 2**width < drawn.max() < 2**width


@given(st.integers(0, 2**32 - 1), st.booleans(), st.booleans())
def test_groups_and_copies_never_cross_a_split(seed, grouped, one_label_each):
    generator, (signals, labels) = np.random.default_rng(seed), bumps(120, 8, 3)
    groups = generator.permutation(np.arange(120) % 30)
    labels = groups % 3 if one_label_each else labels
    signals[generator.integers(120, size=15)] = signals[generator.integers(120, size=15)]
    data = from_arrays(signals, labels, groups if grouped else None)
    made = [*trials.full(data, (), None, seed, 3, 0.2), *trials.kfold(data, 4, seed)]
    for trial in made:
        assert not set(map(bytes, signals[trial.train])) & set(map(bytes, signals[trial.rows]))
        assert not grouped or not set(groups[trial.train]) & set(groups[trial.rows])
        assert set(labels[trial.train]) == {0, 1, 2}
        assert 0.1 < len(trial.rows) / 120 < 0.35
    assert sorted(np.concatenate([trial.rows for trial in made[-4:]])) == list(range(120))


@pytest.mark.parametrize(("rows", "folds"), [(40, 5), (6, 3)])
def test_a_given_test_part_is_the_test_set_and_folds_validate(rows, folds):
    data = replace(from_arrays(*bumps(rows + 30)), test_rows=30)
    made = trials.full(data, (), None, 0, 2, 0.2)
    validation = [trial.rows for trial in made if trial.kind is Kind.VALIDATION]
    assert len(validation) == folds
    assert sorted(np.concatenate(validation)) == list(range(rows))
    assert made[folds].rows.tolist() == list(range(rows, rows + 30))
    assert (len(made[-1].train), len(made[-1].rows)) == (rows, 30)


def test_a_given_test_part_that_overlaps_says_so_and_scores_the_rest(tmp_path):
    signals, labels = bumps(80)
    subjects = np.arange(80) // 4
    subjects[-4:], signals[60:62] = 0, signals[10:12]
    for name, part in (("train", slice(60)), ("test", slice(60, 80))):
        write_signals(tmp_path / name, signals[part], labels[part], subject=subjects[part])
    built = job(
        f"task=signals task.path={tmp_path}/train task.test_path={tmp_path}/test protocol=holdout"
    )
    assert built.bench.run()["test"].unseen.rows == 14
    assert "2 of the 20 given test rows are copies" in built.notes[-2]
    assert "4 of the 20 given test rows share a group" in built.notes[-1]


def test_labels_drawn_for_each_group_score_at_chance():
    generator, groups = np.random.default_rng(0), np.repeat(np.arange(80), 10)
    X = generator.normal(size=(800, 32)) + 4 * generator.normal(size=(80, 32))[groups]
    y = generator.permutation(np.arange(80) % 2)[groups]
    settings = "model=nearest", "feature=coefficients", "protocol=kfold", "protocol.n_splits=5"
    assert evaluate(*settings, "task.group=none", X=X, y=y).metrics["splits_mean"] > 0.95
    assert evaluate(*settings, X=X, y=y, groups=groups).metrics["splits_mean"] < 0.65


def test_shifts_keep_each_signals_length():
    signals, _ = as_signals([[1, 2, 3, 4], [5, 6]])
    np.testing.assert_array_equal(
        shifts.delayed(signals, 0.25), [[[1, 1, 2, 3]], [[5, 5, np.nan, np.nan]]]
    )
    long = np.random.default_rng(1).normal(0, 7, size=(1, 1, 9999))
    assert (np.asarray(shifts.noisy(as_signals(long)[0], 0.5)) - long).std() == pytest.approx(
        3.5, rel=0.05
    )


def test_a_splitter_gives_the_scores_of_cross_val_score():
    splitter = model_selection.StratifiedKFold(4, shuffle=True, random_state=42)
    integers, model = np.arange(1000)[:, None], evaluate("data.max=999", "protocol=holdout").model
    expected = model_selection.cross_val_score(model, integers, integers[:, 0] % 2, cv=splitter)
    for built in (
        job("data.max=999", protocol=splitter),
        job("data.max=999 protocol=kfold protocol.n_splits=4"),
    ):
        result = built.bench.run()
        assert result.splits().values == pytest.approx(expected)
        assert result.validation_score == pytest.approx(expected.mean())


def leaky(data):
    rows = np.arange(len(data))
    return [Trial(Kind.TEST, rows, rows[:9])]


@pytest.mark.parametrize(
    ("protocol", "words"),
    [
        (leaky, "rows that it trains on"),
        (model_selection.KFold(3, shuffle=True, random_state=0), "one group on both"),
    ],
)
def test_a_protocol_that_leaks_is_refused(protocol, words):
    X, y = bumps()
    with pytest.raises(InputError, match=words):
        evaluate(X=X, y=y, groups=np.arange(120) // 4, protocol=protocol)


def test_copies_never_cross_a_splitters_folds():
    X, y = bumps(100, height=0)
    splitter = model_selection.StratifiedKFold(3, shuffle=True, random_state=0)
    result = evaluate("model=nearest", X=np.tile(X, (2, 1)), y=np.tile(y, 2), protocol=splitter)
    assert result.metrics["splits_mean"] < 0.65


def test_a_learning_curve_names_the_rows_that_whole_groups_give():
    data = from_arrays(*bumps(200), np.arange(200) // 20)
    for trial in trials.learning_curve(data, 0, 0.2, [30, 50, 70]):
        assert trial.key == (len(trial.train),)
