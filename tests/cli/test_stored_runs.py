"""verify, predict and explain --run."""

import io
import shutil

import pandas as pd
import pytest
from support import QUICK, ROOT, bumps, cli, query, stored_runs, write_files, write_signals

pytestmark = pytest.mark.xdist_group("project")


@pytest.fixture(scope="module")
def _project(tmp_path_factory):
    folder = tmp_path_factory.mktemp("project")
    signals, labels = bumps(classes=3, height=6)
    write_signals(folder / "s.csv", signals, pd.Series(["low", "=mid", "high"])[labels].to_numpy())
    files = {
        "mine.py": "def f(band): return band.max(axis=1)",
        "conf/feature/mine.yaml": "_target_: mine.f",
        "conf/experiment/mine.yaml": "# @package _global_\nlevel: 2",
    }
    write_files(folder, files)
    cli(
        folder,
        "experiment=mine",
        "feature=mine",
        *QUICK,
        "tracking.note=first try",
        "tracking.tags.owner=me",
    )
    signals = (
        "task=signals",
        "task.path=s.csv",
        "feature=quantiles",
        "model=ridge",
        "protocol.n_splits=2",
    )
    cli(folder, *signals, "tracking.run_name=beats")
    return folder


@pytest.fixture
def project(_project, tmp_path):
    """A copy on another path, and its runs on signals and on integers."""
    folder = shutil.copytree(_project, tmp_path / "copy")
    return folder, *(run.info for run in stored_runs(folder))


def test_a_copy_verifies_from_any_folder_whatever_its_presets_say_now(project, tmp_path):
    folder, signals, integers = project
    write_files(folder, {"conf/experiment/mine.yaml": "# @package _global_\nlevel: 5"})
    store = "--tracking-uri", folder / "mlflow.db"
    assert "figures come back" in cli(tmp_path, "verify", signals.run_id[:7], *store).stdout
    missing = cli(tmp_path, "verify", integers.run_id, *store, status=2)
    assert "feature=mine, and there is no such option here" in missing.stderr
    cli(tmp_path, "verify", integers.run_id, *store, "--config-dir", folder / "conf")


def test_verify_names_what_changed(project):
    folder, signals, integers = project
    write_files(folder, {"mine.py": "def f(band): return band[:, -1]"})
    query(folder, "UPDATE tags SET value = '0.1' WHERE key = 'version.numpy'")
    done = cli(folder, "verify", integers.run_id, status=1)
    assert all(
        words in done.stdout for words in ("DIFFERS", "feature=mine have changed", "numpy was 0.1")
    )
    write_signals(folder / "s.csv", *bumps(classes=3))
    assert "The data is not the run's" in cli(folder, "verify", signals.run_id, status=1).stdout
    assert "The data is not" in cli(folder, "predict", signals.run_id, "s.csv", status=2).stderr


def test_a_stored_target_is_never_run_and_an_edited_metric_is_seen(project):
    folder, _, run = project
    config = folder / run.artifact_uri / "config.yaml"
    write_files(folder, {"other.py": "open('ran', 'w')\ndef f(band): return band[:, 0]"})
    config.write_text(config.read_text().replace("mine.f", "other.f"))
    query(folder, "UPDATE latest_metrics SET value = 0.99 WHERE key = 'test_accuracy'")
    assert "1 of 14 figures differ" in cli(folder, "verify", run.run_id, status=1).stderr
    assert not (folder / "ran").exists()


def test_predict_gives_the_tasks_own_labels(project):
    folder, signals, integers = project
    stored = pd.read_csv(folder / integers.artifact_uri / "predictions_test.csv")
    stored.integer.to_csv(folder / "new.txt", index=False, header=False)
    found = pd.read_csv(io.StringIO(cli(folder, "predict", integers.run_id, "new.txt").stdout))
    assert found.predicted.tolist() == stored.predicted.astype(int).tolist()
    assert set(found["class"]) == {"odd", "even"}

    stored = pd.read_csv(folder / signals.artifact_uri / "predictions_test.csv")
    pd.read_csv(folder / "s.csv").filter(like="X").iloc[stored.row].to_csv(folder / "new.csv")
    assert (
        "s.csv"
        in cli(folder, "predict", signals.run_id, "new.csv", "--out", "s.csv", status=2).stderr
    )
    cli(folder, "predict", signals.run_id, "new.csv", "--out", "out.csv")
    names = ["'=mid", "high", "low"]  # in the order of the classes, and safe in a spreadsheet
    assert pd.read_csv(folder / "out.csv").predicted.tolist() == [
        names[n] for n in stored.predicted
    ]


def test_explain_takes_a_run_and_each_configuration_keeps_its_page(project, open_page):
    folder, *runs = project
    for run in runs:
        cli(folder, "explain", "--run", run.run_id[:8])
    pages = sorted(folder.glob("reports/explain/*/explain.html"))
    assert "samples 12 to 17" in open_page(pages[0]).locator("ul").first.inner_text()
    assert pages[1].read_bytes() == (folder / "reports/explain/explain.html").read_bytes()


def test_names_tags_and_notes_are_stored_and_filter(project):
    folder, signals, _ = project
    assert signals.run_name == "beats"
    cli(folder, "report", "--filter", "tags.owner = 'me' and tags.note LIKE 'first%'")
    assert pd.read_csv(folder / "reports/runs.csv")[
        ["tags.owner", "note", "level"]
    ].to_numpy().tolist() == [["me", "first try", 2]]


@pytest.mark.parametrize(
    ("run_id", "words"), [("0123456789abc", "No run in"), ("x' or '1", "no run id")]
)
def test_an_id_that_names_no_run(project, refusal, run_id, words):
    assert words in refusal("verify", run_id, cwd=project[0])


def test_runs_of_the_first_release_verify_and_give_their_models(tmp_path, monkeypatch):
    from parity_bench import load_model, load_predictions

    shutil.unpack_archive(ROOT / "tests/released/options-format-1.zip", tmp_path)
    monkeypatch.chdir(tmp_path)
    runs = {run.data.params["protocol"]: run.info.run_id for run in stored_runs(tmp_path)}
    cli(tmp_path, "verify", runs["full"])
    cli(tmp_path, "verify", runs["bit_bands"])
    for run in (run for run in stored_runs(tmp_path) if run.data.params["protocol"] == "holdout"):
        rows = load_predictions(run.info.run_id)
        assert (
            load_model(run.info.run_id).predict(rows[["integer"]].to_numpy()).tolist()
            == rows.predicted.tolist()
        )
    with pytest.raises(ValueError, match="freezes none"):
        load_model(runs["bit_bands"])
