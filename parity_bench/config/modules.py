"""The source files that a plug-in consists of."""

import ast
import sys
import sysconfig
from collections.abc import Iterator, Mapping, Sequence
from importlib import invalidate_caches
from importlib.util import find_spec
from pathlib import Path

from parity_bench.config.sources import Sources

_PACKAGE = Path(__file__).resolve().parents[1]
_loaded: dict[Path, bytes] = {}  # each file's hash when a plug-in last used it in this process


def source_files(module: str, sources: Sources) -> set[Path]:
    """A module or package, and unless it is installed, the user's modules that it imports."""
    invalidate_caches()
    spec = find_spec(module)
    if spec is None:
        return set()
    tops = [Path(top) for top in spec.submodule_search_locations or ()]
    files = [file for top in tops for file in top.rglob("*.py")] or [Path(str(spec.origin))]
    files = [file.resolve() for file in files if file.is_file()]
    folders = [*(Path(entry).resolve() for entry in sys.path), *sources.import_folders]
    folders = [folder for folder in dict.fromkeys(folders) if not is_installed(folder)]
    for file in files:  # which grows as imports are found
        if file.suffix == ".py" and not is_installed(file):
            found = {path.resolve() for path in _imported(file, folders) if path.is_file()}
            files += [path for path in found - set(files) if not path.is_relative_to(_PACKAGE)]
    return set(files)


def forget_edited(hashes: Mapping[Path, bytes]) -> None:
    """A notebook would otherwise run a plug-in's old code under the new code's fingerprint."""
    if any(_loaded.setdefault(file, digest) != digest for file, digest in hashes.items()):
        for name, module in list(sys.modules.items()):
            file = getattr(module, "__dict__", {}).get("__file__")
            if file and name != "__main__" and Path(file).resolve() in hashes:
                del sys.modules[name]
    _loaded.update(hashes)


def is_installed(path: Path) -> bool:
    in_site = {"site-packages", "dist-packages"} & set(path.parts)
    return bool(in_site) or path.is_relative_to(sysconfig.get_path("stdlib"))


def imported_by(file: Path) -> set[str]:
    """The top-level names that a file's import statements give."""
    found = set()
    for node in ast.walk(ast.parse(file.read_bytes())):
        if isinstance(node, ast.Import):
            found |= {alias.name for alias in node.names}
        elif isinstance(node, ast.ImportFrom) and node.module and not node.level:
            found.add(node.module)
    return {name.partition(".")[0] for name in found}


def _imported(file: Path, folders: Sequence[Path]) -> Iterator[Path]:
    """Every file that an import statement of this one could mean."""
    try:
        tree = ast.parse(file.read_bytes())
    except (SyntaxError, ValueError):
        return  # loading it will say so
    for node in ast.walk(tree):
        if not isinstance(node, ast.Import | ast.ImportFrom):
            continue
        level = getattr(node, "level", 0)
        prefix = getattr(node, "module", None) or ""
        for alias in node.names:
            for path in file.parents[level - 1 : level] if level else folders:
                for part in filter(None, f"{prefix}.{alias.name}".split(".")):
                    path = path / part
                    yield from (path.with_suffix(".py"), path / "__init__.py")
