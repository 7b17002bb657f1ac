import numpy as np
import pandas as pd
import pytest

from parity_bench.errors import InputError
from parity_bench.task.given import from_arrays
from parity_bench.task.read.files import read_new_inputs
from parity_bench.task.read.integers import read_integers
from parity_bench.task.signals import cbf

NAN = np.nan


def read_new_signals(path, fitted, task):
    return np.asarray(read_new_inputs(path, from_arrays(fitted, np.arange(9) % 2), task).inputs)


def test_missing_values_are_filled_from_their_own_signal_and_counted():
    X = np.array([[NAN, 2, NAN, 6, NAN], [1, 1, 1, 1, 1]])
    data = from_arrays(X, ["a", "b"])
    np.testing.assert_array_equal(data.inputs[0, 0], [2, 2, 4, 6, NAN])
    assert data.notes[-1].endswith("its own signal: 2.")
    assert np.isnan(X).sum() == 3


@pytest.mark.parametrize("form", [np.array, list, pd.Series, pd.DataFrame, lambda n: np.c_[n]])
def test_one_column_holds_integers(form):
    data = from_arrays(form([2**60 + 1, 5, 7, 5]), pd.Series(["x", "y", "x", "y"]))
    assert data.inputs.tolist() == [5, 7, 2**60 + 1]
    assert data.classes.array[data.labels].tolist() == ["y", "x", "x"]


@pytest.mark.parametrize(
    ("X", "y", "groups", "words"),
    [
        ([[1, 2], [3, np.inf]], [0, 1], None, "Row 1 of X has an infinite sample"),
        ([[1, 2], [3, "x"]], [0, 1], None, "real numbers"),
        ([[1, 2], [3, 4]], [0], None, "one label per row"),
        ([[1, 2], [3, 4]], [0.5, 1], None, "whole numbers or text"),
        ([[1, 2], [3, 4]], ["a", None], None, "none missing"),
        ([[1, 2], [3, 4]], [0, 1], [1, NAN], "Row 1 .* has no group"),
        ([[1], [1]], [0, 1], None, "has 1, but row 0 .* another label"),
        ([[1], [-1]], [0, 1], None, "none negative"),
    ],
)
def test_bad_arrays(X, y, groups, words):
    with pytest.raises(InputError, match=words):
        from_arrays(X, y, groups)


def test_cylinders_are_flat_bells_rise_and_funnels_fall():
    data = from_arrays(*cbf(900))
    means = {
        n: data.inputs[data.labels == at, 0].mean(axis=0) for at, n in enumerate(data.classes.names)
    }
    slopes = {name: mean[55] - mean[33] for name, mean in means.items()}
    assert slopes["funnel"] < -1 < slopes["cylinder"] < 1 < slopes["bell"]


@pytest.mark.parametrize(
    "text", ["9\n4\n9\n", "Integer\n9\n\n4\n9", "id;integer;label\na;9;\nb;4;0\nc;9;1"]
)
def test_new_integers_keep_their_order(tmp_path, text):
    (tmp_path / "new.csv").write_text(text)
    assert read_integers(tmp_path / "new.csv", labelled=False).inputs.tolist() == [9, 4, 9]


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("bare.csv", "1.5,2,3\n4,5.5,6"),
        ("labelled.tsv", "7\t1.5\t2\t3\n8\t4\t5.5\t6"),
        ("header.csv", "id,X1,X2,X3\n7,1.5,2,3\n8,4,5.5,6"),
        ("both.csv", "X1,X2,X3,label\n1.5,2,3,\n4,5.5,6,a"),
        ("bare.ts", "@classLabel false\n@data\n1.5,2,3\n4,5.5,6"),
        ("labelled.ts", "@data\n1.5,2,3:a\n4,5.5,6:b"),
    ],
)
def test_new_signals_need_no_label(tmp_path, name, text):
    (tmp_path / name).write_text(text)
    found = read_new_signals(tmp_path / name, np.zeros((9, 1, 3)), {})
    assert found[:, 0].tolist() == [[1.5, 2, 3], [4, 5.5, 6]]


def test_new_signals_whose_width_says_nothing_are_refused(tmp_path):
    (tmp_path / "new.csv").write_text("1.5,2,3\n4,5.5,6")
    with pytest.raises(InputError, match="Add a header"):
        read_new_signals(tmp_path / "new.csv", np.zeros((9, 1, 8)), {})


def test_a_label_that_is_named_like_the_samples_stays_out_of_new_signals(tmp_path):
    (tmp_path / "new.csv").write_text("V1,V2,V3,V4\n0,1.5,2,3\n1,4,5.5,6")
    assert (
        read_new_signals(tmp_path / "new.csv", np.zeros((9, 1, 3)), {"label": "V1"})[0, 0, 0] == 1.5
    )
    with pytest.raises(InputError, match="all had 3"):
        read_new_signals(tmp_path / "new.csv", np.zeros((9, 1, 3)), {})


def test_a_frames_id_column_never_becomes_a_sample():
    frame = pd.DataFrame(np.arange(18.0).reshape(6, 3), columns=["ID", "X1", "X2"])
    with pytest.raises(InputError, match="give the label away: ID"):
        from_arrays(frame, [0, 1] * 3)
    assert from_arrays(frame.drop(columns="ID"), [0, 1] * 3).inputs.shape == (6, 1, 2)
