import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import zscore
from support import job

from parity_bench.encoding.digits import Digits, OneHot
from parity_bench.encoding.scaling import ZScore
from parity_bench.encoding.table import Table
from parity_bench.errors import InputError
from parity_bench.result.kinds import Kind


@given(st.lists(st.integers(0, 2**64 - 1), min_size=1), st.integers(2, 36))
def test_digits_are_numpys_and_one_hot_marks_them(values, base):
    integers = np.array(values, dtype=np.uint64)
    expected = [[int(d, 36) for d in np.base_repr(n, base).zfill(64)] for n in values]
    assert Digits(base, 64)(integers).tolist() == expected
    np.testing.assert_array_equal(
        OneHot(base, 64)(integers), np.eye(base)[expected].reshape(len(values), -1)
    )


def test_zscore_is_scipys_and_leaves_a_flat_signal_at_zero():
    signals = np.random.default_rng(0).normal(5, 3, size=(4, 2, 9))
    np.testing.assert_allclose(ZScore()(signals), zscore(signals, axis=2))
    assert not ZScore()(np.full((1, 1, 7), 0.1)).any()


def test_binary_digits_and_a_table_of_bits_give_the_published_figures(tmp_path):
    np.save(tmp_path / "bits.npy", Digits(2)(np.arange(15_001, dtype=np.uint64)))
    for encoding in ("digits encoding.base=2", f"table encoding.path={tmp_path}/bits.npy"):
        result = job(f"encoding={encoding} protocol=holdout").bench.run()
        assert result["test"].confusion.matrix == [[837, 164], [151, 849]]


@pytest.mark.parametrize(("encoding", "end"), [("digits encoding.width=4", 9999), ("table", 2999)])
def test_the_ranges_and_the_draw_end_where_the_encoding_does(tmp_path, encoding, end):
    np.save(tmp_path / "t.npy", np.ones((3000, 4)))
    path = f"encoding.path={tmp_path}/t.npy" * (encoding == "table")
    trials = job(f"encoding={encoding} {path} data.max=999 protocol=selected").schedule.trials
    assert (trials[-2].scored.high, trials[-1].scored.integers.max()) == (end, end)
    with pytest.raises(InputError, match="smaller integers"):
        job(f"encoding={encoding} {path}").check()


def test_no_step_sees_an_integer_that_the_run_does_not_use():
    seen = set()

    def decimal(integers):
        seen.update(integers.tolist())
        return integers[:, None] // np.array([100, 10, 1], dtype=np.uint64) % 10

    def size(integers):
        seen.update(integers.tolist())
        return {"size": integers * 1.0}

    built = job("data.min=100 data.max=700 protocol=holdout", encoding=decimal, symbolic=size)
    built.bench.run()
    assert seen == set(range(100, 701))
    unbounded = job("data.max=700", encoding=decimal)
    assert Kind.WIDE not in {trial.kind for trial in unbounded.schedule.trials}
    assert "does not say where it ends" in unbounded.notes[0]


def test_a_table_is_never_unpickled(tmp_path):
    np.save(tmp_path / "t.npy", np.array([[{}]]), allow_pickle=True)
    with pytest.raises(InputError, match="no array of numbers"):
        Table(tmp_path / "t.npy")
