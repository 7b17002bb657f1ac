"""Integers to features: encode, transform, summarise each band, round."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

from parity_bench import limits
from parity_bench.arrays import Floats, Integers, sample_rows
from parity_bench.encoding.bits import Encoding, LeftPad
from parity_bench.errors import InputError, check_choice, check_int
from parity_bench.features.statistics import Statistic, mav
from parity_bench.features.symbolic import Symbolic
from parity_bench.signatures import wanted
from parity_bench.transform.bank import Bank, Transform
from parity_bench.transform.wavelets import BOUNDARIES, WAVELETS, deepest_level, dwt

# Features are rounded so that the order of a sum cannot move a cluster.
DECIMALS = 9
SYMBOLIC_BAND = "symbolic"


@dataclass(frozen=True)
class Column:
    """A feature's name, and the band that it comes from."""

    band: str
    name: str


@dataclass(frozen=True)
class Extractor:
    """A representation as a plain function. It learns nothing, so all splits can share its output.

    `Representation` documents the parameters, and offers the same function to scikit-learn.
    """

    encoding: Encoding = field(default_factory=LeftPad)
    decomposition: Transform = dwt
    wavelet: str = "db2"
    boundary: str = "symmetric"
    level: int = 3
    bands: str | Sequence[str] = "all"
    statistic: Statistic = mav
    symbolic: Symbolic | None = None

    def __post_init__(self) -> None:
        check_choice("wavelet", self.wavelet, WAVELETS)
        check_choice("boundary", self.boundary, BOUNDARIES)
        check_int("level", self.level, 1, limits.LEVEL)

    @cached_property
    def settings(self) -> dict[str, Any]:
        """Those of wavelet, boundary and level that the transform takes."""
        shared = {"wavelet": self.wavelet, "boundary": self.boundary, "level": self.level}
        return wanted(self.decomposition, shared)

    @cached_property
    def bank(self) -> Bank:
        """The transform for the longest signals. It names the bands."""
        return Bank(self.decomposition, self.encoding.length, self.settings)

    @cached_property
    def band_names(self) -> list[str]:
        """The chosen bands, in the transform's order."""
        names = list(self.bank.responses)
        if self.bands in ("all", "first"):
            return names if self.bands == "all" else names[:1]
        asked = self.bands if isinstance(self.bands, list | tuple) else [self.bands]
        chosen = {check_choice("band", name, names) for name in asked}
        if not chosen and not self.symbolic:
            raise InputError(f"bands is empty. Choose from: {', '.join(names)}.")
        return [name for name in names if name in chosen]

    @cached_property
    def columns(self) -> list[Column]:
        """What each column of the output holds."""
        columns = [
            Column(band, f"{band} {name}".strip())
            for band in self.band_names
            for name in self._summarise(self.bank.responses[band])
        ]
        if self.encoding.ragged and len(columns) != len(self.band_names) * len(
            self._summarise(np.ones((2, 1)))
        ):
            raise InputError(
                "Under encoding=pow2 signals differ in length, so single coefficients do not "
                "line up. Choose a feature that summarises a band, or another encoding."
            )
        extra = self.symbolic(np.zeros(1, dtype=np.uint64)) if self.symbolic else {}
        return columns + [Column(SYMBOLIC_BAND, name) for name in extra]

    def __call__(self, integers: Integers) -> Floats:
        """A row of features per integer. Each column is contiguous in memory."""
        features = np.zeros((len(self.columns), len(integers)))
        for rows, length, codes in self.encoding(integers):
            if self.encoding.ragged:
                features[:, rows] = self._fill(np.zeros_like(features[:, rows]), length, codes)
            else:
                self._fill(features, length, codes)
        if self.symbolic:
            extra = list(self.symbolic(integers).values())
            features[-len(extra) :] = extra
        if not np.isfinite(features).all():
            column, row = np.argwhere(~np.isfinite(features))[0]
            raise InputError(
                f"The feature {self.columns[column].name} is not finite for {integers[row]}. Make "
                "the transform and the statistic return a number for every signal."
            )
        return features.round(DECIMALS, out=features).T

    def check_row_wise(self, integers: Integers) -> None:
        """Features are computed before the split, so one that looks at other rows would leak."""
        sample = integers[sample_rows(len(integers))]
        alone = np.vstack([self(sample[[row]]) for row in range(len(sample))])
        if not np.allclose(alone, self(sample), atol=1e-7):
            raise InputError(
                "An integer's features depend on the other rows, which would leak test rows into "
                "training. Make the transform and the feature work row by row (axis=1)."
            )

    def _fill(self, features: Floats, length: int, codes: Integers) -> Floats:
        """Bands are matched by their place; those that a short signal lacks stay zero."""
        bank = self._clamped_bank(length) if self.encoding.ragged else self.bank
        places = zip(self.bank.responses, bank.responses, strict=False)
        names = [own for name, own in places if name in self.band_names]
        if self.statistic is mav and bank.is_linear:  # the same bits as below, in half the time
            for rows, sums in bank.absolute_sums(codes, names):
                for feature, name, total in zip(features, names, sums, strict=False):
                    np.divide(total, bank.responses[name].shape[1], out=feature[rows])
            return features
        for rows, bands in bank.coefficients(codes, names):
            values = (column for band in bands for column in self._summarise(band).values())
            for feature, column in zip(features, values, strict=False):
                feature[rows] = column
        return features

    def _clamped_bank(self, length: int) -> Bank:
        deepest = deepest_level(length, self.settings.get("wavelet", "haar"))
        clamped = wanted(self.decomposition, {"level": min(self.level, deepest)})
        return Bank(self.decomposition, length, self.settings | clamped)

    def _summarise(self, band: Floats) -> dict[str, Floats]:
        summary = self.statistic(band)
        if not isinstance(summary, dict):
            summary = (
                {f"[{index}]": column for index, column in enumerate(summary.T)}
                if np.ndim(summary) == 2
                else {"": summary}
            )
        for shape in {np.shape(column) for column in summary.values()} - {(len(band),)}:
            raise InputError(
                f"A feature must return one value per row, but for a band of shape {band.shape} "
                f"it gave {shape}. Reduce with axis=1."
            )
        return summary
