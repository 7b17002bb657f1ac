"""From a command's overrides to the overrides of each of its jobs."""

import re
from collections.abc import Sequence
from itertools import islice, product
from math import prod

from hydra.core.override_parser.types import OverrideType, ValueType
from hydra.types import RunMode

from parity_bench.compute.limits import SWEEP_JOBS, check_size
from parity_bench.config.application import NAME_GROUPS
from parity_bench.config.compose import Composer
from parity_bench.config.settings import GROUPS
from parity_bench.errors import InputError
from parity_bench.options.overrides import Point, is_about_science, key_of

_DEFAULTED = (*GROUPS, *NAME_GROUPS, "experiment")


def spelt_out(composer: Composer, overrides: Sequence[str]) -> list[str]:
    """Hydra refuses a plus before a group that has a default, and wants one before a new tag."""

    def spelt(line: str) -> str:
        key = composer.parse(line).key_or_group
        if key.startswith("tracking.tags.") and line.startswith(key):
            return f"++{line}"
        return (
            line.lstrip("+")
            if composer.chooses(composer.parse(line)) and key in _DEFAULTED
            else line
        )

    return list(map(spelt, overrides))


def is_sweep(composer: Composer, overrides: Sequence[str]) -> bool:
    """Whether a preset, or `hydra.mode`, turns the command into a sweep."""
    return bool(composer.master(spelt_out(composer, overrides)).hydra.mode == RunMode.MULTIRUN)


def one_point(composer: Composer, overrides: Sequence[str], who: str) -> Point:
    point, *others = expand(composer, overrides)
    if others:
        raise InputError(f"{who} takes one configuration. Give each key one value.")
    return point


def with_protocol(overrides: Sequence[str], protocol: str, who: str) -> list[str]:
    """For commands that have a protocol of their own, whatever a preset names."""
    if any(key_of(line) == "protocol" and line != f"protocol={protocol}" for line in overrides):
        raise InputError(f"{who} has its own protocol. Leave out protocol=; protocol.seed= works.")
    return [*overrides, f"protocol={protocol}"]


def expand(composer: Composer, overrides: Sequence[str], limit: int = SWEEP_JOBS) -> list[Point]:
    """Every combination of the swept values, in Hydra's order, with each preset's own sweep."""
    overrides = spelt_out(composer, overrides)
    points: list[Point] = []
    for preset in _axes(composer, overrides, limit).get("experiment", [""]):
        chosen = [preset] if preset else []
        own = composer.master([*overrides, *chosen]).hydra.sweeper.get("params") or {}
        lines = [*chosen, *(f"{k}={v}" for k, v in own.items())]
        axes = _axes(
            composer, [*lines, *(x for x in overrides if not x.startswith("experiment="))], limit
        )
        size = len(points) + prod(map(len, axes.values()))
        check_size(
            "configurations", size, limit, "Sweep fewer values, or try `parity-bench search`."
        )
        points += product(*axes.values())
    return _without_strays(composer, points)


def shared_by(points: Sequence[Point]) -> frozenset[str]:
    """The overrides that do not tell a sweep's jobs apart."""
    return frozenset(points[0]).intersection(*points) if len(points) > 1 else frozenset()


def _without_strays(composer: Composer, points: list[Point]) -> list[Point]:
    """A key that only some swept options have is left out for the others."""
    lacking = [composer.lacks(point) for point in points]
    strays = set().union(*lacking) - set(lacking[0]).intersection(*lacking)
    if not strays:
        return points
    kept = (
        tuple(line for line in point if key_of(line) not in strays.intersection(keys))
        for point, keys in zip(points, lacking, strict=True)
    )
    return list(dict.fromkeys(kept))


def _axes(composer: Composer, overrides: Sequence[str], limit: int) -> dict[str, list[str]]:
    """The overrides in their order, each as its values. A key's last value replaces the others."""
    axes: dict[str, list[str]] = {}
    for place, line in enumerate(overrides):
        override = composer.parse(line)
        key = name = override.get_key_element()
        if override.type != OverrideType.CHANGE or isinstance(override.value(), dict):
            name = f"{place} {key}"  # what it does depends on those before it
        axes.pop(name, None)
        if not override.is_sweep_override():
            if not override.is_hydra_override():
                axes[name] = [line]
            continue
        if not is_about_science(line) or not override.is_discrete_sweep():
            raise InputError(f"{line} cannot be swept. Give one value, or a list of values.")
        if override.value_type == ValueType.GLOB_CHOICE_SWEEP and not composer.options(key):
            raise InputError(f"{key} is not a group, so glob() cannot list it. Name the values.")
        values = list(islice(override.sweep_string_iterator(), limit + 1))
        if any(re.fullmatch("0[0-9]{2}", value) for value in values):
            raise InputError(f"Commas make {line} a sweep. Write numbers in digits alone.")
        if not values:
            raise InputError(f"{line} selects no job. `parity-bench --help` lists the options.")
        axes[name] = [f"{key}={value}" for value in values]
    return axes
