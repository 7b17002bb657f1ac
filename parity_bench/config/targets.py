"""From a YAML node to the function or object that its `_target_` names."""

import sys
from collections.abc import Callable
from functools import lru_cache, partial
from typing import Any

from hydra.errors import InstantiationException
from hydra.utils import get_object, instantiate

from parity_bench.config.compose import Composer, Config
from parity_bench.errors import InputError, describe, unknown
from parity_bench.signatures import parameters, unbound


class Targets:
    """The groups of one config. Within a command, equal nodes give the same object."""

    def __init__(self, composer: Composer, config: Config) -> None:
        self._config = config
        self._bound = _bound_for(composer)

    def bind(self, group: str, without: tuple[str, ...] = ()) -> Callable[..., Any]:
        """The group's target, with its settings filled in."""
        node = {key: value for key, value in self._config[group].items() if key not in without}
        if (key := repr(node)) not in self._bound:
            bound = _bind(group, node)
            bare = type(bound) is partial and not bound.keywords
            self._bound[key] = bound.func if bare else bound
        return self._bound[key]

    def settings(self, group: str, without: tuple[str, ...] = ()) -> Config:
        """The group's own settings by their full keys, less the nulls that change nothing."""
        if not (
            own := {k: v for k, v in _options(self._config[group]).items() if k not in without}
        ):
            return {}
        accepted = parameters(unbound(self.bind(group, without)))
        return {
            f"{group}.{key}": value
            for key, value in own.items()
            if value is not None or key not in accepted or accepted[key].default is not None
        }


def is_built_in(node: Config) -> bool:
    return str(node["_target_"]).startswith("parity_bench.")


@lru_cache(maxsize=2)
def _bound_for(composer: Composer) -> dict[str, Callable[..., Any]]:
    """A later command looks its targets up anew: a notebook may have reloaded a plug-in."""
    return {}


def _options(node: Config) -> Config:
    return {key: value for key, value in node.items() if not key.startswith("_")}


def _bind(group: str, node: Config) -> partial[Any]:
    if "_target_" not in node:
        raise InputError(f"The YAML file of this {group} needs a _target_.")
    try:
        if is_built_in(node):
            # Hydra vets every call of what it instantiates, which costs more than our functions do.
            bound = partial(get_object(node["_target_"]), **_options(node))
        else:
            bound = instantiate(node, _partial_=True, _convert_="all")
    except (InstantiationException, ImportError) as error:
        raise InputError(
            f"Cannot load the {group} {node['_target_']}. {_cure(node, error)}"
        ) from None
    accepted = parameters(bound.func)
    if not any(parameter.kind is parameter.VAR_KEYWORD for parameter in accepted.values()):
        for key in _options(node).keys() - accepted.keys():
            raise unknown("key", f"{group}.{key}", [f"{group}.{name}" for name in accepted])
    return bound


def _cure(node: Config, error: BaseException) -> str:
    while error.__cause__:
        error = error.__cause__
    module, _, name = node["_target_"].rpartition(".")
    if loaded := sys.modules.get(module):
        if not hasattr(loaded, name):
            return f"{getattr(loaded, '__file__', module)} has nothing called {name}."
    elif isinstance(error, ModuleNotFoundError):
        return f"{error}. Install it, or put it in the working directory."
    return describe(error)
