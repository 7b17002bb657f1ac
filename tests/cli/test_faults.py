"""Crowds, signals, moves and broken stores, with real processes."""

import os
import resource
import signal
import socket
from contextlib import ExitStack, closing

import pandas as pd
import psutil
import pytest
from support import (
    CLI,
    ENDLESS,
    QUICK,
    cli,
    cli_process,
    client,
    free_port,
    kill_tree,
    mlflow_server,
    network_watch,
    query,
    started,
    statuses,
    table_of,
    wait_for,
)

from parity_bench import load_runs

LONG_SWEEP = ("-m", "encoding.lsb_position=range(32)", *QUICK)


def names(folder, experiment="parity-bench"):
    """Loading reads each run's artifacts, so these runs are whole."""
    return sorted(load_runs(experiment, tracking_uri=str(folder / "mlflow.db")).name)


def test_eight_processes_in_an_empty_folder(tmp_path):
    with ExitStack() as stack:
        processes = [
            stack.enter_context(started([*CLI, "-m", f"level={level}", *QUICK], tmp_path))
            for level in range(1, 9)
        ]
        assert [(p.communicate()[1], p.returncode) for p in processes] == [("", 0)] * 8
    assert statuses(tmp_path) == ["FINISHED"] * 8
    assert len(names(tmp_path)) == len(list(tmp_path.glob("multirun/*/*/0"))) == 8


@pytest.mark.parametrize(
    ("number", "extra"),
    [
        (signal.SIGINT, ()),
        (signal.SIGTERM, ()),
        (signal.SIGTERM, ("-m", "hydra/launcher=joblib")),
        (signal.SIGKILL, ()),
    ],
)
def test_a_signal_ends_the_run_as_killed(folder, number, extra):
    with started([*CLI, *ENDLESS, *extra], folder) as process:
        wait_for(lambda: "RUNNING" in statuses(folder))
        # A terminal sends Ctrl-C to the whole group.
        (os.killpg if number == signal.SIGINT else os.kill)(process.pid, number)
        _, errors = process.communicate(timeout=60)
    assert process.returncode in (128 + number, -signal.SIGKILL)
    assert "Traceback" not in errors
    assert statuses(folder) == ["FINISHED", "KILLED"]


def test_a_killed_search_leaves_no_process(folder):
    with started([*CLI, "search"], folder) as process:
        wait_for(lambda: len(psutil.Process(process.pid).children()) > 2)
        process.kill()
        process.communicate(timeout=60)  # returns once no process holds its pipes
    assert statuses(folder) == ["FINISHED"]


def test_sigkill_while_the_store_is_built_or_filled_then_resume(tmp_path):
    for moment in (
        lambda: any(path.stat().st_size for path in tmp_path.glob("mlruns/.building-*.db")),
        lambda: statuses(tmp_path).count("FINISHED") >= 3,
    ):
        with started([*CLI, *LONG_SWEEP], tmp_path) as process:
            wait_for(moment)
            kill_tree(process)
    finished = len(names(tmp_path))
    assert 3 <= finished == statuses(tmp_path).count("FINISHED") < 32

    printed = cli(tmp_path, *LONG_SWEEP, "resume=true").stdout
    assert f"32 runs ({finished} reused)" in printed
    assert len(names(tmp_path)) == statuses(tmp_path).count("FINISHED") == 32
    assert table_of(printed) == table_of(cli(tmp_path, *LONG_SWEEP).stdout)
    assert not list(tmp_path.glob("mlruns/.building*"))


def test_a_moved_folder_with_an_awkward_name(tmp_path):
    old, new, elsewhere = (tmp_path / name for name in ("a b?c%20é", "d%20e?f ü", "elsewhere"))
    old.mkdir()
    elsewhere.mkdir()
    cli(old, *QUICK, "wavelet=haar")
    old.rename(new)
    cli(elsewhere, *QUICK, env={"MLFLOW_TRACKING_URI": f"sqlite:///{new}/mlflow.db"})
    cli(elsewhere, "report", "--tracking-uri", f"sqlite:///../{new.name}/mlflow.db")
    assert len(pd.read_csv(elsewhere / "reports/pairs.csv")) == 1
    assert sorted(tmp_path.iterdir()) == [new, elsewhere]
    assert sorted(path.name for path in elsewhere.iterdir()) == ["outputs", "reports"]


def test_a_deleted_experiment_stops_the_work(folder):
    client(folder).delete_experiment("1")
    done = cli(folder, *ENDLESS, "tracking.experiment=earlier", status=1)
    assert "mlflow experiments restore -x 1" in done.stderr


@pytest.mark.parametrize(
    "change",
    [
        "UPDATE tags SET value = '4' WHERE key = 'parity_bench.format'",
        "UPDATE alembic_version SET version_num = 'ffffffffffff'",
    ],
)
def test_a_store_from_a_newer_release(folder, refusal, change):
    query(folder, change)
    assert "pgrade parity-bench" in refusal("report", "--experiment", "earlier", cwd=folder)
    assert "pgrade parity-bench" in cli(folder, "tracking.experiment=earlier", status=1).stderr
    assert statuses(folder) == ["FINISHED"]


def test_a_file_that_is_no_store_is_left_alone(tmp_path, refusal):
    (tmp_path / "mlflow.db").write_text("my notes")
    assert "not an MLflow database" in refusal("report")
    assert (tmp_path / "mlflow.db").read_text() == "my notes"


def test_artifacts_on_another_host_are_never_fetched(folder, refusal):
    with socket.create_server(("127.0.0.1", 0)) as other:
        other.setblocking(False)
        query(
            folder, "UPDATE runs SET artifact_uri = ?", f"http://127.0.0.1:{other.getsockname()[1]}"
        )
        assert "outside the store" in refusal("report", "--experiment", "earlier", cwd=folder)
        with pytest.raises(BlockingIOError):
            other.accept()


def without_roots_privileges():
    """Root ignores permissions, unless the child loses CAP_DAC_OVERRIDE before it starts."""
    if os.geteuid() == 0:
        import ctypes

        ctypes.CDLL(None).prctl(24, 1)


def test_a_read_only_folder_can_be_reported_but_not_run_in(folder, tmp_path):
    for path in [folder, *folder.rglob("*")]:
        path.chmod(0o555)
    done = cli_process(folder, *QUICK, status=1, preexec_fn=without_roots_privileges)
    assert "writable" in done.stderr
    report = "report", "--experiment", "earlier", "--out", tmp_path / "out"
    cli_process(folder, *report, preexec_fn=without_roots_privileges)
    for path in [folder, *folder.rglob("*")]:
        path.chmod(0o755)


def test_a_disk_that_fills(folder):
    room = (folder / "mlflow.db").stat().st_size + 60_000

    def limit_file_size():
        resource.setrlimit(resource.RLIMIT_FSIZE, (room, room))

    done = cli_process(folder, *LONG_SWEEP, status=1, preexec_fn=limit_file_size)
    assert f"{len(names(folder))} of 32 runs are stored" in done.stderr
    assert "disk has room" in done.stderr
    assert "resume=true" in done.stderr


@pytest.mark.parametrize("silent", [False, True])
def test_an_unreachable_server_is_reported_before_the_work(tmp_path, silent):
    with closing(socket.create_server(("127.0.0.1", 0))) as mute:
        port = mute.getsockname()[1] if silent else free_port()
        uri = f"http://me:hunter2@127.0.0.1:{port}"
        done = cli(tmp_path, *ENDLESS, status=1, env={"MLFLOW_TRACKING_URI": uri})
    assert f"me:***@127.0.0.1:{port}: the server does not answer" in done.stderr
    assert list(tmp_path.iterdir()) == []


def test_a_server_with_a_password_that_goes_away(tmp_path):
    with mlflow_server(tmp_path) as (url, server):
        env = {"MLFLOW_TRACKING_URI": url.replace("//", "//me:hunter2@")}
        env["MINE"] = env["MLFLOW_TRACKING_URI"]
        launched = "-m", "hydra/launcher=submitit_local", "tracking.uri=${oc.env:MINE}"
        done = [cli(tmp_path, *QUICK, *launched, env=env), cli(tmp_path, "report", env=env)]
        printed = "".join(one.stdout + one.stderr for one in done)
        with started([*CLI, *LONG_SWEEP], tmp_path, env=os.environ | env) as process:
            wait_for(lambda: len(list(tmp_path.glob("artifacts/*/*"))) >= 4)
            kill_tree(server)
            output, errors = process.communicate(timeout=60)
    assert process.returncode == 1
    assert "of 32 runs are stored" in errors
    assert "resume=true" in errors
    assert "Traceback" not in errors
    assert "hunter2" not in printed + output + errors
    files = [path for path in tmp_path.rglob("*") if path.is_file()]
    assert [path for path in files if b"hunter2" in path.read_bytes()] == []


def test_no_command_opens_a_network_connection(folder, tmp_path):
    with network_watch(tmp_path / "watch") as env:
        for arguments in (QUICK, ["report"]):
            with started([*CLI, *arguments], folder, env=env) as process:
                assert process.wait() == 0
