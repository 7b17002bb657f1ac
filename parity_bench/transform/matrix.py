"""A linear transform as one matrix per band.

Within a block of a range only a few bits vary, and they vary in the same way in every block. So
their product is computed once, and the bits that a block shares only add a constant to it.
"""

from collections.abc import Iterator, Mapping
from functools import cached_property

import numpy as np

from parity_bench.arrays import Floats, Integers, Labels
from parity_bench.encoding.bits import unpack


class _Band:
    """One band's response to the varying bits of a block. Methods add that of the shared bits."""

    def __init__(self, matrix: Floats, varying: Labels, bits: Floats) -> None:
        self._matrix, self._bits, self._weights = matrix, bits, matrix[:, varying]
        self._varies = self._weights.any(axis=1)
        self._straddles = self._varies & matrix[:, ~varying].any(axis=1)

    def coefficients(self, shared: Floats) -> Floats:
        return (self._product + (self._matrix @ shared)[:, None]).T

    def absolute_sum(self, shared: Floats) -> Floats:
        """Only the coefficients that see both kinds of bit need new work in each block."""
        if not shared.any():
            return _absolute_sum(self._weights[self._varies] @ self._bits)
        offsets = self._matrix @ shared
        straddling, others = self._parts
        total = _absolute_sum(straddling + offsets[self._straddles, None])
        total += others
        total += np.abs(offsets[~self._varies]).sum()
        return total

    @cached_property
    def _product(self) -> Floats:
        return self._weights @ self._bits

    @cached_property
    def _parts(self) -> tuple[Floats, Floats]:
        others = _absolute_sum(self._weights[self._varies & ~self._straddles] @ self._bits)
        return self._weights[self._straddles] @ self._bits, others


class Matrix:
    """Its sums are exact, so they cannot depend on the block size or on the order of adding."""

    def __init__(self, responses: Mapping[str, Floats]) -> None:
        self._matrices = {name: _summable(band.T) for name, band in responses.items()}
        self._length = len(next(iter(responses.values())))
        self._last: tuple[Integers, dict[str, _Band]] | None = None

    def coefficients(self, codes: Integers, names: list[str]) -> Iterator[Floats]:
        bands, shared = self._prepare(codes)
        return (bands[name].coefficients(shared) for name in names)

    def absolute_sums(self, codes: Integers, names: list[str]) -> Iterator[Floats]:
        bands, shared = self._prepare(codes)
        return (bands[name].absolute_sum(shared) for name in names)

    def straddling(self, bit: int) -> int:
        """The most coefficients of a band that see bits both below `bit` and from it upwards."""
        cut = max(0, self._length - bit)
        return max(
            int(np.count_nonzero(matrix[:, :cut].any(axis=1) & matrix[:, cut:].any(axis=1)))
            for matrix in self._matrices.values()
        )

    def _prepare(self, codes: Integers) -> tuple[dict[str, _Band], Floats]:
        shared = np.bitwise_and.reduce(codes, keepdims=True)
        pattern, last = codes ^ shared, self._last
        if last is None or not np.array_equal(last[0], pattern):
            varying = unpack(np.bitwise_or.reduce(pattern, keepdims=True), self._length)[0] > 0
            bits = unpack(pattern, self._length, varying).T
            last = pattern, {name: _Band(m, varying, bits) for name, m in self._matrices.items()}
            if shared[0]:  # the block at zero is often the only one
                self._last = last  # one assignment, since threads share it
        return last[1], unpack(shared, self._length)[0]


def _absolute_sum(scratch: Floats) -> Floats:
    return np.asarray(np.abs(scratch, out=scratch).sum(axis=0))


def _summable(matrix: Floats) -> Floats:
    """Round the entries in their last bits, to a grid on which any sum of them is exact.

    Signals hold only zeros and ones, so a product with them then has no rounding error.
    """
    step = 2 * np.spacing(np.abs(matrix).sum(dtype=np.float64))
    return np.ascontiguousarray(np.rint(matrix / step) * step)
