"""Encodings in binary. Each gives a signal as a 64-bit code, first sample in the highest bit."""

from dataclasses import dataclass

import numpy as np

from parity_bench.compute import limits
from parity_bench.compute.arrays import Floats, Integers, Mask
from parity_bench.encoding.base import Encoding
from parity_bench.errors import InputError, check_int

_ALL = slice(None)
_ONE = np.uint64(1)
_POWERS = _ONE << np.arange(limits.WIDTH, dtype=np.uint64)


def bit_length(integers: Integers) -> Integers:
    """The number of binary digits of each integer. Zero has one."""
    return np.searchsorted(_POWERS[1:], integers, side="right").astype(np.uint64) + _ONE


def unpack(codes: Integers, length: int, samples: Mask | slice = _ALL) -> Floats:
    """The signals of the given length as rows of zeros and ones, or some `samples` of them."""
    places = np.arange(length, dtype=np.uint8)[::-1][samples]
    octets = np.ascontiguousarray(codes.astype("<u8").view(np.uint8).reshape(-1, 8).T)
    return np.asarray(octets[places // 8] & (1 << places % 8)[:, None] != 0, dtype=np.float64).T


@dataclass(frozen=True)
class Bits(Encoding):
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
    unitless = True

    def __post_init__(self) -> None:
        check_int("encoding.width", self.width, 1, limits.WIDTH)
        if self.mask_bit is not None:
            check_int("encoding.mask_bit", self.mask_bit, 0, self.width - 1)
        if self.lsb_position is not None:
            if not isinstance(self, LeftPad):
                raise InputError("encoding.lsb_position needs encoding=left_pad.")
            check_int("encoding.lsb_position", self.lsb_position, 0, self.width - 1)

    def codes(self, integers: Integers) -> tuple[Integers, int]:
        """The codes of integers whose signals have one length, and that length."""
        raise NotImplementedError

    def signals(self, integers: Integers) -> Floats:
        return unpack(*self.codes(integers))

    @property
    def largest(self) -> int:
        return (1 << self.width) - 1

    def too_large(self, integer: int) -> str:
        return (
            f"{integer:,} needs {integer.bit_length()} bits, but encoding.width is "
            f"{self.width}. Raise it (up to {limits.WIDTH}), or use smaller integers."
        )


class LeftPad(Bits):
    """Zeros, then the digits: each bit keeps its place. Recorded signals pass unchanged."""

    one_to_one = True

    def codes(self, integers: Integers) -> tuple[Integers, int]:
        if self.lsb_position is not None:
            other = np.uint64(self.width - 1 - self.lsb_position)
            differ = (integers ^ (integers >> other)) & _ONE
            integers = integers ^ (differ | (differ << other))
        return integers, self.width

    def recorded(self, signals: Floats) -> Floats:
        return signals


class RightPad(Bits):
    """The digits, then zeros: the lowest bit's place depends on the integer's size."""

    def codes(self, integers: Integers) -> tuple[Integers, int]:
        return integers << (np.uint64(self.width) - bit_length(integers)), self.width

    def keys(self, integers: Integers) -> Integers:
        return self.codes(self.masked(integers))[0]


class Gray(Bits):
    """The reflected binary code, padded on the left."""

    one_to_one = True

    def codes(self, integers: Integers) -> tuple[Integers, int]:
        return integers ^ (integers >> _ONE), self.width


class Pow2(Bits):
    """The digits, then zeros up to the next power of two. The first study's encoding."""

    def lengths(self, integers: Integers) -> Integers:
        return _POWERS[_POWERS.searchsorted(bit_length(self.masked(integers)))]

    def longest(self, integers: Integers) -> Integers:
        return np.array([self.largest], dtype=np.uint64)

    def codes(self, integers: Integers) -> tuple[Integers, int]:
        length = self.lengths(integers).max()
        return integers << (length - bit_length(integers)), int(length)

    def keys(self, integers: Integers) -> Integers:
        """A code starts with a one, so codes of different lengths differ."""
        return self.masked(integers) << (self.lengths(integers) - bit_length(self.masked(integers)))
