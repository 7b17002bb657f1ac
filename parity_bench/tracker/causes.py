"""Why a store failed, and what cures it."""

from collections.abc import Iterator
from contextlib import contextmanager

from parity_bench.errors import InputError, StoreError
from parity_bench.tracker.location import VARIABLE, Location

# Words in a driver's message, and what they mean. Most also speak of a connection, so that is last.
_SERVER_CAUSES = (
    (
        ("certificate",),
        "its TLS certificate is not trusted. Name the file of its authority in "
        "MLFLOW_TRACKING_SERVER_CERT_PATH (for a database, in sslrootcert), or renew it.",
    ),
    (("sslerror", "support ssl"), f"it does not speak TLS. Correct the scheme in {VARIABLE}."),
    (
        ("authentication failed", "no password", "access denied", "code 401", "code 403"),
        f"it refused the user name or password. Correct them in {VARIABLE}.",
    ),
    (('database "', 'role "'), f"{{cause}}. Create it, or correct {VARIABLE}."),
    (("no module named",), "{cause}. Install it; PostgreSQL's comes with the extra [postgres]."),
    (
        ("resolve", "translate host name"),
        f"its host name is unknown. Correct {VARIABLE}.",
    ),
    (
        ("refused", "timed out", "timeout", "connection aborted", "connection reset", "no route"),
        f"the server does not answer. Start it, or correct {VARIABLE}.",
    ),
)


@contextmanager
def explained(location: Location) -> Iterator[None]:
    """Turn whatever MLflow, SQLite, the network or the disk raises into a short `StoreError`."""
    try:
        yield
    except (InputError, StoreError):
        raise
    except Exception as error:
        cause = location.redact(" ".join(str(error).split()))
        cause = cause.partition(" [SQL:")[0].partition(" (Background on")[0]
        raise StoreError(f"Cannot use the store {location}: {_cure(location, cause)}") from None


def _cure(location: Location, cause: str) -> str:
    if "not a database" in cause:
        return "it is not an MLflow database. Move it away, or name another store."
    if location.path:
        return f"{cause[:200]}. Check that its folder is writable and its disk has room."
    short = cause.rpartition("FATAL: ")[2][:200]
    for words, cure in _SERVER_CAUSES:
        if any(word in cause.lower() for word in words):
            return cure.format(cause=short)
    return f"{short}. Check the server, and {VARIABLE}."
