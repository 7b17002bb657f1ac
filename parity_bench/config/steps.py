"""From a YAML node, or an object of the caller's, to a step of the pipeline."""

import re
import sys
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cached_property, partial
from inspect import Parameter
from pathlib import Path
from typing import Any

from hydra.errors import InstantiationException
from hydra.utils import get_object, instantiate

from parity_bench.config import fingerprints
from parity_bench.config.sources import Sources, is_there, names_file
from parity_bench.errors import InputError, describe, unknown
from parity_bench.options.files import Node, built_in, settings_of
from parity_bench.options.signatures import parameters, unbound
from parity_bench.result.run import FINGERPRINT

# Keys of config.yaml that stand in a group. An option gets those that its signature names.
SHARED_KEYS = {
    "encoding": ("width", "mask_bit", "lsb_position"),
    "clusterer": ("n_clusters", "n_init"),
    "protocol": ("seed", "n_splits", "test_size", "ranges"),
}
_RENAMED = {"mask_bit", "n_clusters", "seed"}  # these also reach targets that do not name them
FOR_ARRAYS = ("group", "time_axis", "rate")  # keys of every task, since any may return arrays
# From config.yaml, the default option or a preset.
_LEFT_OVER = {"model": ("weights", "threshold"), "task": FOR_ARRAYS}


@dataclass(frozen=True, eq=False)
class Step:
    """One option of a group.

    `function` is its target, with its own settings filled in. `node` has those as written.
    A built-in option has no `fingerprint`, unless it reads a file.
    """

    group: str
    name: str
    function: Callable[..., Any]
    node: Node = field(default_factory=dict)
    fingerprint: str = ""

    @cached_property
    def params(self) -> Node:
        """What is recorded of it, less the nulls that change nothing."""
        return (
            {self.group: self.name}
            | self.recorded(settings_of(self.node))
            | ({self.group + FINGERPRINT: self.fingerprint} if self.fingerprint else {})
        )

    def recorded(self, settings: Node) -> Node:
        accepted = parameters(unbound(self.function))
        return {
            f"{self.group}.{key}": value
            for key, value in settings.items()
            if value is not None or key not in accepted or accepted[key].default is not None
        }


def from_node(
    group: str, node: Node, chosen: str | None, options: Mapping[str, Node], sources: Sources
) -> Step:
    """`options` are the group's YAML files, and `chosen` is the one that Hydra picked, if any."""
    if "_target_" not in node:
        raise InputError(f"The YAML file of this {group} needs a _target_.")
    name = _name(node["_target_"], chosen, options)
    targets = fingerprints.targets_in(node)
    ours = targets == [built_in(group).get(name, {}).get("_target_")]
    if not ours:
        fingerprint = _load(group, node, partial(fingerprints.of_node, node, sources))
    else:  # a task's files are covered by the fingerprint of its data
        fingerprint = "" if group == "task" else fingerprints.of_file(node.get("path"), sources)
    target = _load(group, node, partial(get_object, node["_target_"]))
    node = _own_keys(group, node, options.get(name, {}), parameters(target))
    # Any text of a plug-in may name a file.
    located = {
        k: _located(v, sources.root) if not ours or names_file(k) else v for k, v in node.items()
    }
    arguments = {"positional": located.get("_args_", []), "named": settings_of(located)}
    if len(targets) > 1:
        arguments = _load(group, node, partial(instantiate, arguments, _convert_="all"))
    if arguments["positional"] or arguments["named"]:
        target = partial(target, *arguments["positional"], **arguments["named"])
    return Step(group, name, target, node, fingerprint)


def from_objects(group: str, given: Any) -> dict[str, Step]:
    """By name: one object, or a dict of them."""
    if isinstance(given, list | tuple) or (isinstance(given, dict) and not given):
        raise InputError(f'To sweep objects, name them: {group}={{"a": ..., "b": ...}}.')
    if not isinstance(given, dict):
        name = getattr(unbound(given), "__name__", type(given).__name__)
        return {name: _from_object(group, name, given)}
    for name in given:
        if not isinstance(name, str) or not re.fullmatch(r"\w[\w .+-]{0,59}", name):
            raise InputError(f"{name!r} cannot name a {group}. Use letters, digits and spaces.")
    return {name: _from_object(group, name, one) for name, one in given.items()}


def _from_object(group: str, name: str, given: Any) -> Step:
    """A function, or an estimator, splitter or encoding that is already built."""
    built = group in ("reducer", "model", "clusterer") or hasattr(given, "split")
    function = partial(_itself, given) if built else given
    if not callable(function):
        raise InputError(f"{group}= takes a function or an estimator.")
    return Step(group, name, function, {}, fingerprints.of_object(given))


def _own_keys(group: str, node: Node, written: Node, accepted: Mapping[str, Parameter]) -> Node:
    """A key in the option's own file is used or refused, never ignored."""
    idle = set(_LEFT_OVER.get(group, ())) - written.keys() - accepted.keys()
    if group == "task":  # unset, they leave a plug-in its own defaults
        idle |= {key for key in FOR_ARRAYS if node.get(key) is None and key not in written}
    own = {key: value for key, value in node.items() if key not in idle}
    renamed = _RENAMED.intersection(SHARED_KEYS.get(group, ()))
    takes_any = any(parameter.kind is parameter.VAR_KEYWORD for parameter in accepted.values())
    strays = {*settings_of(own), *settings_of(written)} - {*accepted, *renamed}
    if strays and not takes_any:
        raise unknown("key", f"{group}.{min(strays)}", [f"{group}.{key}" for key in accepted])
    return own


def _itself(given: Any, /) -> Any:
    return given


def _name(target: str, chosen: str | None, options: Mapping[str, Node]) -> str:
    """The option that ran, which is not the chosen one if another file replaced its target."""
    written = options.get(chosen or "")
    if chosen and (written is None or "defaults" in written or written.get("_target_") == target):
        return chosen
    return next((name for name, node in options.items() if node.get("_target_") == target), target)


def _located(node: Any, root: Path) -> Any:
    """Files are named from where the command started, wherever `hydra.job.chdir` has taken it."""
    if isinstance(node, dict):
        return {k: v if k == "_target_" else _located(v, root) for k, v in node.items()}
    if isinstance(node, list):
        return [_located(value, root) for value in node]
    if Path.cwd() != root and (path := fingerprints.named_path(node, root)):
        return str(path)
    if Path.cwd() != root and isinstance(node, str) and "*" in node and is_there(root / node):
        return str(root / node)
    return node


def _load(group: str, node: Node, load: Callable[[], Any]) -> Any:
    try:
        return load()
    except (InstantiationException, ImportError, ValueError, AttributeError) as error:
        cure = _cure(node["_target_"], error)
        raise InputError(f"Cannot load the {group} {node['_target_']}. {cure}") from None


def _cure(target: str, error: BaseException) -> str:
    while error.__cause__:
        error = error.__cause__
    module, _, name = target.rpartition(".")
    if loaded := sys.modules.get(module):
        if not hasattr(loaded, name):
            return f"{getattr(loaded, '__file__', module)} has nothing called {name}."
    elif isinstance(error, ModuleNotFoundError):
        return f"{error}. Install it, or put it in the working directory."
    return describe(error)
