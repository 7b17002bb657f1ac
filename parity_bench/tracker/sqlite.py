"""The one thing that is done to a SQLite store without MLflow."""

import sqlite3
from contextlib import closing
from pathlib import Path

ARTIFACTS = "mlruns"


def make_artifacts_relative(path: Path, experiment_id: str) -> None:
    """MLflow stores an absolute folder, which breaks when the store moves. Only SQL can mend it.

    This is for experiments that parity-bench made, and never for a user's own.
    """
    with closing(sqlite3.connect(path, timeout=60)) as database, database:
        database.execute(
            "UPDATE experiments SET artifact_location = :folder "
            "WHERE experiment_id = :id AND artifact_location LIKE '%/' || :folder",
            {"folder": f"{ARTIFACTS}/{experiment_id}", "id": experiment_id},
        )
