"""The Python functions that use a store."""

import pickle
import shutil
import signal
import subprocess
import sys

import nbformat
import numpy as np
import pytest
from nbclient import NotebookClient
from sklearn.ensemble import RandomForestClassifier
from sklearn.model_selection import LeaveOneGroupOut
from support import (
    QUICK,
    ROOT,
    bumps,
    mlflow_server,
    started,
    statuses,
    subjects,
    wait_for,
    write_files,
)

from parity_bench import load_model, load_predictions, load_runs, search, sweep
from parity_bench.errors import InputError, JobError

pytestmark = [pytest.mark.slow, pytest.mark.xdist_group("api")]
X, NUMBERS = bumps(classes=3)
y, GROUPS = np.array(["a", "b", "c"])[NUMBERS], np.arange(120) // 4
SIGNALS = "protocol=holdout", "model=ridge"


@pytest.fixture(autouse=True)
def here(folder, monkeypatch):
    monkeypatch.chdir(folder)


def test_a_sweep_returns_its_runs_and_load_runs_keeps_constant_settings():
    runs = sweep("wavelet=haar,db2", *QUICK, "tracking.tags={owner:me}")
    assert runs[["wavelet", "level"]].to_numpy().tolist() == [["haar", 3], ["db2", 3]]
    loaded = load_runs(filter_string="params.wavelet = 'db2'")
    columns = ["wavelet", "level", "tags.owner", "run_id", "test_accuracy"]
    assert loaded[columns].to_numpy().tolist() == runs[columns].to_numpy().tolist()[1:]
    with pytest.raises(JobError, match="1 of 2 jobs failed"):
        sweep("bands=A3,A9", *QUICK)
    assert len(load_runs()) == 3


def test_a_search_on_arrays_comes_with_its_model_which_needs_them_again():
    table, winner = search("level=1,2,3", "model=ridge", X=X, y=y, groups=GROUPS)
    assert table.val_balanced_accuracy.is_monotonic_decreasing
    assert str(table.level[0]) == winner.params["level"]
    rows = load_predictions(winner.run_id)
    assert rows.label.tolist() == y[rows.row].tolist()
    for model in (winner.model, load_model(winner.run_id[:8], X, y, GROUPS)):
        assert model.predict(X[rows.row]).tolist() == rows.predicted.tolist()
    with pytest.raises(InputError, match="with X and y"):
        load_model(winner.run_id)
    with pytest.raises(InputError, match="data is not the run's"):
        load_model(winner.run_id, X + 1, y, GROUPS)


def test_functions_and_estimators_are_never_reused_stale_and_are_checked():
    place = [0]

    def pick(band):
        return band[:, place[0]]

    steps = {"feature": pick, "model": RandomForestClassifier(5)}
    first = sweep(*QUICK, "resume=true", **steps)
    assert load_model(first.run_id[0], **steps).predict([[4]]).shape == (1,)
    place[0] = -1
    assert sweep(*QUICK, "resume=true", **steps).test_accuracy[0] > first.test_accuracy[0] + 0.3
    with pytest.raises(InputError, match="feature=pick have changed"):
        load_model(first.run_id[0], **steps)
    assert len(load_runs()) == 2


def test_a_store_that_is_deleted_between_calls_is_made_anew(folder):
    sweep(*QUICK)
    (folder / "mlflow.db").unlink()
    shutil.rmtree(folder / "mlruns")
    sweep(*QUICK)
    assert statuses(folder) == ["FINISHED"]


def test_a_model_survives_pickling_and_mlflow(folder):
    import mlflow.sklearn

    signals = ("task=cbf", *SIGNALS), bumps(length=128)[0]
    for overrides, inputs in ((QUICK, np.arange(99)[:, None]), signals):
        model = load_model(sweep(*overrides).run_id[0])
        path = folder / f"model-{len(inputs)}"
        mlflow.sklearn.save_model(
            model, path, serialization_format="cloudpickle", pip_requirements=[]
        )
        for copy in (pickle.loads(pickle.dumps(model)), mlflow.pyfunc.load_model(path)):
            np.testing.assert_array_equal(copy.predict(inputs), model.predict(inputs))


def test_everything_works_against_a_server(folder):
    with mlflow_server(folder) as (url, _):
        run_id = sweep(*QUICK, f"tracking.uri={url}").run_id[0]
        rows = load_predictions(run_id[:8], "val", tracking_uri=url)
        assert len(rows) == 200
        assert set(load_model(run_id, tracking_uri=url).predict(rows[["integer"]].to_numpy())) == {
            0,
            1,
        }


def test_a_script_needs_no_guard_and_keeps_its_own_state(folder):
    script = """
        import logging, os, signal
        import mlflow
        from parity_bench import load_runs, search, sweep

        logging.basicConfig(filename="own.log", filemode="w", level="INFO")
        mlflow.set_tracking_uri("sqlite:///mlflow.db")

        def state():
            handlers = [signal.getsignal(number) for number in (signal.SIGINT, signal.SIGTERM)]
            logs = logging.root.handlers[:], logging.root.level, logging.getLogger("mlflow").level
            return handlers, logs, os.getcwd(), mlflow.active_run().info, mlflow.get_tracking_uri()

        with mlflow.start_run() as own:
            before = state()
            sweep("level=1,2", "protocol=holdout", "data.max=999")
            search("wavelet=glob(*)", "level=1,2", "data.max=999")
            load_runs()
            assert state() == before
            assert mlflow.get_run(own.info.run_id).data.metrics == {}
        print("once")
    """
    write_files(folder, {"script.py": script})
    assert subprocess.check_output([sys.executable, "script.py"], cwd=folder) == b"once\n"


def test_an_interrupt_keeps_what_is_finished(folder):
    ranges = "protocol.ranges=[[10001,10100]],[[10001,4294967295]]"
    # A shell starts background jobs with SIGINT ignored, and children inherit that.
    script = "import signal; signal.signal(signal.SIGINT, signal.default_int_handler); "
    script += f"import parity_bench; parity_bench.sweep('protocol=range_shift', '{ranges}')"
    with started([sys.executable, "-c", script], folder) as process:
        wait_for(lambda: statuses(folder)[1:] == ["FINISHED", "RUNNING"])
        process.send_signal(signal.SIGINT)
        assert "KeyboardInterrupt" in process.communicate(timeout=60)[1]
    assert statuses(folder)[1:] == ["FINISHED", "KILLED"]


def test_the_example_notebook_runs_in_a_real_kernel(folder):
    notebook = nbformat.read(ROOT / "examples/choose_a_wavelet.ipynb", 4)
    NotebookClient(notebook, timeout=240, resources={"metadata": {"path": str(folder)}}).execute()
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", ())]
    assert {"text/html", "image/png"} <= {
        kind for output in outputs for kind in output.get("data", ())
    }
    assert not [output for output in outputs if output.get("name") == "stderr"]
    assert "array(['healthy', 'worn'" in outputs[-1]["data"]["text/plain"]


def test_a_splitter_that_leaves_groups_out_is_ranked_kept_and_nests_a_search(folder):
    X, y, groups = subjects()
    given = {"X": X, "y": y, "groups": groups, "protocol": LeaveOneGroupOut()}
    runs = sweep("wavelet=haar,db2", "model=ridge", **given)
    assert sorted(load_predictions(runs.run_id[0]).row) == list(range(len(y)))
    assert load_runs()["rank"].notna().all()
    _, winner = search("wavelet=haar,db2", "model=ridge", **given)
    assert winner.params["wavelet"] in ("haar", "db2")
    assert len(load_predictions(winner.run_id)) == len(y)
    assert (
        load_model(winner.run_id, **given).predict(X).tolist() == winner.model.predict(X).tolist()
    )
