"""From a command's overrides to the overrides of each of its jobs."""

import re
from collections.abc import Sequence
from itertools import islice, product
from math import prod

from hydra.core.override_parser.types import ValueType

from parity_bench.config.compose import Composer
from parity_bench.errors import InputError
from parity_bench.limits import SWEEP_JOBS, check_size
from parity_bench.overrides import key_of

Point = tuple[str, ...]


def is_about_science(override: str) -> bool:
    """False for the overrides that say where and how to run, and cannot change a result."""
    top = key_of(override).replace("/", ".").partition(".")[0]
    return top not in ("hydra", "tracking", "resume")


def expand(composer: Composer, overrides: Sequence[str], limit: int = SWEEP_JOBS) -> list[Point]:
    """Every combination of the swept values, in Hydra's order, with each preset's own sweep."""
    asked = _axes(composer, overrides, limit)
    points: list[Point] = []
    for preset in asked.pop("experiment", [""]):
        chosen = [preset] if preset else []
        own = composer.master([*overrides, *chosen]).hydra.sweeper.get("params") or {}
        axes = _axes(composer, [*chosen, *(f"{k}={v}" for k, v in own.items())], limit) | asked
        size = len(points) + prod(map(len, axes.values()))
        check_size(
            "configurations", size, limit, "Sweep fewer values, or try `parity-bench search`."
        )
        points += product(*axes.values())
    return points


def _axes(composer: Composer, overrides: Sequence[str], limit: int) -> dict[str, list[str]]:
    """Each key's overrides. A later override of a key replaces an earlier one, as in Hydra."""
    axes = {}
    for line in overrides:
        override = composer.parse(line)
        key = override.get_key_element()
        if not override.is_sweep_override():
            if not override.is_hydra_override():
                axes[key.removeprefix("++")] = [line]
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
        axes[key.removeprefix("++")] = [f"{key}={value}" for value in values]
    return axes
