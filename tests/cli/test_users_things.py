"""The user's database, experiments and files stay as they were."""

import shutil
import sqlite3
from contextlib import closing

import pytest
from support import QUICK, cli, client, free_port, query

from parity_bench.errors import InputError
from parity_bench.pages import output

COMMANDS = [
    QUICK,
    ["report"],
    ["reproduce"],
    ["search", "level=1,2"],
    ["ui", "--port", free_port()],
    ["verify", "abc"],
]


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.fixture(scope="module")
def older_store(tmp_path_factory):
    """A store with the schema of MLflow 2.22, built by MLflow's own migrations."""
    import sqlalchemy
    from alembic import command
    from mlflow.store.db.utils import InitialBase, _get_alembic_config

    path = tmp_path_factory.mktemp("older") / "mlflow.db"
    InitialBase.metadata.create_all(sqlalchemy.create_engine(f"sqlite:///{path}"))
    command.upgrade(_get_alembic_config(f"sqlite:///{path}"), "0584bdc529eb")
    return path


@pytest.mark.parametrize("command", COMMANDS, ids=lambda command: command[0])
def test_no_command_migrates_an_older_store(older_store, tmp_path, command):
    shutil.copy(older_store, tmp_path)
    message = cli(tmp_path, *command, status=1).stderr
    assert "another store" in message
    assert "make a copy, run `mlflow db upgrade" in message
    assert (tmp_path / "mlflow.db").read_bytes() == older_store.read_bytes()


def test_a_store_that_lacks_a_table_and_a_foreign_database_gain_none(folder):
    query(folder, "DROP TABLE webhook_events")
    with closing(sqlite3.connect(folder / "shop.db")) as database:
        database.execute("CREATE TABLE orders (id)")
    before = contents(folder)
    assert "older MLflow" in cli(folder, "report", status=1).stderr
    assert "not an MLflow" in cli(folder, "report", "--tracking-uri", "shop.db", status=1).stderr
    assert contents(folder) == before


def test_the_users_experiments_keep_their_artifact_locations(folder):
    store = client(folder)
    store.create_experiment("remote", "s3://bucket/mlruns/2")
    store.create_experiment("local", str(folder / "mine/mlruns/3"))
    everything = "SELECT * FROM experiments LEFT JOIN experiment_tags USING (experiment_id)"
    before = query(folder, everything)
    refused = cli(folder, *QUICK, "tracking.experiment=remote", status=1)
    assert "another tracking.experiment" in refused.stderr
    cli(folder, *QUICK, "tracking.experiment=local")
    assert query(folder, everything) == before
    assert list(folder.glob("mine/mlruns/3/*/artifacts/evaluations.json"))


@pytest.mark.parametrize(
    ("command", "name"),
    [(["report", "--experiment", "earlier"], "runs.csv"), (["explain", *QUICK], "explain.md")],
)
def test_the_users_files_are_refused_before_anything_is_written(folder, command, name):
    (folder / "paper").mkdir()
    (folder / "paper" / name).write_text("mine")
    assert name in cli(folder, *command, "--out", "paper", status=2).stderr
    assert contents(folder / "paper") == {folder / "paper" / name: b"mine"}


def test_only_unchanged_files_of_ours_are_replaced_or_removed(tmp_path):
    output.write(tmp_path, "report", {"report.md": b"1", "figures/a.png": b"a", "b.png": b"b"})
    (tmp_path / "b.png").write_bytes(b"retouched")
    output.write(tmp_path, "report", {"report.md": b"2"})
    assert not (tmp_path / "figures/a.png").exists()
    assert (tmp_path / "b.png").read_bytes() == b"retouched"
    (tmp_path / "report.md").write_bytes(b"2, and my remarks")
    before = contents(tmp_path)
    with pytest.raises(InputError, match=r"report\.md.*--out"):
        output.write(tmp_path, "report", {"report.md": b"3", "new.csv": b""})
    assert contents(tmp_path) == before
