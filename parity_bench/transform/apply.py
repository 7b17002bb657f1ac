"""Run a transform over packed signals, in blocks that stay in the processor's cache."""

from collections.abc import Callable, Iterator
from itertools import pairwise
from typing import TypeVar

import numpy as np

from parity_bench.arrays import Floats, Integers, power_of_two
from parity_bench.encoding.bits import unpack
from parity_bench.errors import InputError

Bands = dict[str, Floats]
Transform = Callable[..., Bands]
Marked = TypeVar("Marked", bound=Transform)

BLOCK_VALUES = 2**19


def linear(transform: Marked) -> Marked:
    """Mark a transform as linear, which lets one matrix product do its work."""
    transform.__dict__["linear"] = True
    return transform


class Bank:
    """A transform, made ready for signals of one length.

    `responses` holds each band's response to each single bit: a row per signal index.
    """

    def __init__(self, transform: Transform, length: int) -> None:
        self._transform = transform
        self._length = length
        self._linear = getattr(getattr(transform, "func", transform), "linear", False)
        self.responses = transform(np.eye(length))
        if (
            not isinstance(self.responses, dict)
            or not self.responses
            or not all(
                np.ndim(band) == 2 and len(band) == length and np.isrealobj(band)
                for band in self.responses.values()
            )
        ):
            raise InputError(
                "A transform must return a dict of bands, each a real array with a row per signal."
            )

    def blocks(self, codes: Integers, names: list[str]) -> Iterator[tuple[slice, list[Floats]]]:
        """Yield the rows of each block, and their coefficients in the named bands."""
        widths = [self.responses[name].shape[1] for name in names]
        # A power of two, so that consecutive blocks of a range repeat their low bits.
        size = power_of_two(BLOCK_VALUES // max(sum(widths), self._length))
        apply = self._by_matrix(names) if self._linear else self._by_call(names)
        for start in range(0, len(codes), size):
            rows = slice(start, start + size)
            yield rows, apply(codes[rows])

    def _by_call(self, names: list[str]) -> Callable[[Integers], list[Floats]]:
        def apply(codes: Integers) -> list[Floats]:
            bands = self._transform(unpack(codes, self._length))
            return [np.asfortranarray(bands[name], dtype=np.float64) for name in names]

        return apply

    def _by_matrix(self, names: list[str]) -> Callable[[Integers], list[Floats]]:
        """The bits that a block shares add a constant; the product of the rest is often reused."""
        matrix = _summable(np.hstack([self.responses[name] for name in names]).T)
        ends = np.cumsum([0] + [self.responses[name].shape[1] for name in names]).tolist()
        pattern, product = np.empty(0, dtype=np.uint64), np.empty(0)

        def apply(codes: Integers) -> list[Floats]:
            nonlocal pattern, product
            shared = np.bitwise_and.reduce(codes, keepdims=True)
            if not np.array_equal(varying := codes ^ shared, pattern):
                pattern, used = varying, int(varying.max()).bit_length()
                product = matrix[:, self._length - used :] @ unpack(pattern, used).T
            values = product + matrix @ unpack(shared, self._length).T if shared[0] else product
            values.flags.writeable = False
            return [values[start:end].T for start, end in pairwise(ends)]

        return apply


def _summable(matrix: Floats) -> Floats:
    """Round each row in its last bit, to a grid on which every sum of its entries is exact.

    Signals hold only zeros and ones, so the product then has no rounding error, and cannot depend
    on the block size or on the order in which BLAS adds.
    """
    step = 2 * np.spacing(np.abs(matrix).sum(axis=1, keepdims=True, dtype=np.float64))
    return np.ascontiguousarray(np.rint(matrix / step) * step)
