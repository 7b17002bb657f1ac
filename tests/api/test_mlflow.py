"""What a run shows in MLflow, and the model that it can log."""

import logging
import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import yaml
from sklearn.linear_model import LogisticRegression
from sklearn.svm import SVC
from support import QUICK, bumps, cli, stored_runs, write_files, write_signals

import parity_bench
from parity_bench import load_model, load_runs, search, sweep
from parity_bench.errors import InputError

X, y = bumps(60)
JOINED = ("task=signals", "model=ridge", "+join.a={transform:cwt,feature:log_energy}")
PLUG_IN = {
    "mine.py": """
        import gmpy2
        from helper import spread

        def peak_to_peak(band):
            return spread(band) * gmpy2.sign(1)
    """,
    "helper.py": "def spread(band):\n    return band.max(axis=1) - band.min(axis=1)",
    "conf/feature/peak_to_peak.yaml": "_target_: mine.peak_to_peak",
}
# It stands for a machine that has the requirements, but neither parity-bench nor the plug-in.
ELSEWHERE = """
import sys, mlflow, numpy as np
sys.path = [entry for entry in sys.path if entry != sys.argv[1]]
integers, signals = sys.argv[2:]
print(mlflow.pyfunc.load_model(f"runs:/{integers}/model").predict(np.arange(40)[:, None]).tolist())
mlflow.register_model(f"runs:/{signals}/model", "beats")
print(mlflow.pyfunc.load_model("models:/beats/1").predict(np.load("X.npy")).tolist())
assert "code" in sys.modules["parity_bench"].__file__
"""


@pytest.fixture
def here(folder, monkeypatch):
    monkeypatch.chdir(folder)
    return folder


def artifact(folder, run, name):
    return (folder / run.info.artifact_uri / name).read_text("utf-8")


def test_logged_models_load_and_register_in_another_folder(here, tmp_path):
    write_files(here, PLUG_IN)
    write_signals(here / "s.csv", X, np.array(["ill", "well"])[y])
    cli(here, *QUICK, "feature=peak_to_peak", "tracking.log_model=true")
    cli(here, *JOINED, "task.path=s.csv", "protocol=holdout", "tracking.log_model=true")
    signals, integers = (run.info.run_id for run in stored_runs(here))
    np.save(tmp_path / "X.npy", X)
    done = subprocess.run(
        [sys.executable, "-c", ELSEWHERE, str(Path(__file__).parents[2]), integers, signals],
        cwd=tmp_path,
        env=os.environ | {"MLFLOW_TRACKING_URI": f"sqlite:///{here}/mlflow.db"},
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stderr
    assert done.stdout.splitlines() == [
        str(load_model(integers).predict(np.arange(40)[:, None]).tolist()),
        str(load_model(signals).predict(X).tolist()),
    ]
    (saved,) = (file.parents[1] for file in here.rglob("code/mine.py"))
    needed = [line.partition("==")[0] for line in (saved / "requirements.txt").read_text().split()]
    assert {"gmpy2", "scikit-learn"} <= set(needed)
    assert not {"parity-bench", "mine", "helper"} & set(needed)
    assert yaml.safe_load((saved / "MLmodel").read_text())["signature"]["inputs"]


def test_no_model_is_logged_unasked_or_without_a_frozen_one(folder, refusal):
    assert not list(folder.rglob("MLmodel"))
    assert "freezes none" in refusal("protocol=repeated", "tracking.log_model=true", cwd=folder)


def test_a_run_on_signals_records_only_what_has_an_effect(here):
    sweep("model=ridge", "protocol=holdout", "transform=fourier", X=X, y=y)
    (run,) = stored_runs(here)
    config = yaml.safe_load(artifact(here, run, "config.yaml"))
    idle = {"encoding", "data", "clusterer", "wavelet", "level", "seed", "join", "balance"}
    assert not idle & {*config, *run.data.params}
    assert "n_splits" not in config["protocol"]
    load_model(run.info.run_id, X, y)


def test_a_sweeps_runs_are_named_by_what_varies(folder):
    cli(folder, "-m", *QUICK, "wavelet=haar,db2", "level=2")
    assert [run.info.run_name for run in stored_runs(folder)] == ["wavelet=db2", "wavelet=haar"]


def test_a_winner_says_that_it_is_one_and_which_search_made_it(folder):
    typed = ["search", "task=cbf", "task.rows=60", "model=ridge", "wavelet=haar,db2"]
    printed = cli(folder, *typed).stdout
    (run,) = stored_runs(folder)
    assert run.data.tags["parity_bench.winner"] == "of a search over 2 configurations"
    assert run.data.tags["parity_bench.command"] == " ".join(["parity-bench", *typed])
    assert "clusterer" not in printed


def test_long_values_that_differ_late_are_two_configurations_that_verify(here):
    for last in (2000, 2001):
        alphas = ",".join(map(str, [*range(1, 1500), last]))
        sweep("model=ridge", "protocol=holdout", "data.max=200", f"model.alphas=[{alphas}]")
    runs = load_runs()
    assert runs["model.alphas"].nunique() == 2
    assert "model.alphas was" not in cli(here, "verify", runs.run_id[0]).stdout


def test_objects_are_swept_and_searched_under_their_names(here):
    models = {"a": LogisticRegression(), "rbf svm": SVC()}
    runs = sweep("protocol=holdout", "level=1,2", X=X, y=y, model=models)
    assert list(runs.model) == ["a", "rbf svm"] * 2
    assert stored_runs(here)[0].info.run_name == "level=2 model=rbf svm"
    for given in (models, SVC()):
        assert isinstance(load_model(runs.run_id[1], X, y, model=given)[-1].estimator_, SVC)
    table, winner = search(X=X, y=y, model=models)
    assert sorted(table.model) == list(models)
    assert winner.params["model"] == table.model[0]
    with pytest.raises(InputError, match="name them"):
        sweep(model=list(models.values()))


def test_a_sweep_honours_its_launcher(here):
    def peak(band):
        (here / f"{os.getpid()}.pid").touch()
        return band.max(axis=1)

    from joblib.externals.loky import get_reusable_executor

    handlers = list(logging.getLogger().handlers)
    typed = ["hydra/launcher=joblib", "hydra.launcher.n_jobs=2", "protocol=holdout", "model=ridge"]
    try:
        runs = sweep(*typed, "level=range(1,5)", X=X, y=y, feature=peak)
    finally:
        get_reusable_executor().shutdown()
    assert list(runs.level) == [1, 2, 3, 4]
    assert len({file.stem for file in here.glob("*.pid")} - {str(os.getpid())}) == 2
    assert logging.getLogger().handlers == handlers


def test_optuna_with_a_database_is_refused(refusal, tmp_path):
    typed = ["-m", "hydra/sweeper=optuna", "hydra.sweeper.storage=sqlite:///study.db"]
    assert "Leave out hydra.sweeper.storage" in refusal(*typed, *QUICK, "level=range(1,5)")
    assert list(tmp_path.iterdir()) == []


def test_report_and_explain_are_functions_whose_pages_show_in_a_notebook(here, open_page):
    sweep("protocol=holdout", "model=ridge", "level=1,2", X=X, y=y)
    reported = parity_bench.report(out="paper", rows="level", sweep="last")
    explained = parity_bench.explain("model=ridge", "feature=std", X=X, y=y)
    assert reported.path == Path("paper/report.html")
    assert (here / "paper/table.tex").exists()
    for page in (reported, explained):
        (here / "cell.html").write_text(page._repr_html_(), "utf-8")
        shown = open_page(here / "cell.html").frame_locator("iframe").locator("body").inner_text()
        assert page.findings[0] in shown
    run_id = load_runs().run_id[0]
    assert parity_bench.explain(run=run_id, X=X, y=y).findings[0].startswith("Validation")


def test_a_logged_plug_in_is_not_taken_for_one_of_its_name_in_an_earlier_folder(here, tmp_path):
    earlier = tmp_path / "earlier"
    write_files(earlier, PLUG_IN | {"mine.py": "def other(band):\n    return band.max(axis=1)"})
    write_files(earlier, {"conf/feature/other.yaml": "_target_: mine.other"})
    write_files(here, PLUG_IN)
    cli(earlier, *QUICK, "feature=other", "tracking.log_model=true")
    cli(here, *QUICK, "feature=peak_to_peak", "tracking.log_model=true")
    assert "peak_to_peak" in next(here.rglob("code/mine.py")).read_text()
