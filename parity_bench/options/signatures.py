"""A step takes the shared settings that its signature names, and only those have an effect."""

import inspect
from collections.abc import Callable, Mapping
from functools import lru_cache, partial
from typing import Any


@lru_cache(maxsize=256)
def parameters(function: Callable[..., Any]) -> Mapping[str, inspect.Parameter]:
    """The parameters of a function or constructor, by name."""
    try:
        return inspect.signature(function).parameters
    except ValueError:  # some compiled functions have no signature
        return {}


def unbound(step: Callable[..., Any]) -> Callable[..., Any]:
    """The function itself, where some of its settings have been filled in."""
    return step.func if isinstance(step, partial) else step


def wanted(step: Callable[..., Any], offered: Mapping[str, Any]) -> dict[str, Any]:
    """The offered settings that a step takes, less those that it has values of its own for."""
    own = step.keywords if isinstance(step, partial) else {}
    takes = parameters(unbound(step))
    return {name: value for name, value in offered.items() if name in takes and name not in own}


def is_ours(step: Callable[..., Any]) -> bool:
    return str(getattr(unbound(step), "__module__", "")).startswith("parity_bench.")
