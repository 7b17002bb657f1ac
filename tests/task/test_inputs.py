"""Signals of any lengths, and the shape that a fitted model holds new ones to."""

import tracemalloc

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_array_equal
from support import bumps

from parity_bench import evaluate, pipeline
from parity_bench.compute.arrays import row_keys
from parity_bench.errors import InputError
from parity_bench.task.given import from_arrays
from parity_bench.task.read.arrays import as_signals

X, Y = bumps(rows=60, length=32, height=3)
FRAME = pd.DataFrame(X).add_prefix("X")
QUICK = ("model=ridge", "feature=coefficients", "protocol=holdout")


@given(st.lists(st.integers(1, 9), min_size=2, max_size=8, unique=True), st.integers(2, 3))
def test_signals_act_as_their_padded_array(lengths, channels):
    rows = [np.random.default_rng(n).normal(size=(channels, n)) for n in lengths]
    padded = np.full((len(rows), channels, max(lengths)), np.nan)
    for place, row in zip(padded, rows, strict=True):
        place[:, : row.shape[1]] = row
    for signals, _ in (as_signals(rows), as_signals(padded, time_axis=2)):
        assert signals.samples.size == channels * sum(lengths)
        assert_array_equal(np.asarray(signals), padded)
        assert_array_equal(signals[1], rows[1])
        assert_array_equal(signals[::-1].keys(), row_keys(padded)[::-1])


def peak_bytes(call):
    evaluate("experiment=signals", "protocol=holdout", X=X, y=Y)  # imports take memory too
    tracemalloc.start()
    try:
        call()
        return tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


def test_one_long_signal_pads_no_other(tmp_path):
    rows = [*np.random.default_rng(0).normal(size=(4000, 16)), np.sin(np.arange(10_000))]
    lines = (f"{n % 2},{','.join(f'{v:.4f}' for v in row)}" for n, row in enumerate(rows))
    (tmp_path / "a.csv").write_text("\n".join(lines))
    run = "task=signals", f"task.path={tmp_path}/a.csv", "model=ridge", "protocol=selected"
    assert peak_bytes(lambda: evaluate(*run)) < 4000 * 10_000 * 8 / 4  # a quarter of padding


def test_a_large_test_file_is_scored_in_blocks(tmp_path, monkeypatch):
    monkeypatch.setattr("parity_bench.protocol.bench._SCORED_VALUES", 2**18)
    test, labels = bumps(rows=12_000, length=32, height=3, seed=1)
    np.savez(tmp_path / "a_TRAIN.npz", X=X, y=Y)
    np.savez(tmp_path / "a_TEST.npz", X=test, y=labels)
    results = []
    run = "experiment=signals", f"task.path={tmp_path}", "protocol=holdout"
    peak = peak_bytes(lambda: results.append(evaluate(*run)))
    model = results[0].model
    assert peak < 8 * len(test) * model[0].extractor_.layout.width
    assert_array_equal(results[0]["test"].predictions.predicted[-999:], model.predict(test[-999:]))


def test_a_last_axis_of_one_is_no_time_axis():
    assert from_arrays(X[:, :, None], Y).inputs.shape == (60, 1, 32)
    assert from_arrays([x[:n, None] for n, x in enumerate(X[:9], 5)], Y[:9]).inputs.shape[1] == 1


def test_more_channels_than_samples_need_the_time_axis(tmp_path):
    first = np.stack([X, X[:, ::-1]], axis=1)
    last = first.transpose(0, 2, 1)
    np.savez(tmp_path / "a.npz", X=last, y=Y)
    file = "task=signals", f"task.path={tmp_path}/a.npz"
    for overrides, arrays in (
        (file, {}),
        ((), {"X": last, "y": Y}),
        ((), {"X": list(last), "y": Y}),
    ):
        with pytest.raises(InputError, match=r"\(60, 32, 2\).*task\.time_axis=1"):
            evaluate(*QUICK, *overrides, **arrays)
        result = evaluate(*QUICK, *overrides, "task.time_axis=1", **arrays)
        assert result.metrics == evaluate(*QUICK, X=first, y=Y).metrics
        assert result.model.score(last, Y) == 1
    assert from_arrays(last, Y, time_axis=2).inputs.shape == (60, 32, 2)
    assert pipeline("model=ridge", "task.time_axis=1").fit(last, Y)[0].shape_.channels == 2


def test_masked_values_are_missing():
    hidden = np.where((Y[:, None] == 1) & (np.arange(32) == 5), -9999, X)
    masked = np.ma.masked_equal(hidden, -9999)
    expected = np.asarray(from_arrays(masked.filled(np.nan), Y).inputs)
    assert_array_equal(np.asarray(from_arrays(masked, Y).inputs), expected)
    assert_array_equal(np.asarray(from_arrays(list(masked), Y).inputs), expected)
    with pytest.raises(InputError, match="none missing"):
        from_arrays(X, np.ma.masked_equal(Y, 1))


def test_a_frame_with_a_row_for_each_instant():
    names = [f"case {n}" for n in range(60)]
    index = pd.MultiIndex.from_product([names, range(32)], names=["instance", "time"])
    long = pd.DataFrame({"a": X.ravel(), "b": X[::-1].ravel()}, index)
    each = pd.Series(Y.repeat(32), index)
    for frame, y in ((long, each), (long, each.groupby("instance").first()), (long, Y)):
        data = from_arrays(frame, y)
        assert_array_equal(np.asarray(data.inputs), np.stack([X, X[::-1]], axis=1))
        assert_array_equal(data.labels, Y)
    model = evaluate(*QUICK, X=long, y=Y).model
    assert model.score(long[["b", "a"]], Y) == 1
    with pytest.raises(InputError, match="y changes within the instance case 0"):
        from_arrays(long, np.arange(len(long)) % 2)


def test_a_frames_index_may_name_the_group():
    index = pd.MultiIndex.from_arrays([np.arange(60) // 6, range(60)], names=["subject", "beat"])
    assert from_arrays(FRAME.set_axis(index), Y).groups.max() == 9


@pytest.fixture(params=["evaluate", "pipeline", "file"])
def model(request, tmp_path):
    if request.param == "pipeline":
        return pipeline(*QUICK).fit(FRAME, Y)
    if request.param == "evaluate":
        return evaluate(*QUICK, X=FRAME, y=Y).model
    FRAME.assign(label=Y).to_csv(tmp_path / "a.csv")
    return evaluate(*QUICK, "task=signals", f"task.path={tmp_path}/a.csv").model


def test_a_model_matches_columns_by_name_and_refuses_other_inputs(model):
    assert model.score(FRAME.sort_index(axis=1), Y) == model.score(X, Y) == 1
    for new, cause in (
        (FRAME.add_prefix("other"), "columns differ"),
        (FRAME.iloc[:, :8], "missing: x10"),
        (X[:, :8], "all had 32"),
        (np.c_[X, X], "all had 32"),
        ([X[0], X[1, :8]], "1 of the 2 signals"),
        (np.stack([X, X], axis=1), "2 channels"),
    ):
        with pytest.raises(InputError, match=cause):
            model.predict(new)


def test_a_model_of_unequal_lengths_takes_any_length():
    rows = [x[: 24 + n % 8] for n, x in enumerate(X)]
    model = evaluate("model=ridge", "feature=quantiles", "protocol=holdout", X=rows, y=Y).model
    assert model.score(X, Y) > 0.9
