"""What a command says was stored is what was stored."""

import os
import signal
import ssl
import subprocess
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pandas as pd
import psutil
import pytest
from support import (
    CLI,
    DYING,
    ENDLESS,
    QUICK,
    cli,
    cli_process,
    mlflow_server,
    program,
    started,
    statuses,
    stored_runs,
    wait_for,
    write_files,
)

LOCAL = "hydra/launcher=submitit_local"
WITHOUT_VARIABLE = "+hydra.launcher.setup=['unset MLFLOW_TRACKING_URI']"


def test_a_worker_without_the_variable_writes_to_the_commands_server_or_says_why_not(tmp_path):
    with mlflow_server(tmp_path) as (url, _):
        sweep = "-m", LOCAL, WITHOUT_VARIABLE, *QUICK
        done = cli_process(tmp_path, *sweep, env={"MLFLOW_TRACKING_URI": url})
        assert "1 run stored" in done.stdout
        secret = {"MLFLOW_TRACKING_URI": url.replace("//", "//me:hunter2@")}
        assert "lacks the password" in cli_process(tmp_path, *sweep, env=secret, status=1).stderr
    assert len(list(tmp_path.glob("artifacts/*/*"))) == 1
    assert not list(tmp_path.rglob("mlflow.db"))


def test_every_job_is_accounted_for_when_one_is_killed(folder):
    write_files(folder, DYING)
    done = cli_process(folder, "-m", LOCAL, "transform=dying", "level=1,2,3", *QUICK, status=1)
    assert "2 runs stored" in done.stdout
    assert "1 of 3 jobs failed" in done.stderr
    assert "level=1 protocol=holdout clusterer=exact data.max=999: It was killed" in done.stderr
    assert "RUNNING" not in statuses(folder)


def test_local_jobs_start_in_batches_and_ctrl_c_cancels_them(folder):
    command = [*CLI, "-m", LOCAL, "hydra.sweeper.max_batch_size=1", "level=1,2", *ENDLESS]
    with started(command, folder) as process:
        wait_for(lambda: "RUNNING" in statuses(folder))
        family = psutil.Process(process.pid).children(recursive=True)
        process.send_signal(signal.SIGINT)  # to the command alone
        process.communicate(timeout=60)
    assert len(list(folder.glob("multirun/*/*/.submitit/*/*_submitted.pkl"))) == 1
    assert statuses(folder) == ["FINISHED", "KILLED"]
    assert not [p for p in family if p.is_running() and p.status() != psutil.STATUS_ZOMBIE]


def test_a_closed_pipe_ends_quietly_after_the_winner_is_stored(folder):
    reader, writer = os.pipe()
    os.close(reader)
    with started([*CLI, "search", "level=1,2", "data.max=999"], folder, stdout=writer) as process:
        assert process.communicate(timeout=120)[1] == ""
    os.close(writer)
    assert [run.info.status for run in stored_runs(folder)] == ["FINISHED"]


def test_a_run_with_truncated_predictions_is_left_out_and_counted(folder):
    cli(folder, "-m", "level=1,2,3", *QUICK)
    files = [folder / run.info.artifact_uri / "predictions_test.csv" for run in stored_runs(folder)]
    files[0].write_text("".join(files[0].read_text().splitlines(True)[:50]))
    files[1].write_text(files[1].read_text()[:333])
    assert "2 with missing or damaged artifacts" in cli(folder, "report").stdout
    assert len(pd.read_csv(folder / "reports/runs.csv")) == 1
    assert "3 runs (1 reused)" in cli(folder, "-m", "level=1,2,3", *QUICK, "resume=true").stdout


def test_a_certificate_that_is_not_trusted_is_named(tmp_path):
    request = "req -x509 -newkey rsa:2048 -nodes -keyout key -out cert -subj /CN=test"
    subprocess.run(
        [program("openssl"), *request.split()], cwd=tmp_path, check=True, capture_output=True
    )
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(tmp_path / "cert", tmp_path / "key")
    with HTTPServer(("127.0.0.1", 0), BaseHTTPRequestHandler) as server:
        server.socket = context.wrap_socket(server.socket, server_side=True)
        threading.Thread(target=server.serve_forever, daemon=True).start()
        done = cli(
            tmp_path,
            "report",
            "--tracking-uri",
            f"https://127.0.0.1:{server.server_port}",
            status=1,
        )
        server.shutdown()
    assert "certificate is not trusted" in done.stderr


@pytest.mark.parametrize("uri", ["databricks", "databricks://profile"])
def test_databricks_is_refused_by_name(refusal, uri):
    assert "Databricks is not supported" in refusal("report", "--tracking-uri", uri)


def test_an_edited_plug_in_is_never_tested_against_its_old_self(folder):
    first = "import helper\ndef f(band): return helper.g(band)"
    files = {"plug/conf/feature/mine.yaml": "_target_: mine.f", "plug/mine.py": first}
    write_files(folder, files | {"helper.py": "def g(band): return abs(band).mean(axis=1)"})
    sweep = "-m", "--config-dir", "plug/conf", "feature=mine", "resume=true", *QUICK
    cli(folder, *sweep, "wavelet=db2,sym2")
    original = (folder / "helper.py").read_text()
    write_files(folder, {"helper.py": "def g(band): return band[:, -1]"})
    assert "reused" not in cli(folder, *sweep, "wavelet=db2").stdout
    write_files(folder, {"helper.py": original})
    assert "2 reused" in cli(folder, *sweep, "wavelet=db2,sym2").stdout

    cli(folder, "report")
    assert len(pd.read_csv(folder / "reports/runs.csv")) == 3
    assert pd.read_csv(folder / "reports/pairs.csv").difference.tolist() == [0]
    assert "ran with 2 versions" in (folder / "reports/report.md").read_text("utf-8")
    cli(folder, "report", "--sweep", "last")
    assert pd.read_csv(folder / "reports/runs.csv").test_accuracy.nunique() == 1
