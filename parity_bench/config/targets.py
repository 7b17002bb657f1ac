"""From a YAML node to the function or object that its `_target_` names."""

import json
from collections.abc import Callable
from functools import cache, partial
from typing import Any

from hydra.errors import InstantiationException
from hydra.utils import instantiate

from parity_bench.config.compose import Config
from parity_bench.errors import InputError, describe, unknown
from parity_bench.signatures import parameters


def options(node: Config) -> Config:
    """A node's own settings, without Hydra's keywords."""
    return {key: value for key, value in node.items() if not key.startswith("_")}


def bind(group: str, node: Config, without: tuple[str, ...] = ()) -> Callable[..., Any]:
    """The node's target with its settings filled in. Equal nodes give the same object."""
    return _bind(group, json.dumps({key: v for key, v in node.items() if key not in without}))


@cache
def _bind(group: str, text: str) -> Callable[..., Any]:
    node = json.loads(text)
    if "_target_" not in node:
        raise InputError(f"The YAML file of this {group} needs a _target_.")
    try:
        bound: partial[Any] = instantiate(node, _partial_=True, _convert_="all")
    except InstantiationException as error:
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
