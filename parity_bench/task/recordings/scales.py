"""Recordings must agree in their rate and their units, or those would tell the classes apart."""

from pathlib import Path

import numpy as np

from parity_bench.compute.arrays import Floats
from parity_bench.errors import InputError
from parity_bench.task.recordings.channels import Choice
from parity_bench.task.recordings.formats import Contents
from parity_bench.task.recordings.stretches import usual_step

_JITTER = 0.2  # of a clock's step


class Scales:
    """Holds each file to the first that gave a scale. `rate` is task.rate."""

    def __init__(self, rate: float | None) -> None:
        self._numbers = {"samples a second": (rate, "task.rate is")} if rate else {}
        self._units: dict[str, tuple[str, Path]] = {}

    def check(
        self,
        file: Path,
        contents: Contents,
        choice: Choice,
        rate: float | None,
        clock: Floats | None,
    ) -> None:
        step = None if clock is None else usual_step(clock)
        for what, value, slack in (
            ("samples a second", rate, 1e-6),
            ("as its step of time", step, _JITTER),
        ):
            if value and np.isfinite(value):
                usual, giver = self._numbers.setdefault(what, (value, f"{file} has"))
                if abs(value - usual) > slack * usual:
                    raise InputError(
                        f"it has {value:g} {what}, and {giver} {usual:g}. Resample it, or leave "
                        "it out."
                    )
        for key, name in choice.channels.items():
            if unit := contents.units.get(name, "").strip().replace("µ", "u"):
                first, other = self._units.setdefault(key, (unit, file))
                if unit.casefold() != first.casefold():
                    raise InputError(
                        f"it has {name} in {unit}, and {other} has it in {first}. Save all in one "
                        "unit."
                    )
