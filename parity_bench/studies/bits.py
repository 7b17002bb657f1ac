"""The revised study's ablations of single bits and bit lengths."""

from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from parity_bench.compute.arrays import Floats, Integers
from parity_bench.encoding.bits import Bits, LeftPad, bit_length
from parity_bench.errors import InputError
from parity_bench.features.extractor import Extractor
from parity_bench.protocol.splitting import all_rows, split
from parity_bench.protocol.trial import Trial
from parity_bench.result.explanation import Ablation, BitDetails
from parity_bench.result.kinds import Kind
from parity_bench.task.dataset import Dataset

if TYPE_CHECKING:
    from parity_bench.protocol.bench import Bench
    from parity_bench.protocol.variants import Variants

_FEWEST_ROWS = 100
_PROBED_ROWS = 2_000
_WEIGHED_BANDS = 32


def bit_bands(data: Dataset, seed: int, test_size: float) -> list[Trial]:
    """A protocol: train and test inside each bit length that has at least 100 rows."""
    if data.recorded:
        raise InputError("protocol=bit_bands is for integers. Use protocol=holdout.")
    lengths = bit_length(data.integers)
    found, counts = np.unique(lengths, return_counts=True)
    trials = [
        Trial(Kind.BITS, *split(data, all_rows(data)[lengths == bits], test_size, seed), (bits,))
        for bits in found[counts >= _FEWEST_ROWS].tolist()
    ]
    if not trials:
        raise InputError(f"No bit length has {_FEWEST_ROWS} rows. Raise data.max.")
    return trials


def bit_details(variants: "Variants") -> BitDetails | None:
    """Mask each bit, and move the lowest one. None unless integers are written in binary."""
    bench = variants.bench
    rows = variants.base
    data = bench.data
    extractor = bench.extractor
    encoding = bench.extractor.encoding
    if data.recorded or not isinstance(encoding, Bits):
        return None
    bits = range(data.span.high.bit_length())  # higher ones are zero in every row
    masked = {str(bit): _masked(bench, encoding, bit) for bit in bits}
    own = encoding.width - 1 if encoding.lsb_position is None else encoding.lsb_position
    moved = {
        index: _with_encoding(bench, replace(encoding, lsb_position=index))
        for index in range(encoding.width if isinstance(encoding, LeftPad) else 0)
        if index != own
    }
    lengths = bit_length(rows.item)
    return BitDetails(
        masked=Ablation("bit", variants.of_benches(masked, "bits"), {}),
        moved=variants.of_benches(moved, "positions"),
        weights=_weights(extractor, data.integers[bench.trials[0].train[:_PROBED_ROWS]], bits),
        by_length={
            length: rows.confusion(len(data.classes), lengths == length)
            for length in np.unique(lengths).tolist()
        },
    )


def _with_encoding(bench: "Bench", encoding: Bits) -> "Bench":
    return replace(bench, extractor=replace(bench.extractor, encoding=encoding))


def _masked(bench: "Bench", encoding: Bits, bit: int) -> "Bench":
    """The integers themselves lose the bit, so a mask that the encoding has stays in force.

    The encoding gets a mask all the same, since that makes the bench look for twins.
    """
    data = replace(bench.data, inputs=bench.data.integers & ~np.uint64(1 << bit))
    masking = replace(encoding, mask_bit=bit) if encoding.mask_bit is None else encoding
    return _with_encoding(replace(bench, data=data), masking)


def _weights(extractor: Extractor, integers: Integers, bits: Sequence[int]) -> dict[str, Floats]:
    """How far flipping each bit moves a band's features, as a share of the total over the bits."""
    features = extractor(integers)
    moves = np.array(
        [np.abs(extractor(integers ^ np.uint64(1 << b)) - features).mean(axis=0) for b in bits]
    )
    bands = np.array([f"{column.block} {column.band}".strip() for column in extractor.columns])
    names = list(dict.fromkeys(bands.tolist()))[:_WEIGHED_BANDS]
    totals = {band: moves[:, bands == band].sum(axis=1) for band in names}
    return {band: total / (total.sum() or 1) for band, total in totals.items()}
