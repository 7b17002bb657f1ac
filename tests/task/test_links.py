import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.lib.stride_tricks import sliding_window_view

from parity_bench import evaluate
from parity_bench.compute.arrays import numbered
from parity_bench.errors import InputError
from parity_bench.protocol.trials import full, kfold
from parity_bench.task.given import from_arrays
from parity_bench.task.signals import read_signals


def noise(*shape, seed=0):
    return np.random.default_rng(seed).normal(size=shape)


def sets_of(X):
    units = from_arrays(X, np.arange(len(X)) % 2, group="none").units
    return list(range(len(X))) if units is None else units.tolist()


COPIES = {
    "exact": lambda X: X,
    "single precision": np.float32,
    "half precision": np.float16,
    "three decimals": lambda X: X.round(3),
    "one decimal": lambda X: (4 * X).round(1),
    "four digits": np.vectorize(lambda value: float(f"{value:.4g}")),
    "16-bit sound": lambda X: (X * 4000).round() / 32768,
    "gain": lambda X: 1.05 * X,
    "inverted": np.negative,
    "offset": lambda X: X + 1000,
    "rounded, then a gain": lambda X: X.round(3) * 0.37,
    "all together": lambda X: (250 * X - 7).round(2).astype(np.float32),
}


@pytest.mark.parametrize("shape", [(200, 16), (60, 3, 100)])
@pytest.mark.parametrize("way", COPIES)
def test_a_copy_is_linked_to_its_original_alone(way, shape):
    X = noise(*shape)
    assert sets_of(np.vstack([X, COPIES[way](X)])) == [*range(len(X))] * 2


def test_links_are_found_across_blocks():
    X = noise(3000, 100)
    X[-1] = X[0].round(3)
    X[-2, :30] = X[1, -30:]
    assert sets_of(X) == [*range(2998), 1, 0]


def test_many_copies_of_one_signal_are_one_set():
    gains = np.arange(1, 13)[:, None, None]
    X = np.vstack([*(gains * noise(20, 32)), *(gains * noise(20, 32)).round(3)])
    assert sets_of(X) == [*range(20)] * 24


WAVE = np.sin(np.arange(300) / 20)
DISTINCT = {
    "spectra": lambda: WAVE + 1e-4 * noise(300, 300),
    "rounded spectra": lambda: (WAVE + 3e-3 * noise(300, 300)).round(3),
    "a flat start": lambda: np.c_[np.zeros((300, 50)), noise(300, 30)],
    "a straight start": lambda: np.c_[np.tile(np.arange(50), (300, 1)), noise(300, 30)],
    "clipped": lambda: (4 * WAVE + 0.1 * noise(300, 300)).clip(-1, 1),
    "flat at other levels": lambda: noise(300, 1) * np.ones(40),
    "three samples": lambda: noise(3000, 3),
    "bits": lambda: noise(3000, 128) > 0,
    "small counts": lambda: noise(3000, 128).round(),
    "slopes of counts": lambda: (noise(3000, 128).round() + 5).cumsum(axis=1),
}


@pytest.mark.parametrize("kind", DISTINCT)
def test_signals_that_only_look_alike_stay_distinct(kind):
    X = DISTINCT[kind]()
    assert sets_of(X) == list(range(len(X)))


@given(st.integers(20, 80), st.floats(0, 1), st.integers(1, 3), st.integers(0, 99), st.booleans())
def test_overlapping_windows_give_back_their_recordings(window, share, channels, seed, rounded):
    hop = 1 + round(share * (window - 17))
    walks = noise(6, channels, window + 4 * hop, seed=seed).cumsum(axis=2)
    windows = sliding_window_view(walks.round(3) if rounded else walks, window, axis=2)[:, :, ::hop]
    order = np.random.default_rng(seed).permutation(30)
    X = windows.transpose(0, 2, 1, 3).reshape(30, channels, window)[order]
    assert sets_of(X) == numbered(order // 5).tolist()


def test_windows_that_were_each_standardised_give_back_their_recordings():
    X = sliding_window_view(noise(20, 200), 64, axis=1)[:, ::32].reshape(-1, 64)
    X = (X - X.mean(axis=1, keepdims=True)) / X.std(axis=1, keepdims=True)
    assert sets_of(X.round(6)) == (np.arange(100) // 5).tolist()


def test_a_stretch_is_found_after_a_flat_start_at_any_place_and_length():
    a, b, shared = noise(3, 200)
    rows = [np.r_[np.zeros(60), shared[:40]], shared[10:90], np.r_[a, b[:100], a[::-1]]]
    rows += [np.r_[shared[::-1], b[:100], shared[::-2]], b[100:]]
    assert sets_of(rows) == [0, 0, 1, 1, 2]


def windows_of_walks(recordings=40, each=9):
    walks = noise(recordings, 30 + 2 * each).cumsum(axis=1).round(3)
    labels = np.random.default_rng(1).permutation(np.arange(recordings) % 2).repeat(each)
    return sliding_window_view(walks, 32, axis=1)[:, ::2].reshape(-1, 32), labels


@pytest.mark.parametrize("answer", [(), ("task.group=none",)])
def test_random_labels_on_overlapping_windows_score_at_chance(answer):
    X, y = windows_of_walks()
    result = evaluate("model=nearest", "protocol=repeated", *answer, X=X, y=y)
    assert 0.3 < result.metrics["splits_mean"] < 0.65
    assert "360 rows are copies of other rows or share samples" in repr(result)


def test_linked_rows_cross_no_split_though_their_groups_differ():
    rows = np.arange(400)
    X = sliding_window_view(noise(6500), 64)[::16][:400]
    data = from_arrays(X, rows // 20 % 2, rows // 20)
    for trial in [*full(data, (), None, 0, 5, 0.2), *kfold(data, 4, 0)]:
        assert np.abs(trial.train[:, None] - trial.rows).min() > 3  # so they share no sample
        assert len(trial.train) > 180


def test_windows_of_one_recording_cannot_be_split_without_groups():
    X = sliding_window_view(noise(900), 32)[::8][:100]
    with pytest.raises(InputError, match=r"share samples count as one.*task\.group"):
        evaluate("protocol=holdout", X=X, y=np.arange(100) // 10 % 2)


def test_a_given_test_file_stays_and_its_links_are_counted(tmp_path):
    X, y = noise(80, 32), np.arange(80) % 2
    X[60:63], X[63, :20] = X[:3].round(3), X[9, 12:]
    np.savez(tmp_path / "a_TRAIN.npz", X=X[:60], y=y[:60])
    np.savez(tmp_path / "a_TEST.npz", X=X[60:], y=y[60:])
    (note,) = read_signals(tmp_path).overlaps()
    assert note.startswith("4 of the 20 given test rows are copies of, or share samples with")
    with pytest.warns(UserWarning, match="4 of the 20"):
        result = evaluate("task=signals", f"task.path={tmp_path}", "protocol=holdout")
    assert (result["test"].confusion.rows, result["test"].unseen.rows) == (20, 16)
