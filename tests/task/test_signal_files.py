import gzip
import io
import re
import tempfile
import zipfile
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from numpy.testing import assert_array_equal
from support import bumps

from parity_bench import evaluate
from parity_bench.compute import limits
from parity_bench.errors import InputError
from parity_bench.task.read import table
from parity_bench.task.signals import read_signals

X = np.random.default_rng(0).normal(size=(12, 4)).round(4)
Y = [1, 2] * 6
PAIRS = [n // 2 for n in range(12)]
HEADER = "label,X1,X2,X3,X4\n"
ROWS = [",".join(map(str, [label, *row])) for label, row in zip(Y, X.tolist(), strict=True)]
BODY = "\n".join(ROWS) + "\n"
TS = "@data\n" + "".join(f"{row[2:]}:{row[0]}\n" for row in ROWS)
quick = settings(max_examples=40, derandomize=True, deadline=None, database=None)


def each(template, values=range(12)):
    """The rows, each put into the template with its own value."""
    return "".join(
        template.format(row=row, samples=row[2:], label=row[0], value=value) + "\n"
        for row, value in zip(ROWS, values, strict=True)
    )


def npz(**members):
    stream = io.BytesIO()
    np.savez_compressed(stream, **members)
    return stream.getvalue()


def save(file, content):
    file.write_bytes(content if isinstance(content, bytes) else content.encode())
    return str(file)


@pytest.fixture
def read(tmp_path):
    def read(content, test=None, suffix=".csv", **keys):
        test_path = None if test is None else save(tmp_path / f"b{suffix}", test)
        return read_signals(save(tmp_path / f"a{suffix}", content), test_path, **keys)

    return read


def labels_of(data):
    return data.classes.array[data.labels].tolist()


def assert_clean(found):
    assert_array_equal(np.asarray(found.inputs), X[:, None], strict=True)
    assert labels_of(found) == Y


SAVED_AS = {
    "clean": lambda text: text,
    "semicolons and decimal commas": lambda text: text.replace(",", ";").replace(".", ","),
    "tabs": lambda text: text.replace(",", "\t"),
    "aligned": lambda text: "  " + text.replace(",", "   ").replace("\n", " \n  "),
    "spaces and decimal commas": lambda text: text.replace(",", " ").replace(".", ","),
    "spaces after commas": lambda text: text.replace(",", ", "),
    "Windows": lambda text: "\ufeff" + text.replace("\n", "\r\n"),
    "quotes": lambda text: re.sub(r"[^,\n]+", r'"\g<0>"', text).replace(".", ","),
    "letter case": str.swapcase,
    "empty rows": lambda text: "\n" + text.replace("\n", "\n\n,,,,\n"),
    "trailing separators": lambda text: text.replace("\n", ",,\n"),
    "title": lambda text: "Beats of 2024,,,,\nRate,250\n\n" + text,
    "comments": lambda text: "# 1,7,3,9,5\n" + text + "# the end\n",
    "minus signs": lambda text: text.replace("-", "−"),
    "not UTF-8": lambda text: ("In µV\n" + text).encode("cp1252"),
}


@pytest.mark.parametrize("header", [HEADER, ""])
@pytest.mark.parametrize("way", SAVED_AS)
def test_a_table_reads_the_same_however_it_is_saved(read, way, header):
    found = read(SAVED_AS[way](header + BODY))
    assert_clean(found)
    assert (found.groups, found.test_rows) == (None, 0)


@pytest.mark.parametrize(
    ("text", "keys"),
    [
        ("# " + HEADER + BODY, {}),
        ("Beats by class\nRate 250\n" + (HEADER + BODY).replace(",", " "), {}),
        ("," + HEADER + each("{value},{row}"), {}),
        (HEADER + each('"{value}",{row}'), {}),
        ("Unnamed: 0,id1," + HEADER + each("{value},{value},{row}"), {}),
        ("X," + HEADER + each("{value},{row}"), {"columns": "X*"}),
        (",0,1,2,3,Y\n" + each("{value},{samples},{label}"), {}),
        (",0,1,2,3,4\n" + each("{value},{row}"), {"label": 0}),
        ("kind,a,b,c,d\n" + BODY, {"label": "KIND", "columns": ["a", "B", "c", "d"]}),
        ("class,400.5,401,401.5,402\n" + BODY, {"columns": "400.5:402"}),
        (each("{samples},{label}"), {"label": 4}),
        (each("{samples},{label}"), {"label": -1}),
        (each("{samples},{label}"), {}),
        (each("{value},{row}"), {"label": 1, "columns": "2:"}),
        (each("{value},{row}"), {"label": 1, "columns": "2:5"}),
        (each("{label}.0000000e+00,{samples}"), {}),
    ],
)
def test_only_the_samples_become_samples(read, text, keys):
    assert_clean(read(text, **keys))


@pytest.mark.parametrize("columns", [None, "X*"])
def test_columns_sorted_as_text_are_put_in_order(read, columns):
    frame = pd.DataFrame(np.tile(X, 3), columns=[f"X{n}" for n in range(1, 13)]).assign(y=Y)
    found = read(frame.sort_index(axis=1).to_csv(), columns=columns)
    assert_array_equal(np.asarray(found.inputs)[:, 0], np.tile(X, 3))


def test_runs_become_channels_when_asked(read):
    text = "label,ax1,ay1,ax2,ay2\n" + BODY
    with pytest.raises(InputError, match=r"ax1 to ax2, ay1 to ay2.*task\.columns"):
        read(text)
    found = read(text, columns=["ax*", "ay*"])
    assert_array_equal(np.asarray(found.inputs), np.stack([X[:, ::2], X[:, 1::2]], axis=1))


def test_the_notes_say_what_was_used(read):
    text = "A title\n" + HEADER.strip() + ",recording,Subject\n" + each("{row},r,{value}", PAIRS)
    assert read(text).notes == (
        "Read 12 signals of 4 samples in 1 channel, with 2 classes and 6 groups.",
        "Label: label. Group: Subject. Left out: recording.",
        "Samples: X1 to X4.",
        "Lines skipped as a title: 1.",
    )


def test_groups_are_chosen_and_comparable_across_files(read):
    header = "recording,Patient," + HEADER
    train, test = header + each("a,7,{row}"), header + each("b,{value},{row}", ["7.0", "x"] * 6)
    assert read(train, test).groups.tolist() == [0] * 12 + [0, 1] * 6
    assert read(train, test, group="Recording").groups.tolist() == [0] * 12 + [1] * 12
    assert read(train, test, group=["recording", "patient"]).groups[11:15].tolist() == [0, 1, 2, 1]
    assert read(train, test, group="none").groups is None


def test_long_ids_stay_distinct(read):
    ids = [2**60 + n for n in PAIRS]
    for name in ("subject", "Subject ID", "patient_no", "participant", "RecordingID"):
        assert read(f"{name}," + HEADER + each("{value},{row}", ids)).groups.tolist() == PAIRS


def test_each_class_keeps_its_commonest_spelling(read):
    found = read(
        each("{value},{samples}", ["target", "REST ", "Target", "rest", "Target", "rest"] * 2)
    )
    assert labels_of(found) == ["Target", "rest"] * 6


@pytest.mark.parametrize("header", [HEADER, ""])
def test_missing_values_are_filled_or_end_the_signal(read, header):
    found = read(header + "1,5,6\n2,?,1,NA,2\n1,3,,4,NaN\n" + BODY)
    nan = np.nan
    assert_array_equal(
        np.asarray(found.inputs)[:3, 0], [[5, 6, nan, nan], [1, 1, 1.5, 2], [3, 3.5, 4, nan]]
    )


def test_a_long_signal_far_down_is_read_whole(read):
    found = read(BODY * 10 + "1,9,8,7,6,5,4\n")
    assert np.asarray(found.inputs)[-1, 0].tolist() == [9, 8, 7, 6, 5, 4]


def test_a_table_in_many_pieces_keeps_its_order_and_its_lines(read, monkeypatch):
    monkeypatch.setattr(table, "_PIECE_CELLS", 10)
    assert_clean(read(HEADER + BODY))
    with pytest.raises(InputError, match="line 14 has 'first'"):
        read(HEADER + BODY + "1,2,first,4,5\n" + BODY + "1,2,second,4,5\n")


def test_ts_trusts_the_data_over_the_tags(read):
    text = "# About\n@SeriesLength 9\n@DATA\n" + "1,?,3:4,5,6:Up\n7:8:down\n" * 2
    found = read(text, "@data\n1,2,3,4:5,6,7,8:Up\n", suffix=".ts")
    assert np.asarray(found.inputs).shape == (5, 2, 4)
    assert_array_equal(np.asarray(found.inputs)[0], [[1, 2, 3, np.nan], [4, 5, 6, np.nan]])
    assert (labels_of(found), found.test_rows) == (["Up", "down", "Up", "down", "Up"], 1)
    with pytest.raises(InputError, match="'up', which no training row has"):  # a and A may differ
        read(text, "@data\n1,2,3,4:5,6,7,8:up\n", suffix=".ts")


def test_npz_with_channels_and_groups(read):
    signals = np.asfortranarray(X.reshape(12, 2, 2), dtype=np.float32)
    content = npz(X=signals, y=np.array([b"a", b"b"] * 6), groups=np.arange(12.0) // 2, rate=250)
    found = read(content, suffix=".npz")
    assert_array_equal(np.asarray(found.inputs), signals.astype(np.float64), strict=True)
    assert (labels_of(found), found.groups.tolist()) == (["a", "b"] * 6, PAIRS)
    assert found.notes[1] == "Label: y. Group: groups."
    assert read(content, suffix=".npz", group="none").groups is None


def test_a_folder_gives_one_format_of_one_set(tmp_path):
    with pytest.raises(InputError, match="NAME_TRAIN and NAME_TEST"):
        read_signals(str(tmp_path))
    for name in ("README.md", "A_TRAIN.arff", "A_TEST.arff", "A_TRAIN.ts", "._A_TRAIN.tsv"):
        save(tmp_path / name, "unread")
    save(tmp_path / "A_TRAIN.tsv", "\n".join(ROWS[:8]))
    save(tmp_path / "A_test.tsv", "\n".join(ROWS[8:]))
    found = read_signals(str(tmp_path))
    assert_clean(found)
    assert (found.test_rows, found.notes[2]) == (4, "Files: A_TRAIN.tsv and A_test.tsv.")
    with pytest.raises(InputError, match=r"Drop task\.test_path"):
        read_signals(str(tmp_path), "other.csv")
    save(tmp_path / "B_TRAIN", BODY)
    save(tmp_path / "B_TEST", BODY)
    with pytest.raises(InputError, match="one set"):
        read_signals(str(tmp_path))


@pytest.mark.parametrize(
    ("text", "keys", "message"),
    [
        (HEADER + "\n1,2,oops,4,5\n" + BODY, {}, "line 3 has 'oops' for a sample"),
        ("1,2,oops,4,5\n" + BODY, {}, "line 1 has 'oops'"),
        (BODY + "1,2,1_0,4,5\n", {}, "line 13 has '1_0'"),
        (BODY + "1,2,1e999,4,5\n", {}, "line 13 has an infinite"),
        (BODY + "1,NaN,?,,\n", {}, "line 13 has no samples"),
        (BODY + ",1,2,3,4\n", {}, "line 13 has no label"),
        (BODY + "x" * 201 + ",1,2,3,4\n", {}, "line 13 has a label of over 200"),
        (
            "subject," + HEADER + each("{value},{row}", ["NA", "a", "a", "b"] * 3),
            {},
            "line 2 has no group",
        ),
        (BODY + "3,1,5,3,4\n" * 2, {}, "line 13 has the class '3', which has 2 of the 3"),
        (each("1,{samples}"), {}, "second class"),
        (each("{samples},{label}"), {"label": 0, "columns": "1:3"}, r"line \d+ .*regression"),
        (each("{value},{row}"), {}, r"column 0 and column 1.*task\.label.*task\.columns"),
        (each("{value},{row}"), {"label": 1}, r"task\.columns"),
        (each("{value},{samples},{label}"), {"label": -1}, r"column 0 and.*task\.columns"),
        (each("{label},{value}07,{samples}"), {}, r"column 1 hold"),
        ("V1,V2,V3,V4,V5,y\n" + each("{value},{samples},{label}"), {}, "column V1 .*index"),
        ("0,1,2,3,4\n" + BODY, {}, r"task\.label"),
        ("0,0,1,2,3\n" + BODY, {"label": 0}, "2 columns are named 0"),
        ("class," + HEADER + each("1,{row}"), {}, r"exactly one.*task\.label"),
        ("label,a,b,c,d\n" + BODY, {}, r"not numbered.*task\.columns"),
        ("label,X1,X2,X4,X5\n" + BODY, {}, "skipped or repeated"),
        (HEADER + BODY, {"group": "who"}, r"no column 'who'. Set task\.group"),
        (HEADER + BODY, {"group": "label"}, "one column"),
        (HEADER + BODY, {"columns": "label:X4"}, "includes the label"),
        (HEADER + BODY, {"columns": "Z*"}, "selects 0 columns"),
        (HEADER + BODY + "1,2,3,4,5,6\n", {}, "line 14 has more cells than the header"),
        (HEADER + BODY + '1,"2,3,4,5\n' + BODY, {}, "line 14 is not valid CSV"),
        (BODY + '1,"2,5",3,4,5\n', {}, "line 13 has '2,5'.*decimal mark"),
        ("1\t987\t1,234\n2\t-1,002\t5\n" * 3, {}, "line 1 has '1,234'.*thousand"),
        ("% About\n@Relation a\n@data\n" + BODY, {}, "ARFF"),
        (TS, {}, r"End its name with \.ts"),
        (BODY.encode("utf-16"), {}, "UTF-16"),
        ("", {}, "rows of numbers"),
        (b"PK", {"suffix": ".xlsx"}, "workbook"),
        ("@timeStamps True\n" + TS, {"suffix": ".ts"}, "line 1 .*time stamps"),
        ("@data\n(0,1),(1,2):a\n", {"suffix": ".ts"}, "line 2 has time stamps"),
        ("@targetLabel true\n" + TS, {"suffix": ".ts"}, "regression"),
        (TS + "1,2,3", {"suffix": ".ts"}, "line 14 has no label"),
        (TS + "1,2:3,4:1", {"suffix": ".ts"}, "line 14 has 2 channels"),
        ("@data\n1,2:?,?:a\n", {"suffix": ".ts"}, "line 2 has no samples in channel 1"),
        ("@data\n", {"suffix": ".ts"}, "no signals"),
        (TS, {"suffix": ".ts", "label": 0}, "only a table"),
    ],
    ids=lambda value: value[:24] if isinstance(value, str) else "",
)
def test_bad_input_names_the_file_and_the_cause(read, text, keys, message):
    with pytest.raises(InputError, match=rf"a\.\w+: .*{message}"):
        read(text, **keys)


@pytest.mark.parametrize(
    ("train", "test", "message"),
    [
        (BODY, "1,5,6,7,8\n3,5,6,7,8\n", "line 2 has the class '3', which no training row has"),
        (BODY, each("{row},1"), "5 samples, and the training signals all had 4"),
        (HEADER + BODY, HEADER.replace("X", "V") + BODY, "missing: x1.*new: v1"),
        ("subject," + HEADER + each("1,{row}"), HEADER + BODY, "only one .* has groups"),
    ],
    ids=["class", "width", "names", "groups"],
)
def test_the_test_file_must_agree(read, train, test, message):
    with pytest.raises(InputError, match=rf"b\.csv: .*{message}"):
        read(train, test)


def test_the_test_file_must_have_the_same_channels(read):
    with pytest.raises(InputError, match="2 channels, and the training signals had 1"):
        read(TS, "@data\n1,2:3,4:1\n", suffix=".ts")


def test_a_missing_file_names_its_key(tmp_path):
    with pytest.raises(InputError, match=r"Cannot read .*Check task\.test_path"):
        read_signals(save(tmp_path / "a.csv", BODY), str(tmp_path / "b.csv"))


@pytest.mark.parametrize(
    ("members", "message"),
    [
        ({"X": X}, "needs one X and one y"),
        ({"X": X.astype(object), "y": Y}, "never unpickled"),
        ({"X": X * 1j, "y": Y}, "real numbers"),
        ({"X": X, "y": Y[1:]}, "each of the 12 rows"),
        ({"X": X, "y": X[:, 0]}, "regression"),
        ({"X": X, "y": [*Y[1:], np.nan]}, "row 11 .*no label"),
        ({"X": np.ones((3003, 2)), "y": np.arange(3003) // 3}, "Too many classes: 1,001"),
    ],
)
def test_bad_arrays(read, members, message):
    with pytest.raises(InputError, match=message):
        read(npz(**members), suffix=".npz")


def test_a_huge_array_is_refused_by_its_header(read):
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w") as archive, archive.open("X.npy", "w") as member:
        header = {"descr": "<f8", "fortran_order": False, "shape": (10**6, 10**6)}
        np.lib.format.write_array_header_1_0(member, header)
    with pytest.raises(InputError, match="Too many samples"):
        read(stream.getvalue(), suffix=".npz")


def test_limits_are_checked_before_the_rest_is_parsed(read, monkeypatch):
    limits.check_signals(1_000_000, 200_000_000)
    monkeypatch.setattr(limits, "SIGNAL_VALUES", 48)
    monkeypatch.setattr(limits, "TABLE_CELLS", 60)
    assert_clean(read(HEADER + BODY))
    with pytest.raises(InputError, match="Too many cells"):
        read(BODY + "1,2,oops,4,5\n" * 2)
    with pytest.raises(InputError, match="Too many samples"):
        read(BODY, BODY)
    monkeypatch.setattr(limits, "SIGNAL_FILE_BYTES", 100)
    with pytest.raises(InputError, match="Too many bytes"):
        read(BODY)


def read_once(content, suffix, **keys):
    with tempfile.TemporaryDirectory() as folder:
        return read_signals(save(Path(folder, "a" + suffix), content), **keys)


@quick
@given(arrays(np.float64, (6, 5), elements=st.floats(allow_nan=False, allow_infinity=False)))
def test_every_format_gives_the_same_bits(signals):
    labels = list("ab" * 3)
    rows = list(zip(labels, signals.tolist(), strict=True))
    contents = {
        ".npz": npz(X=signals, y=labels),
        ".csv": pd.DataFrame(signals).assign(label=labels).to_csv(sep=";", decimal=","),
        ".txt": "".join(f"{y} {' '.join(f'{v:.18e}' for v in x)}\n" for y, x in rows),
        ".ts": "@data\n" + "".join(f"{','.join(map(repr, x))}:{y}\n" for y, x in rows),
    }
    for suffix, content in contents.items():
        keys = {"label": 0, "columns": "1:"} if suffix == ".txt" else {}
        found = read_once(content, suffix, **keys)
        assert (np.asarray(found.inputs).tobytes(), labels_of(found)) == (signals.tobytes(), labels)


@quick
@given(st.data())
def test_a_damaged_npz_is_refused_or_unchanged(data):
    content = bytearray(npz(X=X, y=Y))
    at = data.draw(st.integers(0, len(content) - 1))
    with pytest.raises(InputError, match="cut short"):
        read_once(bytes(content[:at]), ".npz")
    content[at] ^= data.draw(st.integers(1, 255))
    try:
        found = read_once(bytes(content), ".npz")
    except InputError:
        return
    assert_clean(found)


@quick
@given(
    st.sampled_from([(HEADER + BODY, ".csv"), (BODY, ".csv"), (TS, ".ts")]),
    st.integers(0, 60),
    st.text(',;:\t \n"#@.-e01x\0', max_size=8),
)
def test_an_edited_file_is_read_or_refused(original, at, inserted):
    text, suffix = original
    try:
        found = read_once(text[:at] + inserted + text[at:], suffix)
    except InputError:
        return
    assert len(np.asarray(found.inputs)) == len(found.labels)
    assert not np.isinf(np.asarray(found.inputs)).any()


@pytest.mark.parametrize(
    ("names", "columns", "taken"),
    [
        ("0.0 0.01 0.02 0.1", "0.0:0.1", 4),
        ("0 0.25 0.5 1", "0:1", 4),
        ("400 400.5 401 401.5", "400:401", 3),
        ("AF3 F7 F3 AF4", "AF3:AF4", 4),
        ("10 9.5 5 0", "10:0", 4),
        ("t0.01 t0.02 t0.1 t0.11", "t*", 4),
    ],
)
def test_first_to_last_is_the_files_order(read, names, columns, taken):
    found = read(f"label,{names.replace(' ', ',')}\n" + BODY, columns=columns)
    assert_array_equal(found.inputs[:, 0], X[:, :taken])


@pytest.mark.parametrize("header", [HEADER, ""])
@pytest.mark.parametrize("separator", ",\t ")
@pytest.mark.parametrize("name", ["#", "% fat", "#1"])
def test_a_class_that_is_named_like_a_comment_is_kept(read, name, separator, header):
    name = name.replace(" ", "") if separator == " " else name
    rows = each("{value},{samples}", [name, "a", "b"] * 4)
    found = read(f"{header}{rows}# a,1.5,2.5,3.5,4.5\n% the end\n".replace(",", separator))
    assert labels_of(found) == [name, "a", "b"] * 4
    assert found.notes[-1].startswith("Lines skipped as comments")


def test_without_a_header_whole_numbers_at_an_end_are_no_samples(read):
    with pytest.raises(InputError, match=r"column 0 and column 1 .*task\.group.*task\.columns"):
        read(each("{label},{value},{samples}", PAIRS))
    with pytest.raises(InputError, match=r"column 0 and column 5"):
        read(each("{value},{samples},{label}", [0, 0, 1] * 4), label=-1)
    assert read(each("{row},{value}", PAIRS), group=-1).groups.tolist() == PAIRS
    assert read(each("{label},0,{samples}")).inputs.shape == (12, 1, 5)


def test_a_label_that_was_guessed_wrongly_is_named_in_the_message(read):
    counts = "".join(
        f"{','.join(map(str, (3 * x).astype(int)))},{n % 2}\n" for n, x in enumerate(X)
    )
    with pytest.raises(InputError, match=r"first column was taken .* task\.label=-1"):
        read(counts)
    rows = each("{value},{samples},0.5", ["ill", "well"] * 6)
    with pytest.raises(InputError, match=r"task\.label=diagnosis"):
        read("diagnosis,0,4,8,12,16\n" + rows)


def test_of_several_sets_a_folder_gives_the_one_of_its_name(tmp_path):
    (folder := tmp_path / "Eq").mkdir()
    for part in ("TRAIN", "TEST"):
        save(folder / f"Eq_{part}.ts", TS)
        save(folder / f"Eq_eq_{part}.ts", "unread")
        save(folder / f"EqDimension1_{part}.arff", "unread")
    assert read_signals(folder).test_rows == 12


def test_beside_a_test_file_a_class_may_have_one_training_row(tmp_path):
    for seed, part in enumerate(("TRAIN", "TEST")):
        signals, labels = bumps(rows=21, seed=seed)
        np.savez(tmp_path / f"a_{part}.npz", X=signals, y=[*labels[:20], 2])
    result = evaluate("task=signals", f"task.path={tmp_path}", "model=ridge", "protocol.n_splits=3")
    assert result["val"].confusion.sizes.tolist() == [10, 10, 0]
    assert result["test"].confusion.sizes.tolist() == [10, 10, 1]
    assert "one training row, which validation never scores: 2" in repr(result)


def test_a_test_files_columns_are_matched_by_name(read):
    frame = pd.DataFrame(X, columns=list("abcd")).assign(label=Y)
    found = read(frame.to_csv(), frame[["label", *"dbca"]].to_csv(), columns="a:d")
    assert_array_equal(found.inputs[12:, 0], X)


def test_what_is_no_table_says_what_it_needs(read):
    with pytest.raises(InputError, match="task=recordings"):
        read(b"RIFF\x24\0\0\0WAVE", suffix=".wav")
    with pytest.raises(InputError, match=r"np\.asarray\(y, dtype=str\)"):
        read(npz(X=X, y=np.array(Y, dtype=object)), suffix=".npz")
    with pytest.raises(InputError, match="cut short"):
        read(gzip.compress(BODY.encode())[:-20], suffix=".csv.gz")
    with pytest.raises(InputError, match="no Parquet file"):
        read(BODY, suffix=".parquet")
    with pytest.raises(InputError, match="need a task plug-in"):
        read(BODY, label="y_train.txt")
