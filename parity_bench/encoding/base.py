"""What the rest of the pipeline may ask of an encoding, and a user's function as one."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, ClassVar, cast

import numpy as np
from numpy.typing import ArrayLike, NDArray

from parity_bench.compute import limits
from parity_bench.compute.arrays import Floats, Integers, blocks, row_keys
from parity_bench.errors import InputError, check_int
from parity_bench.options.signatures import unbound
from parity_bench.task.inputs import Inputs


class Encoding:
    """Turns inputs into signals: rows × time, or rows × channels × time."""

    mask_bit: int | None = None
    # Its signals hold small whole numbers, so their features have no unit that a user chose.
    unitless: ClassVar[bool] = False
    # Distinct integers get distinct signals, unless a bit is masked.
    one_to_one: ClassVar[bool] = False

    def __call__(self, inputs: Inputs | Floats) -> Floats:
        """Recorded signals come with one length at a time."""
        if inputs.ndim == 3:
            return self.recorded(np.asarray(inputs))
        return self.signals(self.masked(cast("Integers", inputs)))

    def signals(self, integers: Integers) -> Floats:
        raise NotImplementedError

    def recorded(self, signals: Floats) -> Floats:
        raise InputError(
            "This encoding is for integers, and the task has recorded signals. Leave out "
            "encoding=, or use encoding=zscore."
        )

    @property
    def largest(self) -> int | None:
        """The last integer that it can encode, where that is known."""
        return None

    def lengths(self, integers: Integers) -> NDArray[Any] | None:
        """The lengths of their signals, where those differ."""
        return None

    def longest(self, integers: Integers) -> Integers:
        """One integer whose signal has the full length."""
        return integers[:1].copy()

    @property
    def may_have_twins(self) -> bool:
        return not self.one_to_one or self.mask_bit is not None

    def keys(self, integers: Integers) -> Integers:
        """Equal for twins: integers with the same signal."""
        if self.one_to_one:
            return self.masked(integers)
        cut = blocks(len(integers), self(integers[:1]).size)
        return np.concatenate([row_keys(self(integers[rows])) for rows in cut])

    def check_fits(self, integer: int) -> None:
        if self.largest is not None and integer > self.largest:
            raise InputError(self.too_large(integer))

    def too_large(self, integer: int) -> str:
        return f"The encoding ends at {self.largest:,}, before {integer:,}. Use smaller integers."

    def masked(self, integers: Integers) -> Integers:
        self.check_fits(int(integers.max(initial=0)))
        if self.mask_bit is None:
            return integers
        bit = check_int("encoding.mask_bit", self.mask_bit, 0, limits.WIDTH - 1)
        return integers & ~np.uint64(1 << bit)


@dataclass(frozen=True)
class Custom(Encoding):
    """A function from inputs to a matrix. An attribute `largest` of it says where it ends."""

    function: Callable[[NDArray[Any]], ArrayLike]
    mask_bit: int | None = None

    @property
    def largest(self) -> int | None:
        largest = getattr(unbound(self.function), "largest", None)
        return None if largest is None else min(int(largest), 2**limits.WIDTH - 1)

    def signals(self, integers: Integers) -> Floats:
        return self._checked(integers)

    def recorded(self, signals: Floats) -> Floats:
        return self._checked(signals)

    def _checked(self, inputs: NDArray[Any]) -> Floats:
        signals = np.asarray(self.function(inputs.copy()))  # it may work in place
        shaped = signals.ndim in (2, 3) and len(signals) == len(inputs) and signals.size
        if not shaped or signals.dtype.kind not in "biuf":
            raise InputError(
                f"An encoding must return a real matrix with a row per input. For {len(inputs):,} "
                f"it gave shape {signals.shape}, of {signals.dtype}."
            )
        return signals.astype(np.float64, copy=False)
