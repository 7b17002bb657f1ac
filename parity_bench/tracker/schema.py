"""Check a database before MLflow sees it: MLflow migrates what it opens, even to read it."""

from functools import cache
from pathlib import Path

from parity_bench.errors import StoreError
from parity_bench.tracker.location import VARIABLE, Location

_ELSEWHERE = f"name another store with {VARIABLE}, such as parity.db"


def check_schema(location: Location, may_be_empty: bool = False) -> None:
    """Refuse a database unless it has exactly the schema that the installed MLflow expects."""
    tables, revision = _inspect(location)
    if not tables and may_be_empty:
        return
    if revision is None or not {"experiments", "runs"} <= tables:
        raise StoreError(
            f"{location} is not an MLflow database. It is left as it is: {_ELSEWHERE}."
        )
    expected_tables, revisions = _expected()
    if revision not in revisions:
        raise StoreError(
            f"A newer MLflow wrote {location}. It is left as it is: upgrade parity-bench, or "
            f"{_ELSEWHERE}."
        )
    if revision != revisions[0] or not expected_tables <= tables:
        copy = "sqlite:///copy.db" if location.path else "URI_OF_THE_COPY"
        raise StoreError(
            f"An older MLflow wrote {location}, and could not open it again after an upgrade. It "
            f"is left as it is. Either {_ELSEWHERE}, or make a copy, run `mlflow db upgrade "
            f"{copy}` and name the copy."
        )


def _inspect(location: Location) -> tuple[set[str], str | None]:
    import sqlalchemy

    with sqlalchemy.create_engine(
        location.uri, poolclass=sqlalchemy.NullPool
    ).connect() as database:
        tables = set(sqlalchemy.inspect(database).get_table_names())
        if "alembic_version" not in tables:
            return tables, None
        return tables, database.scalar(sqlalchemy.text("SELECT version_num FROM alembic_version"))


@cache
def _expected() -> tuple[set[str], list[str]]:
    """MLflow's tables, and its schema revisions from the latest back."""
    from alembic.script import ScriptDirectory
    from mlflow.store import db_migrations
    from mlflow.store.db.utils import Base  # type: ignore[attr-defined]

    scripts = ScriptDirectory(str(Path(db_migrations.__file__).parent))
    return set(Base.metadata.tables), [script.revision for script in scripts.walk_revisions()]
