"""One set of rules for labels and groups, whichever way the data comes."""

import numpy as np
import pandas as pd
import pytest
from support import bumps

from parity_bench import evaluate
from parity_bench.errors import InputError
from parity_bench.task.given import from_arrays
from parity_bench.task.label_file import read_labels
from parity_bench.task.signals import read_signals

X, Y = bumps(rows=60, length=24)
WHO = np.arange(60) // 6
WAYS = ["label file", "csv", "csv.gz", "parquet", "xlsx", "npz", "ts", "arrays"]


@pytest.fixture
def read(tmp_path):
    """The data set of these labels and further columns, given in one of the ways."""

    def read(way, labels=Y, asked=None, **columns):
        frame = pd.DataFrame({"label": np.resize(labels, 60), **columns})
        path, samples = tmp_path / f"data.{way}", pd.DataFrame(X).add_prefix("X")
        if way == "arrays":
            return from_arrays(X, frame.label, group=asked)
        if way == "label file":
            frame.assign(integer=range(60)).to_csv(path, index=False)
            return read_labels(path, group=asked)
        if way == "npz":
            np.savez(path, X=X, y=frame.label.tolist(), **columns)
        elif way == "ts":
            rows = (f"{','.join(map(str, x))}:{y}" for x, y in zip(X, frame.label, strict=True))
            path.write_text("\n".join(["@data", *rows]))
        else:
            write = {"parquet": "to_parquet", "xlsx": "to_excel"}.get(way, "to_csv")
            getattr(frame.join(samples), write)(path, index=False)
        return read_signals(path, group=asked)

    return read


@pytest.mark.parametrize("way", WAYS)
def test_a_spelling_means_the_same_in_every_way(read, way):
    assert read(way, ["0", "1", "01", "0.0"]).labels[:4].tolist() == [0, 1, 1, 0]
    assert read(way, ["true", "false", "1", "0"]).labels[:4].tolist() == [1, 0, 1, 0]
    assert read(way, ["-1", "1"]).classes.names == ("-1", "1")
    assert read(way, ["yes", "no"]).classes.names == ("no", "yes")
    with pytest.raises(InputError, match=r"no label \('\?' marks a missing value"):
        read(way, ["0", "1", "?"])


def test_labels_that_python_gave_as_text_stay_text():
    assert from_arrays(X, Y.astype(str)).classes.values == ("0", "1")


@pytest.mark.parametrize("way", WAYS[:6])
def test_a_subject_is_the_group_in_every_way(read, way):
    data = read(way, subject=WHO)
    assert data.groups.tolist() == WHO.tolist()
    assert "2 classes and 10 groups" in data.notes[0]
    assert "Group: subject" in data.notes[1]
    assert read(way, animal=WHO, asked="Animal").groups.tolist() == WHO.tolist()
    declined = read(way, subject=WHO, asked="none")
    assert declined.groups is None
    assert "task.group=none was given" in declined.notes[-1]


USUAL = "group groups record Trial SESSION speaker subj pid user_id file filename ParticipantNo"


@pytest.mark.parametrize("name", USUAL.split())
def test_the_usual_names_are_groups(read, name):
    assert read("csv", **{name: WHO}).groups.tolist() == WHO.tolist()


def test_people_come_first_and_silence_other_columns(read):
    data = read("csv", recording=WHO // 2, site=WHO % 3, speaker=WHO)
    assert data.groups.tolist() == WHO.tolist()


@pytest.mark.parametrize("way", ["label file", "csv"])
def test_a_column_that_is_unique_or_restates_the_label_is_no_group(read, way):
    columns = {"file": np.arange(60), "group": np.array(["control", "ill"])[Y]}
    assert read(way, **columns).groups is None
    assert read(way, **columns, subject=Y, trial=WHO).groups.tolist() == WHO.tolist()


@pytest.mark.parametrize("way", ["csv", "npz"])
@pytest.mark.parametrize("others", [{}, {"trial": np.arange(60) // 3}])
def test_an_unnamed_column_that_repeats_must_be_decided_on(read, way, others):
    with pytest.raises(InputError, match=r"task\.group=animal.*task\.group=none"):
        read(way, animal=WHO, **others)
    assert read(way, animal=WHO, asked="none", **others).groups is None


def test_columns_that_cannot_be_groups_ask_nothing(read):
    weights = np.append([7.5, 7.5, 8.5, 8.5], np.arange(56) / 100)
    assert read("csv", age=30, weight=weights, remark=["odd"] * 2 + [""] * 58).groups is None
    assert read("label file", animal=WHO).groups is None


def test_samples_that_task_columns_leaves_out_ask_nothing(tmp_path):
    frame = pd.DataFrame((3 * X).round().astype(int)).add_prefix("X").assign(label=Y)
    frame.to_csv(tmp_path / "a.csv", index=False)
    assert read_signals(tmp_path / "a.csv", columns="X0:X19").inputs.shape == (60, 1, 20)


def drifting(rows=400):
    """Instants of eight channels, with a random label for each stretch of twenty."""
    generator = np.random.default_rng(0)
    labels = generator.permutation(np.arange(rows // 20) % 2).repeat(20)
    return generator.normal(size=(rows, 8)).cumsum(axis=0), labels


def test_rows_that_follow_each_other_must_be_decided_on():
    X, y = drifting()
    with pytest.raises(InputError, match=r"task=recordings.*task\.group=none"):
        evaluate("protocol=holdout", X=X, y=y)
    declined = evaluate("protocol=holdout", "model=nearest", "task.group=none", X=X, y=y)
    assert "task.group=none was given" in repr(declined)
    assert declined.metrics["test_accuracy"] > 0.9
    grouped = evaluate("protocol=holdout", "model=nearest", X=X, y=y, groups=np.arange(400) // 20)
    assert grouped.metrics["val_accuracy"] < 0.7


def test_a_given_test_file_is_not_asked_about_its_order(tmp_path):
    X, y = drifting()
    np.savez(tmp_path / "a_TRAIN.npz", X=X[:300], y=y[:300])
    np.savez(tmp_path / "a_TEST.npz", X=X[300:], y=y[300:])
    assert read_signals(tmp_path).test_rows == 100


@pytest.mark.parametrize("labels", [Y, np.array(["ill", "well"])[Y]])
def test_a_sample_that_is_the_label_is_refused(labels):
    with pytest.raises(InputError, match="column y equals the labels"):
        from_arrays(pd.DataFrame(X).assign(y=Y * 1.0), labels)
    with pytest.raises(InputError, match="give the label away: animal"):
        from_arrays(pd.DataFrame(X).assign(animal=np.arange(len(X)) // 7), labels)
    with pytest.raises(InputError, match=r"Sample 24 .* equals the labels"):
        from_arrays(np.c_[X, Y], labels)


def test_a_result_carries_and_shows_its_notes_and_warns_of_a_leak(tmp_path):
    frame = pd.DataFrame(X).add_prefix("X").assign(label=WHO % 2, subject=WHO)
    frame.iloc[0, 3] = np.nan
    frame[::2].to_csv(tmp_path / "a_TRAIN.csv", index=False)
    frame[1::2].to_csv(tmp_path / "a_TEST.csv", index=False)
    with pytest.warns(UserWarning, match="30 of the 30 given test rows share a group"):
        result = evaluate("task=signals", f"task.path={tmp_path}", "protocol=holdout")
    assert result.notes[0] == (
        "Read 60 signals of 24 samples in 1 channel, with 2 classes and 10 groups."
    )
    for shown in (repr(result), result._repr_html_()):
        assert all(words in shown for words in ("X0 to X23", "own signal: 1.", "share a group"))


@pytest.mark.parametrize("columns", [None, "X0:X23", "*"])
def test_a_patient_among_the_samples_is_the_group_before_a_short_form(tmp_path, columns):
    table, rows = pd.DataFrame(X).add_prefix("X"), np.arange(len(X))
    table.insert(5, "patient", rows // 10)
    table.assign(sid=rows // 2, label=Y).to_csv(tmp_path / "a.csv", index=False)
    data = read_signals(tmp_path / "a.csv", columns=columns)
    assert (data.signals.length, data.groups.tolist()) == (24, (rows // 10).tolist())


def test_an_array_of_objects_that_may_be_the_group_is_not_passed_over(tmp_path):
    np.savez(tmp_path / "a.npz", X=X, y=Y, animal=(np.arange(len(X)) // 10).astype(object))
    with pytest.raises(InputError, match="animal holds Python objects"):
        read_signals(tmp_path / "a.npz")
    assert "Arrays not used: animal." in read_signals(tmp_path / "a.npz", group="none").notes
