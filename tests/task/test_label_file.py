import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from parity_bench.errors import InputError
from parity_bench.task.label_file import read_labels

TOP = 2**64 - 1
CLEAN = f"integer,label\n2,0\n3,1\n{TOP},1\n"


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    path = tmp_path_factory.mktemp("labels") / "labels.csv"

    def read_text(content, positive=None):
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        data = read_labels(str(path), positive)
        return list(zip(data.inputs.tolist(), data.labels.tolist(), strict=True))

    return read_text


@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        CLEAN.replace(",", ";"),
        CLEAN.replace(",", "\t"),
        CLEAN.replace(",", " , "),
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace("\n", "\n\n,\n"),
        CLEAN.replace("2,0", '"2", "FALSE"').replace("3,1", "3.0,True"),
        CLEAN.upper(),
        "\ufeff" + CLEAN,
        'My "labels", 2027; integer\n\n' + CLEAN,
        CLEAN + "3,1\n",
        CLEAN.replace(",", "   ").replace("\n", " \n "),
        "The integer and its label\n" + CLEAN.replace(",", " "),
        "# " + CLEAN.replace(",", " "),
        "# columns: integer, label\n" + CLEAN.replace("\n3", '\n# odd is "1, even 0\n#4,1\n3'),
        f'"integer"\t"label"\n"1"\t2\tFALSE\n"2"\t3\tTRUE\n"7"\t{TOP}\tTRUE\n',
        f'"integer" "label"\n"1" 2 FALSE\n"2" 3 TRUE\n"7" {TOP} TRUE\n',
        f"id,integer,label\n#1,2,0\n#2,3,1\n#3,{TOP},1\n",
        f"label,integer\n1,{TOP}\n0,2\n1,3",
        f'note;Integer;x;Label\n"a;\nb";2;1,5;0\ncafé;3;;1\n;{TOP};;1;;\n'.encode("cp1252"),
    ],
)
def test_files_as_people_save_them_read_alike(read, content):
    assert read(content) == [(2, False), (3, True), (TOP, True)]


@pytest.mark.parametrize(
    ("cell", "integer"),
    [("1e+05", 10**5), ("1.2e+07", 12 * 10**6), ("1.037E+03", 1037), ("1.03700E+03", 1037)],
)
def test_an_exponent_that_lost_no_digit_is_read(read, cell, integer):
    assert read(f"integer,label\n2,0\n{cell},1") == [(2, False), (integer, True)]


def test_row_names_before_integers_of_three_digits(read):
    assert read('"integer","label"\n"1",500,0\n"2",501,1') == [(500, False), (501, True)]


def test_integers_that_a_spreadsheet_cut_are_refused(read):
    rows = [f"{673265518589308 + n}000,{n % 2}" for n in range(10)]
    with pytest.raises(InputError, match=r"line 2 .*spreadsheet has cut"):
        read("\n".join(["integer,label", *rows]))
    assert len(read("\n".join(["integer,label", *rows[1:]]))) == 9
    assert len(read("\n".join(["integer,label", *rows, f"{10**17 + 1},1"]))) == 11


def test_the_positive_one_of_two_labels_is_named_or_the_later(read):
    content = "integer,label\n1,Cat\n2,dog\n3,cat"
    assert read(content, positive="CAT") == [(1, True), (2, False), (3, True)]
    assert read("integer,label\n1,\u00e9\n2,e\u0301\n3,x", positive="x")[1] == (2, False)
    assert read(CLEAN, positive=0)[0] == (2, True)
    assert read(content) == [(1, False), (2, True), (3, False)]
    with pytest.raises(InputError, match=r"'Cat' and 'dog'.*task\.positive"):
        read(content, "bird")


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("7,", "no label"),
        ("7", "no label"),
        ("7,N/A", "no label"),
        ("7.5,1", "whole number"),
        ("-7,1", "whole number"),
        ("7.000,1", "whole number"),
        (",1", "whole number"),
        (f"{TOP + 1},1", "whole number"),
        ("1.23E+15,1", "spreadsheet"),
        ("7.56247E+17,1", "spreadsheet"),
        ("1.04E+03,1", "spreadsheet"),
        ("1.040e+04,1", "spreadsheet"),
        ("1e+15,1", "spreadsheet"),
        ("1.0375E+03,1", "spreadsheet"),
        ("12345678901234568.0,1", "spreadsheet"),
        ("7,maybe", "1 of the 3 rows"),
        ("3,0", "but line 3"),
        ("1,001,1", "more cells"),
        ('7,"1\n8,0', "quotes"),
    ],
)
def test_bad_rows_are_refused_with_their_line(read, row, cause):
    with pytest.raises(InputError, match=f"line 5 .*{cause}"):
        read(CLEAN + row)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "no rows"),
        ("1,0\n2,1", "no header"),
        ("integer,label\n1,001,1\n1,002,0", "more cells"),
        ("integer label\n1 001 1\n1 002 0", "more cells"),
        (CLEAN.encode("utf-16"), "UTF-8"),
        ("integer,label,label\n1,0,1", "2 columns are named"),
        ("integer,label\n1,1\n2,1", "second class"),
    ],
)
def test_bad_files_are_refused(read, content, cause):
    with pytest.raises(InputError, match=cause):
        read(content)


@given(st.dictionaries(st.integers(2, TOP), st.booleans()), st.sampled_from(",;\t"), st.randoms())
def test_any_table_gives_its_rows_in_order(read, table, separator, random):
    rows = [*table.items(), (0, False), (1, True), (1, True)]
    random.shuffle(rows)
    lines = [f"{integer}{separator}{label}" for integer, label in [("integer", "label"), *rows]]
    assert read("\n".join(lines)) == sorted(set(rows))


@given(st.binary() | st.text('01,;\t\n\r" .eE-x\0').map(str.encode))
def test_any_tail_keeps_the_rows_or_is_refused(read, tail):
    try:
        outcome = read(CLEAN.encode() + tail)
    except InputError as error:
        outcome = str(error)
    assert "line " in outcome or {(2, False), (3, True), (TOP, True)} <= set(outcome)


def test_many_classes_and_groups(tmp_path):
    rows = [f"{n},{['Red', 'green', 'BLUE'][n % 3]},{'pq'[n < 4]}" for n in range(9)]
    (tmp_path / "labels.csv").write_text("\n".join(["integer,label,Source", *rows]))
    data = read_labels(tmp_path / "labels.csv", group="source")
    assert data.classes.array[data.labels[:3]].tolist() == ["Red", "green", "BLUE"]
    assert data.groups.tolist() == [0] * 4 + [1] * 5
    with pytest.raises(InputError, match=r"no column 'sorce'. Set task\.group from: .*Source"):
        read_labels(tmp_path / "labels.csv", group="sorce")


@pytest.mark.parametrize("cell", ["#N/A", "#REF!", "#DIV/0!", "#NAME?", "#####"])
def test_a_spreadsheets_error_is_no_comment(read, cell):
    with pytest.raises(InputError, match="line 5"):
        read(f"{CLEAN}{cell},1\n")


def test_long_integers_are_exact_in_parquet_and_as_a_workbooks_text(tmp_path):
    frame = pd.DataFrame({"integer": np.array([2, 2**60 + 1, TOP], np.uint64), "label": [0, 1, 1]})
    frame.to_parquet(tmp_path / "a.parquet")
    frame.astype(str).to_excel(tmp_path / "text.xlsx")
    frame.to_excel(tmp_path / "numbers.xlsx")
    for name in ("a.parquet", "text.xlsx"):
        assert read_labels(tmp_path / name).inputs.tolist() == [2, 2**60 + 1, TOP]
    with pytest.raises(InputError, match=r"line 3 .*may have rounded"):
        read_labels(tmp_path / "numbers.xlsx")
