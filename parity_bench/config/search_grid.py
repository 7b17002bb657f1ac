"""The points that a search tries, and the protocol of each."""

import shlex
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

import numpy as np
import yaml

from parity_bench.compute import limits
from parity_bench.config.cache import JobCache
from parity_bench.config.compose import Composer
from parity_bench.config.grid import expand, is_sweep
from parity_bench.config.job import Job
from parity_bench.config.settings import Settings
from parity_bench.errors import InputError
from parity_bench.options.files import CONF
from parity_bench.options.overrides import Point, key_of
from parity_bench.result.confusion import FEW_GROUPS
from parity_bench.task.dataset import Dataset

INTEGER_GRID = ("wavelet=glob(*)", "boundary=glob(*)", "level=range(1,6)")
SINGLE_TEST = "selected"
NESTED = "leave_group_out"


def search_grid(
    composer: Composer, cache: JobCache, overrides: Sequence[str], file: Path | None = None
) -> list[Settings]:
    """A sweep override replaces the default grid, and a single value pins one of its keys."""
    named = "protocol" in cache.given or "protocol" in map(key_of, overrides)
    lines = ["clusterer=exact", *overrides, *([] if named else [f"protocol={SINGLE_TEST}"])]
    points = expand(composer, lines, limits.SEARCH_POINTS)
    own = any(composer.parse(line).is_sweep_override() for line in overrides)
    if file:
        points = [
            p
            for sweep in _read(file)
            for p in expand(composer, [*sweep, *lines], limits.SEARCH_POINTS)
        ]
        limits.check_size(
            "configurations", len(points), limits.SEARCH_POINTS, "Sweep fewer values."
        )
    elif not own and not is_sweep(composer, lines):
        # A key such as model.alphas may fit only the model that the grid brings.
        reading = [line for line in points[0] if not key_of(line).startswith("model.")]
        points = _default(composer, cache, lines, Job(composer.settings(reading), cache).data)
    grid = list(map(composer.settings, dict.fromkeys(points)))
    if named:
        return grid
    few: dict[str, bool] = {}
    for at, settings in enumerate(grid):
        if (task := repr(settings.values["task"])) not in few:
            few[task] = False
            with suppress(InputError):  # the search reports such a point as skipped
                job = Job(settings, cache)
                few[task] = not job.span and _has_few_groups(job.data)
        if few[task]:
            kept = (line for line in settings.overrides if key_of(line) != "protocol")
            grid[at] = composer.settings((*kept, f"protocol={NESTED}"))
    return grid


def _default(composer: Composer, cache: JobCache, lines: list[str], data: Dataset) -> list[Point]:
    if not data.recorded:
        return expand(composer, [*INTEGER_GRID, *lines], limits.SEARCH_POINTS)
    pinned = {*map(key_of, lines), *cache.given}
    if "experiment" in pinned:
        pinned |= {"transform", "feature", "model"}
    length = np.median(data.signals.lengths)
    points = []
    for sweep in _read(CONF / "search_grid.yaml"):
        found = expand(composer, [*(line for line in sweep if key_of(line) not in pinned), *lines])
        if "level" in map(key_of, sweep) and "level" not in pinned:
            levels = [composer.settings(point).values["level"] for point in found]
            found = [
                p for p, n in zip(found, levels, strict=True) if n == min(levels) or 2**n < length
            ]
        if not data.signals.length and "feature" not in pinned:  # it needs equal lengths
            found = [point for point in found if "feature=coefficients" not in point]
        points += found
    return points


def _read(file: Path) -> list[list[str]]:
    try:
        sweeps = yaml.safe_load(file.read_text("utf-8-sig"))
        if sweeps and isinstance(sweeps, list) and all(isinstance(line, str) for line in sweeps):
            return list(map(shlex.split, sweeps))
    except (OSError, ValueError, yaml.YAMLError) as error:
        raise InputError(f"Cannot read the grid {file}: {error}") from None
    raise InputError(
        f"{file} must list sweeps, each on a line such as `- wavelet=haar,db2 level=3`."
    )


def _has_few_groups(data: Dataset) -> bool:
    """Of recordings, the groups before any window is cut count, so that all lengths agree."""
    units = (data.origin.whole if data.origin else data).units
    return units is not None and not data.test_rows and len(np.unique(units)) < FEW_GROUPS
