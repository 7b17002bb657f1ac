"""Fingerprints of a plug-in's code and of the files that it names."""

import hashlib
import inspect
import pkgutil
import sys
from collections.abc import Iterator
from functools import cache, partial
from pathlib import Path
from types import CodeType, ModuleType
from typing import Any

from parity_bench.config.modules import forget_edited, is_installed, source_files
from parity_bench.config.sources import Sources
from parity_bench.options.files import Node
from parity_bench.result.run import digest

_LENGTH = 12
# Their versions are recorded with every run.
_LIBRARIES = {
    "parity_bench",
    "sklearn",
    "numpy",
    "scipy",
    "pywt",
    "hydra",
    *sys.stdlib_module_names,
}


def of_node(node: Node, sources: Sources) -> str:
    """Its targets, their modules with the user's modules that those import, and the named files.

    Call this before the target is loaded: it makes Python forget modules that were edited since.
    """
    texts = list(_texts(node))
    names = targets_in(node)
    modules = {name.partition(".")[0] for name in names} - _LIBRARIES - {"__main__"}
    code = {file: _hashed(file) for module in modules for file in source_files(module, sources)}
    forget_edited(code)
    named = (named_path(text, sources.root) for key, text in texts if key != "_target_")
    files = [_hashed(file) for path in named if path for file in _files_in(path)]
    # What a notebook or a script defines has no file of its own.
    live = [of_object(pkgutil.resolve_name(name)) for name in names if name.startswith("__main__.")]
    return digest(*(text.encode() for text in names + live), *sorted([*code.values(), *files]))[
        :_LENGTH
    ]


def targets_in(node: object) -> list[str]:
    return sorted(text for key, text in _texts(node) if key == "_target_")


def of_file(name: object, sources: Sources) -> str:
    path = named_path(name, sources.root)
    return _hashed(path).hex()[:_LENGTH] if path and path.is_file() else ""


def of_object(given: Any) -> str:
    """A function's code with the values that it refers to, or an estimator's class and settings."""
    return digest(*(part.encode() for part in _describe(given, [])))[:_LENGTH]


@cache
def of_parity_bench() -> str:
    files = sorted(Path(__file__).parents[1].rglob("*.py"))
    return digest(*(file.read_bytes() for file in files))


def named_path(text: object, root: Path) -> Path | None:
    """The file or folder that a setting names, if it names one."""
    if not isinstance(text, str) or not text:
        return None
    try:
        path = root / Path(text).expanduser()
        return path if path.exists() else None
    except (OSError, RuntimeError):  # too long for a path, or a home that is not known
        return None


def _texts(node: object, key: str = "") -> Iterator[tuple[str, str]]:
    if isinstance(node, dict):
        # hydra.utils.get_method and its like stand for the object at `path`.
        if str(node.get("_target_")).startswith("hydra.utils.get_"):
            node = {"_target_": node.get("path")}
        for name, value in node.items():
            yield from _texts(value, name)
    elif isinstance(node, list):
        for value in node:
            yield from _texts(value, key)
    elif isinstance(node, str):
        yield key, node


def _files_in(path: Path) -> list[Path]:
    """A folder's store, logs and caches change with every run, and are no input."""
    if path.is_file():
        return [path]
    if (path / "mlflow.db").exists() or Path.cwd().is_relative_to(path.resolve()):
        return []
    return [file for file in path.rglob("[!.]*") if file.is_file() and file.suffix != ".pyc"]


def _hashed(file: Path) -> bytes:
    with file.open("rb") as content:
        return hashlib.file_digest(content, "sha256").digest()


def _describe(value: Any, seen: list[Any]) -> Iterator[str]:
    """No file names or line numbers: those of a notebook's cells change with every kernel."""
    if isinstance(value, ModuleType):
        yield value.__name__
    elif isinstance(value, CodeType):
        yield f"{value.co_code.hex()} {value.co_names}"
        yield from _describe(value.co_consts, seen)
    elif inspect.isfunction(value) or inspect.isclass(value):
        yield value.__qualname__
        file = getattr(sys.modules.get(value.__module__), "__file__", None)
        library = value.__module__.partition(".")[0] in _LIBRARIES - {"__main__"}
        if not library and not (file and is_installed(Path(file).parent)) and value not in seen:
            seen.append(value)
            yield from _describe(_contents(value), seen)
    elif isinstance(value, partial):
        yield from _describe([value.func, value.args, value.keywords], seen)
    elif hasattr(value, "get_params"):
        yield from _describe([type(value), value.get_params(deep=False)], seen)
    elif isinstance(value, list | tuple | dict):
        for part in value.items() if isinstance(value, dict) else value:
            yield from _describe(part, seen)
    else:
        yield from _describe_instance(value, seen)


def _describe_instance(value: Any, seen: list[Any]) -> Iterator[str]:
    from joblib import hash as pickled_hash

    yield from _describe(type(value), seen)
    try:
        yield str(pickled_hash(value))
    except Exception:  # such as an open file
        yield "unknown"


def _contents(value: Any) -> list[Any]:
    if inspect.isclass(value):
        return [value.__bases__, *filter(inspect.isfunction, vars(value).values())]
    codes = [value.__code__]
    names = set()
    for code in codes:
        names.update(code.co_names)
        codes.extend(part for part in code.co_consts if isinstance(part, CodeType))
    used = {name: value.__globals__[name] for name in sorted(names & value.__globals__.keys())}
    held = [cell.cell_contents for cell in value.__closure__ or ()]
    return [value.__code__, value.__defaults__, value.__kwdefaults__, vars(value), held, used]
