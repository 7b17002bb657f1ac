"""From the arguments of a call to what a command would have."""

from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import Any

from parity_bench.config.cache import JobCache
from parity_bench.config.compose import Composer
from parity_bench.config.settings import GIVEN, GROUPS
from parity_bench.config.sources import Sources
from parity_bench.errors import InputError, check_choice
from parity_bench.options.overrides import key_of
from parity_bench.tracker.location import refuse_password

# Composing takes longer than a small fit. Only a user's own files can change between two calls.
_built_in = lru_cache(maxsize=1)(Composer.open)


def prepared(
    overrides: Sequence[str],
    X: Any,
    y: Any,
    groups: Any,
    steps: Mapping[str, Any],
    sources: Sources | None = None,
) -> tuple[Composer, JobCache, list[str]]:
    """A composer, what the jobs share, and the overrides that the call stands for."""
    for line in overrides:
        if not isinstance(line, str):
            raise InputError('Overrides are text, such as "level=2". Pass arrays as X= and y=.')
        refuse_password(line)  # errors repeat the overrides
    for group, given in steps.items():
        if isinstance(given, str | int | float):
            raise InputError(f'Give a setting as an override in quotes: "{group}={given}".')
        check_choice("argument", group, GROUPS)
    sources = sources or Sources()
    is_own = sources.flags or sources.user_folders or "hydra.searchpath" in map(key_of, overrides)
    composer = Composer.open(sources, overrides) if is_own else _built_in(sources)
    cache = JobCache(composer.sources, steps)
    if X is not None or y is not None or groups is not None:
        if X is None or y is None or "task" in steps:
            raise InputError("Arrays are the task: pass both X and y, and no task=.")
        cache.use_arrays(X, y, groups)
    swept = [
        f"+{GIVEN}.{group}=" + ",".join(f"'{name}'" for name in given)
        for group, given in steps.items()
        if isinstance(given, dict)
    ]
    return composer, cache, [*_checked(overrides, cache), *swept]


def _checked(overrides: Sequence[str], cache: JobCache) -> list[str]:
    """The overrides, which must not name what an argument gives."""
    for line in overrides:
        key = key_of(line)
        if key in cache.given and line != "task=signals":
            raise InputError(f"{key} is given twice: by an argument, and by {line}. Drop one.")
        if cache.has_arrays and key in (
            "task.path",
            "task.test_path",
            "task.label",
            "task.columns",
        ):
            raise InputError(f"{key} is for files, and the arrays are the task. Drop it.")
    return [line for line in overrides if line not in ("-m", "--multirun")]
