"""Sweeps through a real one-node Slurm, into a real MLflow server on PostgreSQL."""

import getpass
import os
import shutil
import signal
import socket
import subprocess
import tempfile
from contextlib import ExitStack
from pathlib import Path

import pandas as pd
import psycopg
import pytest
from support import (
    CLI,
    DYING,
    ENDLESS,
    QUICK,
    cli,
    cli_for,
    cli_process,
    free_port,
    mlflow_server,
    program,
    started,
    statuses,
    table_of,
    wait_for,
    write_files,
)

pytestmark = pytest.mark.xdist_group("cluster")

SLURM = "hydra/launcher=submitit_slurm"
GRID = ("-m", "wavelet=haar,db2", *QUICK)
SILENT = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
SLURM_CONF = """
ClusterName=test
SlurmctldHost={host}(127.0.0.1)
SlurmctldPort={controller_port}
SlurmdPort={node_port}
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
SlurmUser={user}
SlurmdUser={user}
AuthType=auth/munge
AuthInfo=socket={home}/munge.socket
StateSaveLocation={home}/state
SlurmdSpoolDir={home}/spool
SlurmctldPidFile={home}/slurmctld.pid
SlurmdPidFile={home}/slurmd.pid
SlurmctldLogFile={home}/slurmctld.log
SlurmdLogFile={home}/slurmd.log
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
MpiDefault=none
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SlurmdParameters=config_overrides
NodeName={host} NodeAddr=127.0.0.1 CPUs=2
PartitionName=test Nodes=ALL Default=YES State=UP
"""


@pytest.fixture(scope="module")
def database():
    programs = sorted(Path("/usr/lib/postgresql").glob("*/bin"))
    initdb, postgres, ready = (program(p, *programs) for p in ("initdb", "postgres", "pg_isready"))
    owner = {"user": "postgres"} if os.geteuid() == 0 else {}  # it refuses to run as root
    port = str(free_port())
    with tempfile.TemporaryDirectory() as home:
        if owner:
            shutil.chown(home, **owner)
        create = [initdb, "-D", "data", "-U", "mlflow", "--no-sync", "-E", "UTF8"]
        Path(home, "password").write_text("secret")
        create += ["--auth=scram-sha-256", "--pwfile=password"]
        subprocess.run(create, cwd=home, check=True, **SILENT, **owner)
        serve = [postgres, "-D", "data", "-h", "127.0.0.1", "-p", port, "-k", home]
        with started(serve, home, **SILENT, **owner):
            wait_for(lambda: subprocess.call([ready, "-q", "-h", "127.0.0.1", "-p", port]) == 0)
            yield f"postgresql://mlflow:secret@127.0.0.1:{port}"


@pytest.fixture(scope="module")
def server(database, tmp_path_factory):
    backend = f"{database}/postgres".replace("postgresql", "postgresql+psycopg2")
    with mlflow_server(tmp_path_factory.mktemp("server"), backend) as (url, _):
        yield {"MLFLOW_TRACKING_URI": url}


@pytest.fixture(scope="module")
def slurm():
    munged, controller, node = (program(p, "/usr/sbin") for p in ("munged", "slurmctld", "slurmd"))
    with tempfile.TemporaryDirectory() as name, ExitStack() as daemons:
        home = Path(name)
        home.chmod(0o755)
        (home / "spool").mkdir()
        (home / "munge.key").touch(0o600)
        (home / "munge.key").write_bytes(os.urandom(128))
        (home / "cgroup.conf").write_text("CgroupPlugin=cgroup/v1\n")
        (home / "slurm.conf").write_text(
            SLURM_CONF.format(
                host=socket.gethostname().partition(".")[0],
                user=getpass.getuser(),
                home=home,
                controller_port=free_port(),
                node_port=free_port(),
            )
        )
        settings = {"SLURM_CONF": str(home / "slurm.conf")}
        env = os.environ | settings
        files = [f"--{kind}-file={home}/munge.{kind}" for kind in ("key", "pid", "seed")]
        munge = [munged, "--foreground", f"--socket={home}/munge.socket", *files]
        daemons.enter_context(started(munge, home, **SILENT))
        wait_for((home / "munge.socket").exists)
        for daemon in (controller, node):
            daemons.enter_context(started([daemon, "-D"], home, env=env, **SILENT))
        state = ["sinfo", "--noheader", "--format=%t"]
        wait_for(lambda: b"idle" in subprocess.run(state, env=env, capture_output=True).stdout, 40)
        yield settings


def test_every_launcher_gives_the_same_table_and_the_server_reports_it(server, slurm, tmp_path):
    tables = {}
    for launcher in ("basic", "joblib", "submitit_slurm"):
        chosen = f"hydra/launcher={launcher}", f"tracking.experiment={launcher}"
        done = cli_for(launcher)(tmp_path, *GRID, *chosen, env=server | slurm)
        tables[launcher] = table_of(done.stdout)
    assert "db2" in tables["basic"]
    assert tables["joblib"] == tables["submitit_slurm"] == tables["basic"]
    assert list(tmp_path.glob("multirun/*/*/.submitit/*/*_submission.sh"))

    again = cli(tmp_path, *GRID, *chosen, "resume=true", env=server | slurm).stdout
    assert "2 reused" in again
    assert table_of(again) == tables["basic"]

    cli(tmp_path, "report", "--experiment", "submitit_slurm", env=server)
    assert list(pd.read_csv(tmp_path / "reports/runs.csv").wavelet) == ["db2", "haar"]
    assert list(pd.read_csv(tmp_path / "reports/pairs.csv").test) == ["McNemar"]
    assert not (tmp_path / "mlruns").exists()
    assert not (tmp_path / "mlflow.db").exists()


def queued(slurm):
    command = ["squeue", "--noheader", "--array", "--format=%j"]
    return subprocess.check_output(command, env=os.environ | slurm, text=True).split()


def test_slurm_gets_batches_and_a_killed_job_is_accounted_for(slurm, tmp_path):
    write_files(tmp_path, DYING)
    sweep = "-m", SLURM, "hydra.sweeper.max_batch_size=2", "transform=dying", "level=1,2,3"
    done = cli_process(tmp_path, *sweep, *QUICK, env=slurm, status=1)
    assert "2 runs stored" in done.stdout
    assert "1 of 3 jobs failed" in done.stderr
    assert len(list(tmp_path.glob("multirun/*/*/.submitit/*/*_submission.sh"))) == 2


def test_ctrl_c_cancels_this_commands_jobs_and_no_others(slurm, tmp_path):
    env = os.environ | slurm
    other = ["sbatch", "--parsable", "--hold", "--job-name=other", "--wrap=true"]
    number = subprocess.check_output(other, cwd=tmp_path, env=env, text=True).strip()
    with started([*CLI, "-m", SLURM, "level=1,2,3", *ENDLESS], tmp_path, env=env) as process:
        wait_for(lambda: "RUNNING" in statuses(tmp_path))
        process.send_signal(signal.SIGINT)
        process.communicate(timeout=60)
    assert queued(slurm) == ["other"]
    assert set(statuses(tmp_path)) == {"KILLED"}
    subprocess.run(["scancel", number], env=env, check=True)


def test_a_database_is_never_migrated_and_its_refusals_are_named(database, tmp_path):
    def sql(name, statement):
        with psycopg.connect(f"{database}/{name}", autocommit=True) as connection:
            cursor = connection.execute(statement)
            return cursor.fetchall() if cursor.description else None

    def refusal(uri, *command):
        return cli(tmp_path, *command, env={"MLFLOW_TRACKING_URI": uri}, status=1).stderr

    assert "user name or password" in refusal(
        f"{database}/postgres".replace("secret", "wrong"), "report"
    )
    assert "does not exist" in refusal(f"{database}/direct", "report")
    sql("postgres", "CREATE DATABASE direct")
    tables = "SELECT count(*) FROM pg_tables WHERE schemaname = 'public'"
    assert "not an MLflow database" in refusal(f"{database}/direct", "report")
    assert sql("direct", tables) == [(0,)]
    # MLflow keeps a database's artifacts in the folder that its process started in.
    cli_process(tmp_path, *QUICK, env={"MLFLOW_TRACKING_URI": f"{database}/direct"})
    sql("direct", "DROP TABLE webhook_events")
    before = sql("direct", tables)
    assert "older MLflow" in refusal(f"{database}/direct", *QUICK)
    assert sql("direct", tables) == before
