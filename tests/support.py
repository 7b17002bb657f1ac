"""Commands, real processes, stores and servers for the tests."""

import os
import re
import shutil
import socket
import sqlite3
import subprocess
import sys
import textwrap
import time
import urllib.request
from contextlib import closing, contextmanager, suppress
from functools import cache
from itertools import product
from pathlib import Path

import numpy as np
import psutil
import pytest
from in_process import as_a_process

ROOT = Path(__file__).parents[1]
CLI = [sys.executable, "-m", "parity_bench"]
QUICK = ("protocol=holdout", "clusterer=exact", "data.max=999")
# Minutes of work, for tests that interrupt it.
ENDLESS = ("protocol=range_shift", "clusterer=exact", "protocol.ranges=[[10001,4294967295]]")
# A transform that kills its own worker at level 1.
DYING = {
    "mine.py": """
        import os

        def raw(signals, level):
            if level == 1 and "SUBMITIT_EXECUTOR" in os.environ and len(signals) > 100:
                os.kill(os.getpid(), 9)
            return {"all": signals}
    """,
    "conf/transform/dying.yaml": "_target_: mine.raw",
}
SWEEP = ("-m", "wavelet=haar,db2", "boundary=zero,symmetric")


def job(*overrides, **objects):
    """A job as the commands build it. Each argument may hold several overrides."""
    from parity_bench.config.cache import JobCache
    from parity_bench.config.job import Job

    composer = _composer(Path.cwd(), Path("conf").is_dir())
    lines = [line for text in overrides for line in text.split()]
    return Job(composer.settings(lines), JobCache(composer.sources, objects))


def runs_of(*points, **axes):
    """Real runs that are never stored: each point with each combination of the axes."""
    from parity_bench.config.identity import identify
    from parity_bench.result.run import Run

    swept = [" ".join(map("{}={}".format, axes, own)) for own in product(*axes.values())]
    jobs = [job(*QUICK, point, more) for point in points for more in swept]
    return [Run(identify(one), one.bench.run(), str(at), started=at) for at, one in enumerate(jobs)]


@cache
def _composer(*where):
    from parity_bench.config.compose import Composer

    return Composer.open()


def write_files(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(textwrap.dedent(text))


def write_signals(path, signals, labels, **columns):
    """A table with a header, and a line for each signal."""
    import pandas as pd

    samples = pd.DataFrame(signals).add_prefix("X")
    pd.DataFrame({**columns, "label": labels}).join(samples).to_csv(path, index=False)


def bumps(rows=120, length=48, classes=2, seed=0, height=2.0):
    """Noise, with a bump in samples 12 to 17 whose height tells the class."""
    generator, labels = np.random.default_rng(seed), np.arange(rows) % classes
    signals = generator.normal(size=(rows, length))
    signals[:, 12:18] += height * labels[:, None]
    return signals, labels


def subjects(count=6, share=0.5, height=0.6):
    """Signals, labels and groups a, b, c, ...: each has 30 rows and a level of its own."""
    generator, groups = np.random.default_rng(0), np.arange(count).repeat(30)
    labels = (generator.random(len(groups)) < share).astype(int)
    signals = generator.normal(size=(len(groups), 32)) + generator.normal(size=(count, 1))[groups]
    signals[:, 12:18] += height * 2 * labels[:, None]
    return signals, labels, np.array(list("abcdefghijkl"))[groups]


def environment(**extra):
    """MLflow's server calls Docker if it finds it, so PATH holds this environment alone."""
    return os.environ | {"PATH": str(Path(sys.executable).parent)} | extra


def call(folder, *arguments, env=None):
    """Run a command in this process, whatever its exit status."""
    from parity_bench.cli.main import configure_logging, run

    with as_a_process(folder, ["parity-bench", *map(str, arguments)], env) as done:
        configure_logging()
        sys.exit(run(sys.argv[1:]))
    return done


def cli(folder, *arguments, status=0, env=None):
    """Run a command in this process, which saves seconds of imports."""
    return _checked(call(folder, *arguments, env=env), status)


def cli_process(folder, *arguments, status=0, env=None, **options):
    """Like `cli`, where the process matters: its start, its limits, or a launcher's workers.

    The thread that waits for a killed submitit job ends only with the process.
    """
    done = subprocess.run(
        [*CLI, *map(str, arguments)],
        cwd=folder,
        env=os.environ | (env or {}),
        capture_output=True,
        text=True,
        timeout=300,
        **options,
    )
    return _checked(done, status)


def cli_for(launcher):
    """`cli`, or `cli_process` for joblib, whose workers would stay for later tests."""
    return cli_process if launcher == "joblib" else cli


def _checked(done, status):
    """No command may print a traceback."""
    assert done.returncode == status, done.stdout + done.stderr
    assert "Traceback" not in done.stderr, done.stderr
    return done


@contextmanager
def started(command, folder, **options):
    """A process in a group of its own, ended with its children afterwards."""
    piped = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE} | options
    with subprocess.Popen(
        command, cwd=folder, text=True, start_new_session=True, **piped
    ) as process:
        try:
            yield process
        finally:
            kill_tree(process)


def kill_tree(process):
    with suppress(psutil.NoSuchProcess):
        if process.poll() is None:
            parent = psutil.Process(process.pid)
            for member in [parent, *parent.children(recursive=True)]:
                with suppress(psutil.NoSuchProcess):
                    member.kill()


def wait_for(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not (found := condition()):
        assert time.monotonic() < deadline, "gave up waiting"
        time.sleep(0.03)
    return found


def query(folder, sql, *arguments):
    path = Path(folder, "mlflow.db")
    if not path.exists():
        return []
    with closing(sqlite3.connect(path, timeout=60)) as database, database:
        return database.execute(sql, arguments).fetchall()


def statuses(folder):
    return [status for (status,) in query(folder, "SELECT status FROM runs ORDER BY start_time")]


def client(folder):
    from mlflow import MlflowClient

    from parity_bench.tracker.location import Location

    return MlflowClient(Location.sqlite(Path(folder, "mlflow.db")).uri)


def stored_runs(folder, experiment="parity-bench"):
    store = client(folder)
    return store.search_runs([store.get_experiment_by_name(experiment).experiment_id])


def table_of(output):
    """A sweep's closing table, without the line that says where it was stored."""
    return output.partition("\n\n")[0]


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def answers(url):
    try:
        with urllib.request.urlopen(url, timeout=2):
            return True
    except OSError:
        return False


@contextmanager
def mlflow_server(folder, backend="sqlite:///server.db"):
    """A tracking server on loopback that serves its artifacts."""
    port = free_port()
    command = [sys.executable, "-m", "mlflow", "server", "--backend-store-uri", backend]
    command += ["--artifacts-destination", "artifacts", "--workers", "1", "--port", str(port)]
    env = environment(MLFLOW_SERVER_ENABLE_JOB_EXECUTION="false")
    silent = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    with started([*command, "--host", "127.0.0.1"], folder, env=env, **silent) as process:
        wait_for(lambda: answers(f"http://127.0.0.1:{port}/health"))
        yield f"http://127.0.0.1:{port}", process


@contextmanager
def network_watch(folder):
    """An environment in which Python cannot connect out. The test fails if a process tries."""
    folder.mkdir()
    (folder / "sitecustomize.py").write_text(
        "import sys\n"
        f"log = open({str(folder / 'events')!r}, 'a', buffering=1)\n"
        "log.write('started\\n')\n"
        "def watch(event, arguments):\n"
        "    lookup = event in ('socket.getaddrinfo', 'socket.gethostbyname')\n"
        "    if event == 'socket.connect' or (lookup and arguments[0] != '127.0.0.1'):\n"
        "        log.write(f'{event} {arguments}\\n')\n"
        "        raise OSError('no network')\n"
        "sys.addaudithook(watch)\n"
    )
    # MLflow keeps its telemetry off by itself where it sees a test or CI.
    hidden = "PYTEST_CURRENT_TEST", "CI", "MLFLOW_DISABLE_TELEMETRY"
    yield {k: v for k, v in environment(PYTHONPATH=str(folder)).items() if k not in hidden}
    assert set((folder / "events").read_text().splitlines()) == {"started"}


def program(name, *more_folders):
    """A program's path. Without it the test is skipped, except in CI."""
    path = os.pathsep.join([os.environ["PATH"], *map(str, more_folders)])
    if found := shutil.which(name, path=path):
        return found
    return (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{name} is not installed")


def code_blocks(page, language):
    return re.findall(rf"(?ms)^```({language})\n(.*?)^```", Path(ROOT, page).read_text("utf-8"))
