"""From a YAML node to the function or object that its `_target_` names."""

from collections.abc import Callable
from functools import partial
from typing import Any

from hydra.errors import InstantiationException
from hydra.utils import get_object, instantiate

from parity_bench.config.compose import Config
from parity_bench.errors import InputError, describe, unknown
from parity_bench.signatures import parameters

_BOUND: dict[str, Callable[..., Any]] = {}


def options(node: Config) -> Config:
    """A node's own settings, without Hydra's keywords."""
    return {key: value for key, value in node.items() if not key.startswith("_")}


def bind(group: str, node: Config, without: tuple[str, ...] = ()) -> Callable[..., Any]:
    """The node's target with its settings filled in. Equal nodes give the same object."""
    kept = {key: value for key, value in node.items() if key not in without}
    if (key := repr(kept)) not in _BOUND:
        bound = _bind(group, kept)
        bare = type(bound) is partial and not bound.keywords
        _BOUND[key] = bound.func if bare else bound
    return _BOUND[key]


def _bind(group: str, node: Config) -> partial[Any]:
    if "_target_" not in node:
        raise InputError(f"The YAML file of this {group} needs a _target_.")
    try:
        if node["_target_"].startswith("parity_bench."):
            # Hydra vets every call of what it instantiates, which costs more than our functions do.
            bound = partial(get_object(node["_target_"]), **options(node))
        else:
            bound = instantiate(node, _partial_=True, _convert_="all")
    except (InstantiationException, ImportError) as error:
        cause: BaseException = error
        while cause.__cause__:
            cause = cause.__cause__
        raise InputError(
            f"Cannot load the {group} {node['_target_']} ({describe(cause)}). Its module must "
            "be installed, or lie in the working directory."
        ) from None
    accepted = parameters(bound.func)
    if not any(parameter.kind is parameter.VAR_KEYWORD for parameter in accepted.values()):
        for key in options(node).keys() - accepted.keys():
            raise unknown("key", f"{group}.{key}", [f"{group}.{name}" for name in accepted])
    return bound
