"""An option is a YAML file under conf/<group>/, whose `_target_` names a function or a class."""

import pkgutil
from collections.abc import Callable, Iterable
from functools import cache, lru_cache, partial
from pathlib import Path
from typing import Any

import yaml

from parity_bench.errors import check_choice

# A wheel holds conf/ inside the package, and a checkout beside it.
_PACKAGE = Path(__file__).resolve().parents[1]
CONF = _PACKAGE / "conf" if (_PACKAGE / "conf").is_dir() else _PACKAGE.parent / "conf"
Node = dict[str, Any]


def read_options(folders: Iterable[Path], group: str) -> dict[str, Node]:
    """What each option's file says of its group. An earlier folder hides a later one's name."""
    nodes: dict[str, Node] = {}
    files = [file for folder in folders for file in sorted(folder.glob(f"{group}/*.yaml"))]
    for file in files:
        try:
            node = _parsed(file.read_bytes()) or {}
        except yaml.YAMLError:
            continue  # Hydra reports it if it is chosen
        if isinstance(node, dict):  # some options are written at the top level
            nodes.setdefault(file.stem, node[group] if isinstance(node.get(group), dict) else node)
    return nodes


@lru_cache(maxsize=512)
def _parsed(content: bytes) -> Any:
    """Parsing the options would take longer than fitting a small pipeline."""
    return yaml.safe_load(content)


def settings_of(node: Node) -> Node:
    """The keys that are the target's arguments. The others start with an underscore."""
    return {key: value for key, value in node.items() if not key.startswith("_")}


@cache
def built_in(group: str) -> dict[str, Node]:
    return read_options([CONF], group)


def named(group: str, name: str) -> Callable[..., Any] | None:
    """A built-in option's target, with its file's settings. This needs no Hydra."""
    node = built_in(group)[check_choice(group, name, built_in(group))]
    if not node:
        return None
    target: Callable[..., Any] = pkgutil.resolve_name(node["_target_"])
    return partial(target, **settings_of(node)) if settings_of(node) else target
