"""Sweeps through a real one-node Slurm, into a real MLflow server on PostgreSQL."""

import getpass
import os
import shutil
import socket
import subprocess
import tempfile
from contextlib import ExitStack
from pathlib import Path

import pandas as pd
import pytest
from support import QUICK, cli, free_port, mlflow_server, program, started, table_of, wait_for

pytestmark = pytest.mark.cluster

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
def server():
    programs = sorted(Path("/usr/lib/postgresql").glob("*/bin"))
    initdb, postgres, ready = (program(p, *programs) for p in ("initdb", "postgres", "pg_isready"))
    owner = {"user": "postgres"} if os.geteuid() == 0 else {}  # it refuses to run as root
    port = str(free_port())
    with tempfile.TemporaryDirectory() as home:
        if owner:
            shutil.chown(home, **owner)
        create = [initdb, "-D", "data", "-U", "mlflow", "--no-sync", "-E", "UTF8"]
        subprocess.run(create, cwd=home, check=True, **SILENT, **owner)
        serve = [postgres, "-D", "data", "-h", "127.0.0.1", "-p", port, "-k", home]
        with started(serve, home, **SILENT, **owner):
            wait_for(lambda: subprocess.call([ready, "-q", "-h", "127.0.0.1", "-p", port]) == 0)
            backend = f"postgresql+psycopg2://mlflow@127.0.0.1:{port}/postgres"
            with mlflow_server(home, backend) as (url, _):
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
        tables[launcher] = table_of(cli(tmp_path, *GRID, *chosen, env=server | slurm).stdout)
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
