"""Which column of the features holds what."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate

import numpy as np

from parity_bench.compute import arrays
from parity_bench.compute.arrays import Floats
from parity_bench.errors import InputError, check_choice
from parity_bench.features.statistics import Statistic, stretched
from parity_bench.transform.bands import Bands

SYMBOLIC_BAND = "symbolic"
FIRST_BLOCK = "first"  # what people call the block that has no name
Summaries = tuple[slice, Mapping[tuple[str, ...], Floats]]  # of a block's rows, by band


@dataclass(frozen=True)
class Column:
    """A feature's name, and where it comes from. The first block has no name."""

    band: str
    name: str
    channel: int = 0
    block: str = ""


class Layout:
    """The chosen bands in the transform's order, each channel by channel; then the symbolic ones.

    It is read off one input, whose `signals` have a row per channel.
    """

    def __init__(
        self,
        signals: Floats,
        bands: Bands,
        asked: str | Sequence[str],
        statistic: Statistic,
        symbolic: Sequence[str],
    ) -> None:
        self.channels, self.length = signals.shape
        self.all_bands = list(bands)
        self._symbolic = symbolic
        self._stretches = statistic is stretched
        self.bands = _chosen(self.all_bands, asked)
        if not self.bands and not symbolic:
            raise InputError(f"bands is empty. Choose from: {', '.join(self.all_bands)}.")
        self.values_per_row = max(signals.size, sum(band.size for band in bands.values()))
        self._parts = {name: _parts(statistic(bands[name]), bands[name]) for name in self.bands}
        ends = list(accumulate((self.channels * len(p) for p in self._parts.values()), initial=0))
        self._places = dict(zip(self.bands, map(slice, ends, ends[1:]), strict=False))
        self.width = ends[-1] + len(symbolic)

    @cached_property
    def columns(self) -> list[Column]:
        def name(band: str, channel: int, part: str | int) -> str:
            prefix = f"ch{channel} " if self.channels > 1 else ""
            return f"{prefix}{band} {part if isinstance(part, str) else [part]}".strip()

        return [
            Column(band, name(band, channel, part), channel)
            for band, parts in self._parts.items()
            for channel in range(self.channels)
            for part in parts
        ] + [Column(SYMBOLIC_BAND, name) for name in self._symbolic]

    def places_of(self, bands: Sequence[str]) -> list[int]:
        """The columns of these bands, and then the symbolic ones."""
        symbolic = slice(self.width - len(self._symbolic), self.width)
        spans = [*(self._places[band] for band in bands), symbolic]
        return [column for span in spans for column in range(span.start, span.stop)]

    def match(self, names: Sequence[str], length: int, by_place: bool) -> dict[str, str]:
        """Which chosen band each of a signal's own bands is. One that it lacks counts as zeros.

        A signal that is longer than any seen before may have more bands, which are left out.
        """
        strange = [name for name in names if name not in self.all_bands]
        if strange and not by_place and (length <= self.length or self.all_bands[0] not in names):
            raise InputError(
                f"The transform gives the band {strange[0]} for some lengths of signal only. It "
                "needs equal lengths: cut the signals, or choose another transform."
            )
        pairs = zip(names, self.all_bands if by_place else names, strict=False)
        return {own: name for own, name in pairs if name in self._places}

    @property
    def block_values(self) -> int:
        """Each band costs a few calls per block, so many bands need larger blocks to pay."""
        return arrays.BLOCK_VALUES * min(8, 1 + len(self.all_bands) // 4)

    def place(self, summaries: Mapping[tuple[str, ...], Floats], features: Floats) -> None:
        """Write into `features`, which has a row per feature. A summary may stack several bands."""
        rows = features.shape[1]
        for bands, summary in summaries.items():
            for band, own in zip(bands, summary.reshape(len(bands), rows, -1), strict=True):
                place = features[self._places[band]]
                if self._stretches:
                    own = own.reshape(rows * self.channels, -1)
                    steps = np.linspace(0, own.shape[1] - 1, len(self._parts[band]))
                    own = own[:, steps.round().astype(np.intp)].reshape(rows, -1)
                if own.size != place.size:
                    raise InputError(
                        "This feature needs signals of equal length: these differ, so single "
                        "coefficients do not line up. Use feature=stretched, or one that "
                        "summarises."
                    )
                place[:] = own.T


def as_matrix(summary: Floats | dict[str, Floats], band: Floats) -> Floats:
    """A statistic's answer with a column per value."""
    parts = list(summary.values()) if isinstance(summary, dict) else [summary]
    for shape in {np.shape(part) for part in parts} or {()}:
        if shape[:1] != (len(band),) or len(shape) > (1 if isinstance(summary, dict) else 2):
            raise InputError(
                f"A feature must return one value per row, but for a band of shape {band.shape} "
                f"it gave {shape}. Reduce with axis=1."
            )
    return np.array(parts).T if len(parts) > 1 else np.reshape(parts[0], (len(band), -1))


def _parts(summary: Floats | dict[str, Floats], band: Floats) -> Sequence[str | int]:
    width = as_matrix(summary, band).shape[1]
    if isinstance(summary, dict):
        return list(map(str, summary))
    return range(width) if np.ndim(summary) == 2 else [""]


def _chosen(names: list[str], asked: str | Sequence[str]) -> list[str]:
    if asked in ("all", "first"):
        return names if asked == "all" else names[:1]
    listed = asked if isinstance(asked, list | tuple) else [asked]
    chosen = {check_choice("band", name, names) for name in listed}
    return [name for name in names if name in chosen]
