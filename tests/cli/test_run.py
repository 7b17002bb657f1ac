"""The README's sweep, and sweeps in general, through the real command line and store."""

import json
import os
import pty
import re
import subprocess
import termios
from contextlib import suppress

import pandas as pd
import pytest
from support import CLI, QUICK, cli, cli_for, client, started, statuses, stored_runs, table_of

RANGES = ["10001_20000", "20001_50000", "50001_100000", "100001_1000000"]
HAAR = "61.30 62.47 61.45 0.86 59.98 57.51 55.60 52.21"
EXPECTED = {
    "wavelet=haar boundary=zero": HAAR,
    "wavelet=haar boundary=symmetric": HAAR,
    "wavelet=db2 boundary=zero": "71.80 70.96 71.76 1.00 67.47 67.94 63.47 59.61",
    "wavelet=db2 boundary=symmetric": "83.20 84.26 84.20 0.57 79.98 71.51 66.32 59.69",
}


@pytest.mark.xdist_group("swept")
def test_the_store_holds_the_published_figures(swept):
    names = ["val_accuracy", "test_accuracy", "splits_mean", "splits_std"]
    names += [f"shift_{span}_accuracy" for span in RANGES]
    assert {
        run.info.run_name: " ".join(f"{100 * run.data.metrics[name]:.2f}" for name in names)
        for run in stored_runs(swept[0])
    } == EXPECTED


@pytest.mark.xdist_group("swept")
def test_a_sweep_ends_with_one_table_and_a_pipe_gets_nothing_else(swept):
    _, done = swept
    row = "db2 symmetric 83.20 84.26 [82.60, 85.79] 84.20 ± 0.57 79.98 71.51 66.32 59.69"
    assert row in " ".join(done.stdout.split())
    assert done.stdout.startswith("wavelet")
    assert done.stderr == ""


@pytest.mark.xdist_group("swept")
def test_a_run_stores_what_the_manual_lists(swept):
    folder, _ = swept
    run = stored_runs(folder)[0]
    assert run.data.params["wavelet"] == "db2"
    assert run.data.params["boundary"] == "symmetric"
    expected = {
        "val": "83.20 81.50 84.77 83.20 50.00 83.52",
        "test": "84.26 82.60 85.79 84.26 50.02 84.97",
        f"shift_{RANGES[0]}": "79.98 79.18 80.75 79.98 50.00",
    }
    names = ["accuracy", "ci_low", "ci_high", "balanced_accuracy", "baseline", "roc_auc"]
    for prefix, figures in expected.items():
        for name, figure in zip(names, figures.split(), strict=False):
            assert f"{100 * run.data.metrics[f'{prefix}_{name}']:.2f}" == figure
    assert [one.dataset.name for one in run.inputs.dataset_inputs] == ["parity, 0 to 10,000"]
    for name in ("splits_accuracy", "splits_balanced_accuracy"):
        history = client(folder).get_metric_history(run.info.run_id, name)
        assert sorted(point.step for point in history) == list(range(20))
    tags = {f"parity_bench.{name}" for name in ("format", "config_id", "data_id", "command")}
    assert tags | {"version.pywavelets", "version.scikit-learn"} < set(run.data.tags)

    artifacts = folder / run.info.artifact_uri
    assert sorted(path.name for path in artifacts.iterdir()) == [
        "classes.json",
        "clusters.json",
        "config.yaml",
        "confusion.png",
        "evaluations.json",
        "predictions_test.csv",
        "predictions_val.csv",
    ]
    counts = json.loads((artifacts / "evaluations.json").read_text())
    assert len(counts) == 27
    assert [counts["test"][cell] for cell in ("tn", "fp", "fn", "tp")] == [837, 164, 151, 849]
    rows = pd.read_csv(artifacts / "predictions_test.csv")
    assert (rows.label == rows.integer % 2).all()
    assert ((rows.score > 0.5) == rows.label).sum() == 837 + 849
    clusters = json.loads((artifacts / "clusters.json").read_text())["test"]
    assert list(clusters) == ["A3", "D3", "D2", "D1"]
    assert clusters["A3"]["shares"][0] < 0.2 < 0.8 < clusters["A3"]["shares"][1]


def test_the_default_ranges_follow_the_data(folder):
    printed = cli(folder, "data.max=100000", "clusterer=exact", "protocol.n_splits=2").stdout
    assert re.findall(r"^([\d,]+) to", printed, re.MULTILINE)[0] == "100,001"


def test_failed_jobs_are_all_shown_and_the_rest_finish(folder):
    grid = "model=tree", "model.max_depth=-1,2", "bands=A3,A9", "protocol=holdout"
    done = cli(folder, "-m", *grid, status=1)
    assert "3 of 4 jobs failed" in done.stderr
    assert re.search(r"model.max_depth=-1 bands=A3.*'max_depth' parameter", done.stderr)
    assert re.search(r"model.max_depth=2 bands=A9.*Unknown band", done.stderr)
    assert "1 run stored" in done.stdout
    assert sorted(statuses(folder)[1:]) == ["FAILED", "FINISHED"]
    assert "Traceback" in next(folder.glob("multirun/*/*/0/parity-bench.log")).read_text()


def test_an_unbalanced_task_shows_more_than_accuracy(folder):
    grid = "task=prime", "transform=dwt,raw", "wavelet=haar,db2"
    printed = cli(folder, "-m", *grid, *QUICK).stdout
    assert all(word in printed for word in ("balanced", "ROC AUC", "Baseline"))
    assert (
        max(map(len, table_of(cli(folder, "-m", *grid, "clusterer=exact").stdout).splitlines()))
        <= 120
    )
    assert "3 runs (1 more differ only in settings that have no effect)" in printed


def test_launchers_give_the_same_numbers_and_table(folder):
    def sweep(launcher):
        chosen = f"hydra/launcher={launcher}", f"tracking.experiment={launcher}"
        table = table_of(
            cli_for(launcher)(folder, "-m", "wavelet=haar,db2", *QUICK, *chosen).stdout
        )
        return table, {run.info.run_name: run.data.metrics for run in stored_runs(folder, launcher)}

    assert sweep("basic") == sweep("joblib") == sweep("submitit_local")


def test_a_terminal_shows_progress_and_a_deep_level_no_warning(folder):
    ours, theirs = pty.openpty()
    termios.tcsetwinsize(theirs, (24, 100))
    command = [*CLI, "-m", "level=9,10", "wavelet=db8", *QUICK]
    with started(command, folder, stderr=theirs, stdout=subprocess.DEVNULL) as process:
        os.close(theirs)
        shown = b""
        with suppress(OSError):  # Linux ends a terminal with an error
            while chunk := os.read(ours, 4096):
                shown += chunk
        assert process.wait() == 0
    os.close(ours)
    assert b"jobs:" in shown
    assert b"arning" not in shown
