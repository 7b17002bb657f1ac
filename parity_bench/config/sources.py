"""Where a command finds its YAML files, its plug-ins and the files that they name."""

import glob
import os
import sys
from dataclasses import dataclass, field
from functools import cached_property
from importlib import resources
from pathlib import Path

from parity_bench.errors import InputError
from parity_bench.options.files import CONF


@dataclass(frozen=True)
class Sources:
    """The working directory, Hydra's three flags as they were typed, and `hydra.searchpath`."""

    config_dir: str | None = None
    config_path: str | None = None
    config_name: str | None = None
    root: Path = field(default_factory=Path.cwd)
    search_path: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        for flag, folder in (("dir", self.config_dir), ("path", self.config_path)):
            if folder is not None and not (self.root / folder).is_dir():
                raise InputError(f"--config-{flag} {folder} is not a folder.")

    @cached_property
    def main(self) -> Path:
        """The folder that Hydra looks in first."""
        return (self.root / self.config_path).resolve() if self.config_path else CONF

    @cached_property
    def user_folders(self) -> list[Path]:
        """Those that add options to the built-in ones."""
        folders = [(self.root / name).resolve() for name in ("conf", self.config_dir) if name]
        folders += map(self._searched, self.search_path)
        return [f for f in dict.fromkeys(folders) if f.is_dir() and f not in (CONF, self.main)]

    def _searched(self, entry: str) -> Path:
        """The folder of `file://conf` or `pkg://mine.conf`."""
        if not entry.startswith("pkg://"):
            return (self.root / entry.removeprefix("file://")).resolve()
        try:
            return Path(str(resources.files(entry.removeprefix("pkg://").replace("/", "."))))
        except ImportError as error:
            raise InputError(f"hydra.searchpath names {entry}. {error}: install it.") from None

    @property
    def folders(self) -> list[Path]:
        return list(dict.fromkeys([self.main, CONF, *self.user_folders]))

    @property
    def import_folders(self) -> list[Path]:
        named = [(self.root / f).resolve() for f in (self.config_dir, self.config_path) if f]
        return [self.root, *(place for folder in named for place in (folder, folder.parent))]

    @property
    def flags(self) -> list[str]:
        typed = {"dir": self.config_dir, "path": self.config_path, "name": self.config_name}
        words = [word for flag, v in typed.items() if v for word in (f"--config-{flag}", v)]
        if self.search_path:
            words.append(f"hydra.searchpath={list(self.search_path)}")
        return words

    def allow_imports(self) -> None:
        sys.path.extend(str(f) for f in self.import_folders if str(f) not in sys.path)


def names_file(key: str) -> bool:
    """Whether a built-in option's key may name a file."""
    return key.endswith("path") or key == "events"


def is_there(path: Path) -> bool:
    """A pattern with * is there if it matches anything."""
    pattern = "*".join(map(glob.escape, str(path).split("*")))
    return any(glob.iglob(pattern, recursive=True))  # noqa: PTH207 (Path.glob takes no absolute one)


def plain_path(name: object, root: Path) -> object:
    """One spelling of a path: without `./`, and from `root` if it lies below that."""
    if not isinstance(name, str):
        return name
    whole = Path(os.path.normpath(root / os.path.expanduser(name)))  # noqa: PTH111 (it never raises)
    return str(whole.relative_to(root)) if whole.is_relative_to(root) else os.path.normpath(name)
