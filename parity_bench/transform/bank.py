"""Run any transform over packed signals, in blocks that stay in the processor's cache."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import partial
from typing import Any, TypeVar, cast

import numpy as np

from parity_bench.arrays import Floats, Integers, power_of_two
from parity_bench.encoding.bits import unpack
from parity_bench.errors import InputError
from parity_bench.signatures import unbound
from parity_bench.transform.matrix import Matrix

Bands = dict[str, Floats]
Transform = Callable[..., Bands]
Block = tuple[slice, Iterable[Floats]]
Marked = TypeVar("Marked", bound=Transform)

BLOCK_VALUES = 2**19
# Signals on which a transform that claims to be linear is checked.
_PROBES = np.array([0, 2**64 - 1, 0x9E3779B97F4A7C15, 0xC2B2AE3D27D4EB4F], dtype=np.uint64)


def linear(transform: Marked) -> Marked:
    """Mark a transform as linear, which lets a matrix product do its work."""
    transform.__dict__["linear"] = True
    return transform


class Bank:
    """A transform, made ready for signals of one length.

    `responses` holds each band's response to each single bit: a row per signal index.
    """

    def __init__(self, transform: Transform, length: int, settings: Mapping[str, Any]) -> None:
        self._transform = partial(transform, **settings)
        self._length = length
        probes = unpack(_PROBES, length)
        bands = self._transform(np.vstack([np.eye(length), probes]))
        shaped = isinstance(bands, dict) and bands
        if not shaped or not all(_is_band(band, length + len(probes)) for band in bands.values()):
            raise InputError(
                "A transform must return a dict of bands, each a real array with a row per signal."
            )
        self.responses = {name: band[:length] for name, band in bands.items()}
        self.is_linear = getattr(unbound(transform), "linear", False)
        self._matrix = Matrix(self.responses) if self.is_linear else None
        if self.is_linear:
            whole = np.hstack(list(bands.values()))
            error = np.abs(probes @ whole[:length] - whole[length:]).max()
            if not error <= 1e-9 * np.abs(whole).max():
                raise InputError("This transform is marked @linear, but is not. Remove the mark.")

    def coefficients(self, codes: Integers, names: list[str]) -> Iterator[Block]:
        """Each block's rows, and its named bands with a row per signal and contiguous columns."""
        width = sum(self.responses[name].shape[1] for name in names)
        for rows in _blocks(len(codes), max(width, self._length)):
            if self._matrix:
                yield rows, self._matrix.coefficients(codes[rows], names)
            else:
                bands = self._transform(unpack(codes[rows], self._length))
                yield rows, (np.asfortranarray(bands[name], dtype=np.float64) for name in names)

    def absolute_sums(self, codes: Integers, names: list[str]) -> Iterator[Block]:
        """Each block's rows, and the sum of absolute coefficients in each named band.

        For a linear transform only. Short filters need little work here, and get long blocks.
        """
        matrix = cast("Matrix", self._matrix)
        # The longest block varies 16 bits. Its products are kept for every band, so many bands
        # shorten it too.
        width = max(8, matrix.straddling(16) * -(-len(names) // 8))
        for rows in _blocks(len(codes), width):
            yield rows, matrix.absolute_sums(codes[rows], names)


def _blocks(rows: int, width: int) -> Iterator[slice]:
    """Their size is a power of two, so that the blocks of a range repeat their low bits."""
    size = power_of_two(BLOCK_VALUES // width)
    return (slice(start, start + size) for start in range(0, rows, size))


def _is_band(band: Any, rows: int) -> bool:
    matrix = isinstance(band, np.ndarray) and band.ndim == 2 and band.size > 0
    return matrix and np.shape(band)[0] == rows and np.isrealobj(band)
