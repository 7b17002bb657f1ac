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

from parity_bench.errors import InputError
from parity_bench.task.recorded import files, part
from parity_bench.task.recorded.files import read_recordings

X = np.random.default_rng(0).normal(size=(12, 4)).round(4)
Y = [1, 2] * 6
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
        return read_recordings(save(tmp_path / f"a{suffix}", content), test_path, **keys)

    return read


def assert_clean(found):
    assert_array_equal(found.signals, X[:, None], strict=True)
    assert_array_equal(found.labels, np.array(Y, dtype=np.int64), strict=True)
    assert found.signals.flags.c_contiguous
    assert found.signals.flags.writeable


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
        (each("{value},{row}"), {"label": 1, "columns": "2:"}),
        (each("{value},{row}"), {"label": 1, "columns": "2:5"}),
        (each("{label}.0000000e+00,{samples}"), {}),
    ],
)
def test_only_the_samples_become_samples(read, text, keys):
    assert_clean(read(text, **keys))


@pytest.mark.parametrize("columns", [None, "X*", "X1:X12"])
def test_columns_sorted_as_text_are_put_in_order(read, columns):
    frame = pd.DataFrame(np.tile(X, 3), columns=[f"X{n}" for n in range(1, 13)]).assign(y=Y)
    found = read(frame.sort_index(axis=1).to_csv(), columns=columns)
    assert_array_equal(found.signals[:, 0], np.tile(X, 3))


def test_runs_become_channels_when_asked(read):
    text = "label,ax1,ay1,ax2,ay2\n" + BODY
    with pytest.raises(InputError, match=r"ax1 to ax2, ay1 to ay2.*task\.columns"):
        read(text)
    found = read(text, columns=["ax*", "ay*"])
    assert_array_equal(found.signals, np.stack([X[:, ::2], X[:, 1::2]], axis=1))


def test_the_notes_say_what_was_used(read):
    text = "A title\nid,recording,Subject," + HEADER + each("{value},r,s,{row}")
    assert read(text).notes == (
        "Samples: X1 to X4. Label: label. Group: Subject. Left out: id, recording. "
        "Lines skipped as a title: 1.",
    )


def test_groups_are_chosen_and_comparable_across_files(read):
    header = "recording,Patient," + HEADER
    train, test = header + each("a,7,{row}"), header + each("b,{value},{row}", ["7.0", "x"] * 6)
    assert read(train, test).groups.tolist() == ["7"] * 12 + ["7", "x"] * 6
    assert read(train, test, group="Recording").groups.tolist() == ["a"] * 12 + ["b"] * 12
    assert read(train, test, group="none").groups is None


def test_long_ids_stay_distinct(read):
    ids = [2**60 + n for n in range(12)]
    for name in ("subject", "Subject ID", "patient_no", "participant", "RecordingID"):
        assert read(f"{name}," + HEADER + each("{value},{row}", ids)).groups.tolist() == ids


def test_each_class_keeps_its_commonest_spelling(read):
    found = read(
        each("{value},{samples}", ["target", "REST ", "Target", "rest", "Target", "rest"] * 2)
    )
    assert found.labels.tolist() == ["Target", "rest"] * 6


@pytest.mark.parametrize("header", [HEADER, ""])
def test_missing_values_and_short_signals_are_nan(read, header):
    found = read(header + "1,5,6\n2,?,1,NA,2\n1,3,,4,NaN\n" + BODY)
    nan = np.nan
    assert_array_equal(found.signals[:3, 0], [[5, 6, nan, nan], [nan, 1, nan, 2], [3, nan, 4, nan]])


def test_a_long_signal_far_down_is_read_whole(read):
    found = read(BODY * 10 + "1,9,8,7,6,5,4\n")
    assert found.signals[-1, 0].tolist() == [9, 8, 7, 6, 5, 4]


def test_ts_trusts_the_data_over_the_tags(read):
    text = "# About\n@SeriesLength 9\n@DATA\n" + "1,?,3:4,5,6:Up\n7:8:down\n" * 2
    found = read(text, "@data\n1,2,3,4:5,6,7,8:Up\n", suffix=".ts")
    assert found.signals.shape == (5, 2, 4)
    assert_array_equal(found.signals[0], [[1, np.nan, 3, np.nan], [4, 5, 6, np.nan]])
    assert (found.labels.tolist(), found.test_rows) == (["Up", "down", "Up", "down", "Up"], 1)
    with pytest.raises(InputError, match="'up', which no training row has"):  # a and A may differ
        read(text, "@data\n1,2,3,4:5,6,7,8:up\n", suffix=".ts")


def test_npz_with_channels_and_groups(read):
    signals = np.asfortranarray(X.reshape(12, 2, 2), dtype=np.float32)
    content = npz(X=signals, y=np.array([b"a", b"b"] * 6), groups=np.arange(12.0), rate=250)
    found = read(content, suffix=".npz")
    assert_array_equal(found.signals, signals.astype(np.float64), strict=True)
    assert found.signals.flags.c_contiguous
    assert (found.labels.tolist(), found.groups.tolist()) == (["a", "b"] * 6, list(range(12)))
    assert found.notes == ("Samples: X. Label: y. Group: groups. Left out: rate.",)
    assert read(content, suffix=".npz", group="none").groups is None


def test_a_folder_gives_one_format_of_one_set(tmp_path):
    with pytest.raises(InputError, match="NAME_TRAIN and NAME_TEST"):
        read_recordings(str(tmp_path))
    for name in ("README.md", "A_TRAIN.arff", "A_TEST.arff", "A_TRAIN.ts", "._A_TRAIN.tsv"):
        save(tmp_path / name, "unread")
    save(tmp_path / "A_TRAIN.tsv", "\n".join(ROWS[:8]))
    save(tmp_path / "A_test.tsv", "\n".join(ROWS[8:]))
    found = read_recordings(str(tmp_path))
    assert_clean(found)
    assert (found.test_rows, found.notes[0]) == (4, "Read A_TRAIN.tsv and A_test.tsv.")
    with pytest.raises(InputError, match=r"Drop task\.test_path"):
        read_recordings(str(tmp_path), "other.csv")
    save(tmp_path / "B_TRAIN", BODY)
    save(tmp_path / "B_TEST", BODY)
    with pytest.raises(InputError, match="one set"):
        read_recordings(str(tmp_path))


@pytest.mark.parametrize(
    ("text", "keys", "message"),
    [
        (HEADER + "\n1,2,oops,4,5\n" + BODY, {}, "line 3 has 'oops' for sample 2"),
        ("1,2,oops,4,5\n" + BODY, {}, "line 1 has 'oops'"),
        (BODY + "1,2,1_0,4,5\n", {}, "line 13 has '1_0'"),
        (BODY + "1,2,1e999,4,5\n", {}, "line 13 has an infinite"),
        (BODY + "1,NaN,?,,\n", {}, "line 13 has no samples"),
        (BODY + ",1,2,3,4\n", {}, "line 13 has no label"),
        (BODY + "x" * 201 + ",1,2,3,4\n", {}, "characters in the label of line 13"),
        ("subject," + HEADER + each("NA,{row}"), {}, "line 2 has no group"),
        (BODY + "3,1,5,3,4\n" * 2, {}, "line 13 has the class 3, which has 2 of the 3"),
        (each("1,{samples}"), {}, "second class"),
        (each("{samples},{label}"), {}, r"line 1 .*regression.*task\.label"),
        (each("{value},{row}"), {}, r"like an index.*task\.label.*task\.columns"),
        (each("{value},{row}"), {"label": 1}, r"task\.columns"),
        (each("{value},{samples},{label}"), {"label": -1}, r"column 0 .*index.*task\.columns"),
        (each("{label},{value}07,{samples}"), {}, r"column 1 .*index"),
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
        (HEADER + BODY + "1,2,3,4,5,6\n", {}, "line 14 has 6 cells for 5 columns"),
        (HEADER + BODY + '1,"2,3,4,5\n' + BODY, {}, "line 14 is not valid CSV"),
        (BODY + '1,"2,5",3,4,5\n', {}, "line 1 has a point.*line 13 a comma"),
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
        (BODY, "1,5,6,7,8\n3,5,6,7,8\n", "line 2 has the class 3, which no training row has"),
        (BODY, each("{row},1"), "it has 5 where that has nothing"),
        (HEADER + BODY, HEADER.replace("X", "V") + BODY, "it has v1 where that has x1"),
        ("subject," + HEADER + each("1,{row}"), HEADER + BODY, "only one .* has groups"),
    ],
    ids=["class", "width", "names", "groups"],
)
def test_the_test_file_must_agree(read, train, test, message):
    with pytest.raises(InputError, match=rf"b\.csv: .*{message}"):
        read(train, test)


def test_the_test_file_must_have_the_same_channels(read):
    with pytest.raises(InputError, match="2 channels, but the training file has 1"):
        read(TS, "@data\n1,2:3,4:1\n", suffix=".ts")


def test_a_missing_file_names_its_key(tmp_path):
    with pytest.raises(InputError, match=r"Cannot read .*Check task\.test_path"):
        read_recordings(save(tmp_path / "a.csv", BODY), str(tmp_path / "b.csv"))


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
    with zipfile.ZipFile(stream, "w") as archive:
        archive.writestr("y.npy", "")
        with archive.open("X.npy", "w") as member:
            header = {"descr": "<f8", "fortran_order": False, "shape": (10**6, 10**6)}
            np.lib.format.write_array_header_1_0(member, header)
    with pytest.raises(InputError, match="Too many samples"):
        read(stream.getvalue(), suffix=".npz")


def test_limits_are_checked_before_the_rest_is_parsed(read, monkeypatch):
    part.check_shape(1_000_000, 1, 200)
    part.check_shape(1_000, 1, 100_000)
    monkeypatch.setattr(part, "SIGNAL_VALUES", 48)
    assert_clean(read(HEADER + BODY))
    with pytest.raises(InputError, match="Too many samples"):
        read(BODY + "1,2,oops,4,5\n" * 2)
    with pytest.raises(InputError, match="Too many samples"):
        read(BODY, BODY)
    monkeypatch.setattr(files, "SIGNAL_FILE_BYTES", 100)
    with pytest.raises(InputError, match="Too many bytes"):
        read(BODY)


def read_once(content, suffix):
    with tempfile.TemporaryDirectory() as folder:
        return read_recordings(save(Path(folder, "a" + suffix), content))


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
        found = read_once(content, suffix)
        assert (found.signals.tobytes(), found.labels.tolist()) == (signals.tobytes(), labels)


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
    assert len(found.signals) == len(found.labels)
    assert not np.isinf(found.signals).any()
