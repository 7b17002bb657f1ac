"""The encodings. A signal travels packed in a 64-bit code, first sample in the highest bit."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import ClassVar

import numpy as np
from numpy.typing import NDArray

from parity_bench import limits
from parity_bench.arrays import Floats, Integers, Labels
from parity_bench.errors import InputError, check_int

_ALL = slice(None)
_ONE = np.uint64(1)
_POWERS = _ONE << np.arange(limits.WIDTH, dtype=np.uint64)
# Some rows of the input, the length of their signals, and their codes.
Batch = tuple[slice | NDArray[np.intp], int, Integers]


def bit_length(integers: Integers) -> Integers:
    """The number of binary digits of each integer. Zero has one."""
    return np.searchsorted(_POWERS[1:], integers, side="right").astype(np.uint64) + _ONE


def unpack(codes: Integers, length: int, samples: Labels | slice = _ALL) -> Floats:
    """The signals of the given length as rows of zeros and ones, or some `samples` of them."""
    bits = np.unpackbits(codes.astype(">u8").view(np.uint8)).reshape(-1, limits.WIDTH)
    return bits[:, limits.WIDTH - length :][:, samples].astype(np.float64)


@dataclass(frozen=True)
class Encoding:
    """Masks the integer's bit, then writes its digits, pads them and swaps.

    Parameters
    ----------
    width
        The most binary digits that an integer may have, up to 64.
    mask_bit
        A bit to set to zero first. 0 is the lowest.
    lsb_position
        The signal index that the lowest bit is swapped with. For `LeftPad` only.
    """

    width: int = 32
    mask_bit: int | None = None
    lsb_position: int | None = None
    ragged: ClassVar[bool] = False

    def __post_init__(self) -> None:
        check_int("encoding.width", self.width, 1, limits.WIDTH)
        if self.mask_bit is not None:
            check_int("encoding.mask_bit", self.mask_bit, 0, self.width - 1)
        if self.lsb_position is not None:
            if not isinstance(self, LeftPad):
                raise InputError("encoding.lsb_position needs encoding=left_pad.")
            check_int("encoding.lsb_position", self.lsb_position, 0, self.width - 1)

    @property
    def length(self) -> int:
        """The length of the longest signal."""
        return self.width

    @property
    def largest(self) -> int:
        return (1 << self.width) - 1

    def check_fits(self, integer: int) -> None:
        if integer > self.largest:
            raise InputError(
                f"{integer:,} needs {integer.bit_length()} bits, but encoding.width is "
                f"{self.width}. Raise it (up to {limits.WIDTH}), or use smaller integers."
            )

    def __call__(self, integers: Integers) -> Iterator[Batch]:
        """Encode the integers, in one batch for each length of signal."""
        self.check_fits(int(integers.max(initial=0)))
        if self.mask_bit is not None:
            integers = integers & ~_POWERS[self.mask_bit]
        return self._batches(integers)

    def _batches(self, integers: Integers) -> Iterator[Batch]:
        raise NotImplementedError


class LeftPad(Encoding):
    """Zeros, then the digits: each bit keeps its place. The revised study's encoding."""

    def _batches(self, integers: Integers) -> Iterator[Batch]:
        if self.lsb_position is not None:
            other = np.uint64(self.width - 1 - self.lsb_position)
            differ = (integers ^ (integers >> other)) & _ONE
            integers = integers ^ (differ | (differ << other))
        yield _ALL, self.width, integers


class RightPad(Encoding):
    """The digits, then zeros: the lowest bit's place depends on the integer's size."""

    def _batches(self, integers: Integers) -> Iterator[Batch]:
        yield _ALL, self.width, integers << (np.uint64(self.width) - bit_length(integers))


class Gray(Encoding):
    """The reflected binary code, padded on the left."""

    def _batches(self, integers: Integers) -> Iterator[Batch]:
        yield _ALL, self.width, integers ^ (integers >> _ONE)


class Pow2(Encoding):
    """The digits, then zeros up to the next power of two. The first study's encoding."""

    ragged = True

    @property
    def length(self) -> int:
        return 1 << (self.width - 1).bit_length()

    def _batches(self, integers: Integers) -> Iterator[Batch]:
        digits = bit_length(integers)
        for length in _POWERS[: self.length.bit_length()]:
            rows = np.flatnonzero((digits > length // 2) & (digits <= length))
            if len(rows):
                yield rows, int(length), integers[rows] << (length - digits[rows])
