"""A step takes the shared settings that its signature names, and only those have an effect."""

import inspect
from collections.abc import Callable, Mapping
from functools import lru_cache, partial
from typing import Any


@lru_cache(maxsize=256)
def parameters(function: Callable[..., Any]) -> Mapping[str, inspect.Parameter]:
    """The parameters of a function or constructor, by name."""
    return inspect.signature(function).parameters


def wanted(function: Callable[..., Any], offered: Mapping[str, Any]) -> dict[str, Any]:
    """The offered settings that `function` has a parameter for."""
    return {name: value for name, value in offered.items() if name in parameters(function)}


def unbound(step: Callable[..., Any]) -> Callable[..., Any]:
    """The function itself, where some of its settings have been filled in."""
    return step.func if isinstance(step, partial) else step
