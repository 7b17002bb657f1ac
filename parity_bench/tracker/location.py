"""Where a store is. Passwords stop here: no location prints one."""

import os
import re
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import quote, unquote, urlsplit

from parity_bench.errors import InputError

VARIABLE = "MLFLOW_TRACKING_URI"
DEFAULT_EXPERIMENT = "parity-bench"
STUDIES_EXPERIMENT = "parity-bench-reproduce"
# MLflow reads these when it is imported, and so does its UI.
QUIET_MLFLOW = {
    "MLFLOW_DISABLE_TELEMETRY": "true",
    "MLFLOW_MODEL_CATALOG_URI": "",  # or it may fetch a list of language models
    "MLFLOW_DISABLE_AGENT_HINT": "1",
    "MLFLOW_SUPPRESS_PRINTING_URL_TO_STDOUT": "true",
}

_PASSWORD = re.compile(r"(?i)://[^/:\s]*:(?P<a>\S+)@|[?&;](?:password|pwd)=(?P<b>[^&;\s]+)")
_SERVERS = ("http", "https", "postgresql", "mysql", "mssql")


@dataclass(frozen=True)
class Location:
    """A SQLite file, or the URI of a server."""

    uri: str = field(repr=False)
    path: Path | None = None

    @classmethod
    def find(cls, uri: str | None = None) -> "Location":
        """The store that `uri` names, or else the environment, or else mlflow.db here."""
        uri = str(uri or os.environ.get(VARIABLE) or "mlflow.db")
        if uri.startswith("sqlite:///"):
            return cls.sqlite(_sqlite_path(uri.removeprefix("sqlite:///")))
        scheme, separator, rest = uri.partition("://")
        if not separator and uri.endswith(".db"):
            return cls.sqlite(Path(uri))
        if re.match("databricks($|[:-])", uri):
            raise InputError(
                "Databricks is not supported as a store. Name a SQLite file (sqlite:///mlflow.db) "
                "or an MLflow server (http://host:5000)."
            )
        if not separator or scheme.partition("+")[0] not in _SERVERS:
            shown = str(cls(uri)).rpartition("@")[2]
            is_folder = not separator or scheme == "file"
            why = " MLflow no longer takes a plain folder." if is_folder else ""
            raise InputError(
                f"{shown} is not a tracking store. Name a SQLite file (sqlite:///mlflow.db) or a "
                f"server (http://host:5000).{why}"
            )
        if "@" in rest and not _parses_whole(uri):
            raise InputError(f"Percent-encode the special characters of {VARIABLE}'s password.")
        return cls(uri)

    @classmethod
    def sqlite(cls, path: Path) -> "Location":
        path = path.expanduser().resolve()
        return cls(f"sqlite:///{quote(path.as_posix(), safe='/:')}", path)

    @property
    def is_http(self) -> bool:
        return self.uri.startswith("http")

    @property
    def is_loopback(self) -> bool:
        return urlsplit(self.uri).hostname in ("localhost", "127.0.0.1", "::1")

    def check_exists(self) -> None:
        """For commands that only read: they never create a store."""
        if self.path and not self.path.is_file():
            raise InputError(
                f"There is no store at {self}. Run `parity-bench` first, or name a store with "
                "--tracking-uri."
            )

    @property
    def has_password(self) -> bool:
        return bool(_PASSWORD.search(self.uri))

    def seen_from_store(self, folder: Path) -> str:
        """Relative to a SQLite file, so that both can move together."""
        return os.path.relpath(folder.resolve(), self.path.parent) if self.path else str(folder)

    def __str__(self) -> str:
        return self.redact(str(self.path or self.uri))

    def redact(self, text: str) -> str:
        """`text` without this location's password."""
        for match in _PASSWORD.finditer(self.uri):
            secret = match["a"] or match["b"]
            text = text.replace(secret, "***").replace(unquote(secret), "***")
        return text


def refuse_password(argument: str) -> None:
    """Hydra saves its overrides, and any user of the machine can list a command's arguments."""
    if _PASSWORD.search(argument):
        raise InputError(
            "An argument holds a password, which would be saved with the run's files. Put the "
            f"URI in the environment variable {VARIABLE} instead."
        )


def _parses_whole(uri: str) -> bool:
    try:
        parts = urlsplit(uri)
    except ValueError:
        return False
    return "@" not in parts.path + parts.query + parts.fragment


def _sqlite_path(text: str) -> Path:
    """People type paths as they are, and programs quote them. The folder that exists decides."""
    folder, _, name = text.rpartition("/")
    typed = Path(folder or text[: text.startswith("/")], name.partition("?")[0])
    decoded = Path(unquote(str(typed)))
    return typed if typed.exists() or (typed.parent.is_dir() and not decoded.exists()) else decoded
