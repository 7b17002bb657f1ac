"""Inputs to features, block by block: encode, transform, summarise each band, round."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, fields, replace
from functools import cached_property, partial
from itertools import groupby
from typing import Any, Literal, cast

import numpy as np

from parity_bench import method
from parity_bench.compute import limits
from parity_bench.compute.arrays import Floats, Integers, Places, blocks, sample_rows
from parity_bench.compute.parallel import for_each
from parity_bench.encoding.base import Encoding
from parity_bench.encoding.bits import Bits, LeftPad
from parity_bench.encoding.scaling import ZScore
from parity_bench.errors import InputError, check_choice, check_int
from parity_bench.features import rounding
from parity_bench.features.layout import Column, Layout, Summaries, as_matrix
from parity_bench.features.packed import Packed, packed
from parity_bench.features.statistics import Statistic, mav
from parity_bench.features.symbolic import Symbolic
from parity_bench.options.signatures import is_ours, unbound, wanted
from parity_bench.task.inputs import Inputs, Signals, rows_by_value
from parity_bench.transform.bands import Bands, Transform, checked
from parity_bench.transform.wavelets import BOUNDARIES, WAVELETS, deepest_level, dwt

_SMALL_PIECE = 2**16  # values; with fewer, threads would only queue for the interpreter's lock
_FEW = 256  # features; models take a few column by column, and many row by row


@dataclass(frozen=True, eq=False)
class Extractor:
    """A representation as a plain function. It learns nothing, so all splits can share its output.

    `example` is one input with a signal of the full length: the shape of its features says what
    the columns are. `Representation` documents the other parameters. All but `encoding` and `join`
    describe the first block of features, and so do `layout`, `settings` and `frequencies`.
    """

    example: Inputs
    encoding: Encoding = field(default_factory=LeftPad)
    decomposition: Transform = dwt
    wavelet: str = "db2"
    boundary: str = "symmetric"
    level: int = 3
    bands: str | Sequence[str] = "all"
    statistic: Statistic = mav
    symbolic: Symbolic | None = None
    join: Mapping[str, Mapping[str, Any]] | None = None
    zscore: bool = False

    def __post_init__(self) -> None:
        check_choice("wavelet", self.wavelet, WAVELETS)
        check_choice("boundary", self.boundary, BOUNDARIES)
        check_int("level", self.level, 1, limits.LEVEL)
        if self.symbolic and isinstance(self.example, Signals):
            raise InputError("Symbolic features are made from integers. Use symbolic=none.")

    @cached_property
    def settings(self) -> dict[str, Any]:
        """Those of wavelet, boundary and level that the transform takes from here."""
        shared = {"wavelet": self.wavelet, "boundary": self.boundary, "level": self.level}
        return wanted(self.decomposition, shared)

    @cached_property
    def layout(self) -> Layout:
        signals = self.encode(self.example)
        extra = list(self._symbolic(self.example))
        return Layout(signals, self.transform(signals), self.bands, self.statistic, extra)

    @cached_property
    def joined(self) -> dict[str, "Extractor"]:
        """The further blocks, by name."""
        blocks = (self.join or {}).items()
        return {name: Extractor(self.example, self.encoding, **own) for name, own in blocks}

    @cached_property
    def sizes(self) -> list[int]:
        """How many features each block has."""
        return [block.layout.width for block in (self, *self.joined.values())]

    @property
    def width(self) -> int:
        return sum(self.sizes)

    @cached_property
    def columns(self) -> list[Column]:
        return self.layout.columns + [
            replace(column, name=f"{name} {column.name}", block=name)
            for name, block in self.joined.items()
            for column in block.columns
        ]

    @cached_property
    def frequencies(self) -> dict[str, tuple[float, float]]:
        """Each band's lowest and highest, in cycles a sample. Empty unless the transform says."""
        spans = getattr(unbound(self.decomposition), "frequencies", None)
        if spans is None:
            return {}
        own = getattr(self.decomposition, "keywords", {})
        return dict(spans(**wanted(spans, {"length": self.layout.length, **self.settings, **own})))

    def __call__(self, inputs: Inputs) -> Floats:
        """A row of features per input. Of a few features, each column is contiguous in memory."""
        order: Literal["C", "F"] = "F" if self.width > _FEW else "C"
        features = np.zeros((self.width, len(inputs)), order=order)
        parts = np.split(features, np.cumsum(self.sizes[:-1], dtype=int))
        pieces = [
            (block, part, rows)
            for block, part in zip((self, *self.joined.values()), parts, strict=True)
            for rows in block._pieces(inputs)
        ]

        def fill(piece: tuple[Extractor, Floats, slice | Places]) -> None:
            block, part, rows = piece
            if isinstance(rows, slice):
                block._fill(part[:, rows], inputs[rows])
            else:
                own = np.zeros((len(part), len(rows)), order=order)
                part[:, rows] = block._fill(own, inputs[rows])

        if isinstance(inputs, Signals) and self._values(inputs) < _SMALL_PIECE * len(pieces):
            list(map(fill, pieces))
        else:
            for_each(fill, pieces, "features")
        return features.T

    def encode(self, inputs: Inputs) -> Floats:
        """A row for each channel of each input."""
        signals = self.encoding(inputs)
        if self.zscore:
            signals = ZScore().recorded(signals)
        return signals.reshape(-1, signals.shape[-1])

    def transform(self, signals: Floats, level: int | None = None) -> Bands:
        settings = self.settings | (wanted(self.decomposition, {"level": level}) if level else {})
        if isinstance(self.example, Signals) and is_ours(self.decomposition):
            settings |= wanted(self.decomposition, {"longest": self._longest})
        # PyWavelets refuses a read-only array, and a plug-in may work in place.
        return checked(self.decomposition(signals.copy(), **settings), len(signals))

    def check_row_wise(self, inputs: Inputs) -> Floats:
        """Features are computed before the split, so one that looks at other rows would leak."""
        sample = inputs[sample_rows(len(inputs))]
        alone = np.vstack([self(sample[[row]]) for row in range(len(sample))])
        together = self(sample)
        sizes = np.abs(together).max(axis=0)
        if (np.abs(alone - together) > 1e-5 * sizes + 1e-12 * sizes.max()).any():
            raise InputError(
                "A row's features depend on the other rows, which would leak test rows into "
                "training. Make the encoding, transform and feature work row by row (axis=1)."
            )
        return together

    @cached_property
    def _longest(self) -> int:
        return int(self.encode(self.example).shape[1])

    def _symbolic(self, inputs: Inputs) -> dict[str, Floats]:
        return {} if self.symbolic is None or isinstance(inputs, Signals) else self.symbolic(inputs)

    def _values(self, signals: Signals) -> float:
        """Roughly how many coefficients all the blocks have."""
        layouts = [block.layout for block in (self, *self.joined.values())]
        return float(
            signals.lengths.sum() * sum(own.values_per_row / own.length for own in layouts)
        )

    def _pieces(self, inputs: Inputs) -> Iterator[slice | Places]:
        """Rows whose signals have one length, and whose bands fit in the processor's cache."""
        lengths = inputs.lengths if isinstance(inputs, Signals) else self.encoding.lengths(inputs)
        if lengths is None or not np.ptp(lengths):
            yield from self._blocks(inputs)
            return
        for rows in rows_by_value(lengths):
            yield from (rows[block] for block in self._blocks(inputs[rows]))

    def _blocks(self, inputs: Inputs) -> Iterator[slice]:
        if self._matrix(inputs):  # it has blocks of its own
            return iter([slice(None)])
        layout = self.layout
        length = inputs.shape[2] if isinstance(inputs, Signals) else layout.length
        values = max(1, layout.values_per_row * length // layout.length)
        return blocks(len(inputs), values, layout.block_values)

    def _fill(self, features: Floats, inputs: Inputs) -> Floats:
        """Write this block's features of one piece."""
        if matrix := self._matrix(inputs):
            for rows, found in self._shortcut(inputs, matrix):
                self.layout.place(found, features[:, rows])
        else:
            self.layout.place(self._general(inputs), features)
        if extra := list(self._symbolic(inputs).values()):
            features[-len(extra) :] = extra
        self._check_finite(features, inputs)
        unitless = self.encoding.unitless and not isinstance(inputs, Signals)
        plain = unitless and is_ours(self.decomposition) and is_ours(self.statistic)
        return (rounding.to_decimals if plain else rounding.to_significant)(features)

    def _general(self, inputs: Inputs) -> dict[tuple[str, ...], Floats]:
        level = self._clamped_level(inputs)

        def stacked_bands(signals: Floats) -> dict[tuple[str, ...], Floats]:
            """A statistic works row by row, so one call can serve all the bands of one length."""
            bands = self.transform(signals, level)
            names = self.layout.match(list(bands), signals.shape[1], by_place=level is not None)
            stacks = (list(own) for _, own in groupby(names, lambda name: bands[name].shape))
            return {
                tuple(map(names.__getitem__, own)): np.concatenate([bands[name] for name in own])
                for own in stacks
            }

        return method.represent(inputs, self.encode, stacked_bands, self._summarise)

    def _matrix(self, inputs: Inputs) -> Packed | None:
        """The one place that chooses the packed path, for inputs whose signals have one length."""
        linear = getattr(unbound(self.decomposition), "linear", False) and not self.zscore
        if isinstance(inputs, Signals) or not linear or not isinstance(self.encoding, Bits):
            return None
        _, length = self.encoding.codes(self.encoding.masked(inputs[:1]))
        if length not in self._packed:
            transform = partial(self.transform, level=self._clamped_level(inputs))
            self._packed[length] = packed(transform, length, trusted=is_ours(self.decomposition))
        return self._packed[length]

    def _shortcut(self, inputs: Inputs, matrix: Packed) -> Iterator[Summaries]:
        encoding = cast("Bits", self.encoding)
        codes, length = encoding.codes(encoding.masked(cast("Integers", inputs)))
        by_place = self._clamped_level(inputs) is not None
        names = self.layout.match(matrix.names, length, by_place)
        fused = self.statistic is mav
        return (
            (rows, {(names[own],): b if fused else self._summarise(b) for own, b in bands.items()})
            for rows, bands in (matrix.mavs if fused else matrix.bands)(codes, list(names))
        )

    @cached_property
    def _packed(self) -> dict[int, Packed | None]:
        return {}

    def _clamped_level(self, inputs: Inputs) -> int | None:
        """The first study's rule for integers whose signals differ in length."""
        if isinstance(inputs, Signals) or (lengths := self.encoding.lengths(inputs[:1])) is None:
            return None
        return min(self.level, deepest_level(int(lengths[0]), self.settings.get("wavelet", "haar")))

    def _summarise(self, band: Floats) -> Floats:
        return as_matrix(self.statistic(band), band)

    def _check_finite(self, features: Floats, inputs: Inputs) -> None:
        if not np.isfinite(features).all():
            column, row = np.argwhere(~np.isfinite(features))[0]
            which = "a signal" if isinstance(inputs, Signals) else inputs[row]
            raise InputError(
                f"The feature {self.columns[column].name} is not finite for {which}. Make the "
                "encoding, the transform and the statistic return a number for every signal."
            )

    def __getstate__(self) -> dict[str, Any]:
        return {one.name: getattr(self, one.name) for one in fields(self)}  # not the caches
