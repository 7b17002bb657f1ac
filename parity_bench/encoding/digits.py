"""Encodings in any base."""

from dataclasses import dataclass

import numpy as np

from parity_bench.compute import limits
from parity_bench.compute.arrays import Floats, Integers
from parity_bench.encoding.base import Encoding
from parity_bench.errors import check_int


@dataclass(frozen=True)
class Digits(Encoding):
    """`width` digits in the given base, most significant first, with zeros on the left."""

    base: int = 10
    width: int = 32
    mask_bit: int | None = None
    unitless = True
    one_to_one = True

    def __post_init__(self) -> None:
        check_int("encoding.base", self.base, 2, 2**32)
        check_int("encoding.width", self.width, 1, limits.WIDTH)

    @property
    def largest(self) -> int:
        return int(min(self.base**self.width, 2**limits.WIDTH)) - 1

    def too_large(self, integer: int) -> str:
        return (
            f"{integer:,} has more than {self.width} digits in base {self.base}. Raise "
            "encoding.width, or use smaller integers."
        )

    def signals(self, integers: Integers) -> Floats:
        digits = np.zeros((len(integers), self.width))
        base = np.uint64(self.base)
        for place in digits.T[::-1]:
            if not integers.any():
                break
            higher = integers // base
            place[:] = integers - higher * base
            integers = higher
        return digits


class OneHot(Digits):
    """Each digit in turn as `base` samples, with a one at the digit's value."""

    def __post_init__(self) -> None:
        super().__post_init__()
        cure = "Lower encoding.base or encoding.width."
        limits.check_size("samples", self.base * self.width, limits.ENCODED_LENGTH, cure)

    def signals(self, integers: Integers) -> Floats:
        places = super().signals(integers).astype(np.intp) + self.base * np.arange(self.width)
        signals = np.zeros((len(integers), self.base * self.width))
        np.put_along_axis(signals, places, 1, axis=1)
        return signals
