"""Stores that released versions wrote. Never make such a fixture anew: add one for a new format."""

import shlex
import shutil
from pathlib import Path

import pandas as pd
import pytest
from support import cli, query


def unpack(name, folder):
    shutil.unpack_archive(Path(__file__).with_name(name), folder)


def report(folder):
    cli(folder, "report")
    runs, pairs = (pd.read_csv(folder / "reports" / name) for name in ("runs.csv", "pairs.csv"))
    return runs.set_index("name"), pairs


def test_a_store_in_format_1_opens_whole_beside_new_runs_and_is_paired_with_them(tmp_path):
    unpack("store-format-1.zip", tmp_path)
    cli(tmp_path, "boundary=zero")
    runs, pairs = report(tmp_path)
    db2, first = runs.loc["wavelet=db2"], runs.loc["experiment=paper_v1"]
    assert len(runs) == 4
    assert db2.test_accuracy == pytest.approx(1686 / 2001)
    assert round(db2.splits_mean, 4) == 0.8420
    assert round(db2.shift_100001_1000000_accuracy, 4) == 0.5969
    assert first.in_sample_accuracy == pytest.approx(696 / 999)
    assert "own training rows" in first.notes
    assert runs.group["boundary=zero"] == db2.group
    correct = 2001 * pairs.difference[pairs.test == "McNemar"]
    assert list(correct) == pytest.approx([1686 - 1420, 1686 - 1250, 1420 - 1250])
    assert len(pairs) == 6


def test_an_old_and_a_new_run_of_one_configuration_count_once_and_agree(tmp_path):
    unpack("options-format-1.zip", tmp_path)
    old, _ = report(tmp_path)
    assert len(old) == len(query(tmp_path, "SELECT * FROM runs")) == 9
    for command in old.command:
        cli(tmp_path, *shlex.split(command)[1:])
    new, _ = report(tmp_path)
    assert sorted(new.index) == sorted(old.index)
    assert not set(new.run_id) & set(old.run_id)
    figures = old.filter(regex="accuracy|roc_auc|splits_|_ci_").columns
    pd.testing.assert_frame_equal(new.loc[old.index, figures], old[figures])


def test_a_store_in_format_2_opens_whole_and_its_search_verifies(tmp_path):
    unpack("store-format-2.zip", tmp_path)
    runs = report(tmp_path)[0].set_index("task")
    assert runs.test_accuracy["residue"] == pytest.approx(42 / 61)
    assert runs.test_accuracy["cbf"] == pytest.approx(71 / 120)
    assert round(runs.splits_unseen_mean["divisible"], 4) == 0.4770
    assert "Search" in (tmp_path / "reports" / "report.md").read_text("utf-8")
    cli(tmp_path, "verify", runs.run_id["cbf"])


@pytest.fixture
def files_run(tmp_path):
    """The id of a run on one of the files in a store that release 0.2.0 wrote."""
    unpack("files-format-2.zip", tmp_path)
    return dict(query(tmp_path, "SELECT name, run_uuid FROM runs")).get


def test_runs_on_files_in_format_2_verify_and_count_as_their_new_runs_do(tmp_path, files_run):
    old, _ = report(tmp_path)
    assert sorted(old.index) == ["animals", "labels", "speakers", "subjects", "uneven"]
    unmoved = ["uneven", "labels"]
    for name in unmoved:
        assert "figures come back" in cli(tmp_path, "verify", files_run(name)).stdout
        typed = shlex.split(old.command[name].replace("./", ""))[1:]
        cli(tmp_path, *typed, f"tracking.run_name={name}")
    new, _ = report(tmp_path)
    assert sorted(new.index) == sorted(old.index)
    assert not set(new.run_id[unmoved]) & set(old.run_id)
    figures = old.filter(regex="accuracy|roc_auc|splits_|_ci_").columns
    pd.testing.assert_frame_equal(new.loc[old.index, figures], old[figures])


@pytest.mark.parametrize(("name", "status"), [("subjects", 1), ("speakers", 1), ("animals", 2)])
def test_a_run_that_a_fix_moves_says_so_and_predicts_nothing(tmp_path, files_run, name, status):
    verified = cli(tmp_path, "verify", files_run(name), status=status)
    assert "a fix that the changelog lists" in verified.stdout + verified.stderr
    refused = cli(tmp_path, "predict", files_run(name), "subjects.csv", status=2).stderr
    assert (
        f"parity-bench task=signals model=ridge protocol.n_splits=2 task.path={name}"
        in refused.replace("./", "")
    )
