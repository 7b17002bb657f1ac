"""What is done to a SQLite store without MLflow."""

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


def locate_model(path: Path, model_id: str, folder: Path) -> None:
    """Give a model that parity-bench has just logged an absolute folder, as MLflow would have."""
    with closing(sqlite3.connect(path, timeout=60)) as database, database:
        database.execute(
            "UPDATE logged_models SET artifact_location = ? WHERE model_id = ?",
            (folder.absolute().as_uri(), model_id),
        )
