"""The few things that are done to a SQLite store without MLflow."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from parity_bench.errors import StoreError

ARTIFACTS = "mlruns"


def latest_experiment(path: Path) -> int:
    """The id of the experiment with the newest run. A file that is no store is refused.

    MLflow would add its tables to any database that it is given.
    """
    newest = "SELECT experiment_id FROM runs ORDER BY start_time DESC LIMIT 1"
    try:
        with _transaction(path) as database:
            database.execute("SELECT version_num FROM alembic_version")
            return int((database.execute(newest).fetchone() or [0])[0])
    except sqlite3.DatabaseError as error:
        if error.sqlite_errorcode not in (sqlite3.SQLITE_NOTADB, sqlite3.SQLITE_ERROR):
            raise StoreError(f"Cannot read {path}: {error}. Check the file and its disk.") from None
        raise StoreError(
            f"{path} is not an MLflow database. Move it away, or name another store."
        ) from None


def make_artifacts_relative(path: Path, experiment_id: str) -> None:
    """MLflow stores an absolute folder, which breaks when the store moves. Only SQL can mend it."""
    with _transaction(path) as database:
        database.execute(
            """UPDATE experiments SET artifact_location = :folder WHERE experiment_id = :id AND (
                artifact_location LIKE '%/' || :folder
                OR artifact_location LIKE 'mlflow-artifacts:%'  -- made in the UI, and still empty
                AND NOT EXISTS (SELECT 1 FROM runs WHERE experiment_id = :id)
            )""",
            {"folder": f"{ARTIFACTS}/{experiment_id}", "id": experiment_id},
        )


@contextmanager
def _transaction(path: Path) -> Iterator[sqlite3.Connection]:
    with closing(sqlite3.connect(path, timeout=60)) as database, database:
        yield database
