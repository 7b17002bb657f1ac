"""A frozen model with what it needs in another place: the user's code, and installed packages."""

import io
import sys
from importlib.metadata import packages_distributions
from pathlib import Path
from types import FunctionType, ModuleType
from typing import Any

import cloudpickle

from parity_bench.config.modules import imported_by, is_installed, source_files
from parity_bench.config.sources import Sources
from parity_bench.errors import InputError, describe
from parity_bench.result.run import Frozen


class _Pickler(cloudpickle.Pickler):  # type: ignore[misc]
    """Notes the top-level module of each function, class and module that it meets."""

    def __init__(self, file: io.BytesIO) -> None:
        super().__init__(file)
        self.modules: set[str] = set()

    def reducer_override(self, value: Any) -> Any:
        if isinstance(value, FunctionType | type | ModuleType):
            name = value.__name__ if isinstance(value, ModuleType) else value.__module__
            self.modules.add(str(name).partition(".")[0])
        return super().reducer_override(value)


def packed(model: Any, sources: Sources) -> Frozen:
    pickler = _Pickler(pickled := io.BytesIO())
    try:
        pickler.dump(model)
    except Exception as error:
        raise InputError(
            f"The model cannot be pickled: {describe(error)}. Leave out tracking.log_model."
        ) from None
    names = pickler.modules - {"__main__", "parity_bench", *sys.stdlib_module_names}
    installed = {name for name in names if _is_installed(name)}
    files = {file for name in names - installed for file in source_files(name, sources)}
    installed |= {name for file in files if file.suffix == ".py" for name in imported_by(file)}
    owners = packages_distributions()
    packages = {
        package for name in installed - {"parity_bench"} for package in owners.get(name, ())
    }
    code = sorted({str(_top(file, sources)) for file in files})
    return Frozen(pickled.getvalue(), code, sorted(packages))


def _is_installed(module: str) -> bool:
    file = getattr(sys.modules.get(module), "__file__", None)
    return file is not None and is_installed(Path(file))


def _top(file: Path, sources: Sources) -> Path:
    """The module or package that holds this file."""
    roots = {*sources.import_folders, *(Path(entry).resolve() for entry in sys.path)}
    inside = (place for place in (file, *file.parents) if place.parent in roots)
    return next(inside, file)
