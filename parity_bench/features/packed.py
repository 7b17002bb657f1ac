"""A shortcut for bits under a linear transform: one matrix per band, applied to packed codes.

Within a block of a range only a few bits vary, and they vary in the same way in every block. So
their product is computed once, and the bits that a block shares only add a constant to it.
`Extractor` chooses this path, and a test holds it to the general one.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cached_property

import numpy as np

from parity_bench.compute.arrays import Floats, Integers, Mask, blocks
from parity_bench.encoding.bits import unpack
from parity_bench.errors import InputError
from parity_bench.transform.bands import NOISE, Bands

BLOCK_VALUES = 2**19
_PIECE_VALUES = 2**15
# Signals on which a transform that claims to be linear is checked.
_PROBES = np.array([0, 2**64 - 1, 0x9E3779B97F4A7C15, 0xC2B2AE3D27D4EB4F], dtype=np.uint64)
Block = tuple[slice, Bands]


def packed(transform: Callable[[Floats], Bands], length: int, trusted: bool) -> "Packed | None":
    """None if a plug-in's weights span more digits than exact sums can hold."""
    responses = transform(np.eye(length))
    if not trusted:
        probes = unpack(_PROBES, length)
        matrix = np.hstack(list(responses.values()))
        direct = np.hstack(list(transform(probes).values()))
        if not np.abs(probes @ matrix - direct).max() <= 1e-9 * np.abs(matrix).max() * length:
            raise InputError("This transform is marked @linear, but is not. Remove the mark.")
        if np.abs(matrix[matrix != 0]).min(initial=np.inf) < 1e-6 * np.abs(matrix).sum():
            return None
    return Packed(responses, NOISE if trusted else 0)


class Packed:
    """Its sums are exact, so they cannot depend on the block size or on the order of adding."""

    def __init__(self, responses: Mapping[str, Floats], floor: float) -> None:
        """`responses` holds each band's response to each single bit: a row per signal index.

        A coefficient below `floor` becomes zero, as it does in the built-in transforms.
        """
        self._floor = floor
        self._matrices = {name: _summable(band.T) for name, band in responses.items()}
        self._length = len(next(iter(responses.values())))
        self._last: tuple[Integers, dict[str, _Band]] | None = None

    def bands(self, codes: Integers, names: Sequence[str]) -> Iterator[Block]:
        """Each block's rows, and its bands with a row per signal."""
        width = sum(len(self._matrices[name]) for name in names)
        for rows in blocks(len(codes), max(width, self._length), BLOCK_VALUES):
            bands, shared = self._prepare(codes[rows])
            found = {name: bands[name].coefficients(shared) for name in names}
            for band in found.values():
                np.putmask(band.T, np.abs(band.T) < self._floor, 0)
            yield rows, found

    def mavs(self, codes: Integers, names: Sequence[str]) -> Iterator[Block]:
        """Each block's rows, and each band's mean absolute value, in half the time of `bands`."""
        # Short filters need little work here, and get long blocks, in which up to 16 bits vary.
        # A block's products are kept for every band, so many bands shorten it.
        width = max(8, self._straddling(16) * -(-len(names) // 8))
        for rows in blocks(len(codes), width, BLOCK_VALUES):
            bands, shared = self._prepare(codes[rows])
            yield rows, {name: bands[name].mav(shared)[:, None] for name in names}

    @property
    def names(self) -> list[str]:
        return list(self._matrices)

    def _straddling(self, bit: int) -> int:
        """The most coefficients of a band that see bits both below `bit` and from it upwards."""
        cut = max(0, self._length - bit)
        return max(
            int(np.count_nonzero(matrix[:, :cut].any(axis=1) & matrix[:, cut:].any(axis=1)))
            for matrix in self._matrices.values()
        )

    def _prepare(self, codes: Integers) -> tuple[dict[str, "_Band"], Floats]:
        shared = np.bitwise_and.reduce(codes, keepdims=True)
        pattern = codes ^ shared
        last = self._last
        if last is None or not np.array_equal(last[0], pattern):
            varying = unpack(np.bitwise_or.reduce(pattern, keepdims=True), self._length)[0] > 0
            bits = unpack(pattern, self._length, varying).T
            last = pattern, {name: _Band(m, varying, bits) for name, m in self._matrices.items()}
            if shared[0]:  # the block at zero is often the only one
                self._last = last  # one assignment, since threads share it
        return last[1], unpack(shared, self._length)[0]


class _Band:
    """One band's response to the varying bits of a block. Methods add that of the shared bits."""

    def __init__(self, matrix: Floats, varying: Mask, bits: Floats) -> None:
        self._matrix = matrix
        self._bits = bits
        self._weights = matrix[:, varying]
        self._varies = np.asarray(self._weights.any(axis=1))
        self._straddles = self._varies & matrix[:, ~varying].any(axis=1)

    def coefficients(self, shared: Floats) -> Floats:
        return (self._product + (self._matrix @ shared)[:, None]).T

    def mav(self, shared: Floats) -> Floats:
        return self._absolute_sum(shared) / len(self._matrix)

    def _absolute_sum(self, shared: Floats) -> Floats:
        """Only the coefficients that see both kinds of bit need new work in each block."""
        if not shared.any():
            return self._absolute_product(self._varies)
        offsets = self._matrix @ shared
        straddling, others = self._parts
        total = _absolute_sum(straddling + offsets[self._straddles, None])
        total += others
        total += np.abs(offsets[~self._varies]).sum()
        return total

    def _absolute_product(self, coefficients: Mask) -> Floats:
        """In pieces that stay in the processor's cache."""
        weights = self._weights[coefficients]
        pieces = blocks(self._bits.shape[1], len(weights) + 1, _PIECE_VALUES)
        return np.concatenate([_absolute_sum(weights @ self._bits[:, rows]) for rows in pieces])

    @cached_property
    def _product(self) -> Floats:
        return self._weights @ self._bits

    @cached_property
    def _parts(self) -> tuple[Floats, Floats]:
        others = self._absolute_product(self._varies & ~self._straddles)
        return self._weights[self._straddles] @ self._bits, others


def _absolute_sum(scratch: Floats) -> Floats:
    return np.asarray(np.abs(scratch, out=scratch).sum(axis=0))


def _summable(matrix: Floats) -> Floats:
    """Round the entries in their last bits, to a grid on which any sum of them is exact.

    Signals hold only zeros and ones, so a product with them then has no rounding error.
    """
    step = 2 * np.spacing(np.abs(matrix).sum(dtype=np.float64))
    return np.ascontiguousarray(np.rint(matrix / step) * step)
