"""Find where a configuration's accuracy comes from, by changing one thing at a time."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import pairwise
from typing import Any, cast

import numpy as np
from numpy.typing import NDArray

from parity_bench.arrays import Floats
from parity_bench.encoding.base import Custom, Encoding
from parity_bench.protocol.bench import Bench
from parity_bench.protocol.control import shuffle_test
from parity_bench.protocol.variants import Variants
from parity_bench.result.confusion import Confusion
from parity_bench.result.evaluation import Predictions
from parity_bench.result.explanation import Ablation, BitDetails, Explanation
from parity_bench.result.kinds import Kind
from parity_bench.task.inputs import Signals

_MOST_PARTS = 16  # more are joined with their neighbours, or the work would grow as their square
_STRETCHES = 8
_MARGIN_BINS = 5
_SHOWN_FEATURES, _SHOWN_BANDS, _SHOWN_CHANNELS = 12, 6, 3
_TYPICAL_VALUES = 2**20  # of each class's signals


def explain(
    bench: Bench, seed: int, bit_details: Callable[[Variants], BitDetails | None]
) -> Explanation:
    """`bench` holds validation trials alone. Where there are bits, they stand in for stretches."""
    base, data, columns = bench.run()[Kind.VALIDATION], bench.data, bench.extractor.columns
    rows = cast("Predictions", base.predictions)
    variants, classes = Variants(bench, rows), len(data.classes)
    bits = bit_details(variants)
    parts = [
        *_by_column(variants, "band", [column.band for column in columns]),
        *_by_column(variants, "channel", [str(column.channel) for column in columns]),
        *(() if bits else _by_stretch(variants)),
    ]
    unseen = slice(None) if rows.unseen is None or not rows.unseen.any() else rows.unseen
    groups = None if rows.group is None else rows.group[unseen]
    train, shown = bench.trials[0].train, _spread_over(range(len(columns)), _SHOWN_FEATURES)
    return Explanation(
        base=base,
        classes=data.classes.names,
        control=shuffle_test(rows.label[unseen], rows.predicted[unseen], groups, classes, seed),
        parts=parts,
        by_margin=_by_margin(rows, base.threshold, classes),
        typical=_typical(bench),
        features={columns[at].name: variants.features[train, at] for at in shown},
        labels=data.labels[train],
        bits=bits,
    )


def _spread_over(items: Sequence[int], most: int) -> list[int]:
    return [items[at] for at in np.unique(np.linspace(0, len(items) - 1, most).round().astype(int))]


def _by_column(variants: Variants, noun: str, owners: list[str]) -> Iterator[Ablation]:
    """`owners` names the part that each feature belongs to."""
    names = list(dict.fromkeys(owners))
    if len(names) < 2:
        return
    inside = {
        " to ".join(dict.fromkeys([joined[0], joined[-1]])): np.isin(owners, joined)
        for joined in map(np.ndarray.tolist, np.array_split(names, min(len(names), _MOST_PARTS)))
    }
    alone = {name: np.flatnonzero(mask).tolist() for name, mask in inside.items()}
    without = {name: np.flatnonzero(~mask).tolist() for name, mask in inside.items()}
    yield Ablation(
        noun, variants.of_columns(without, f"{noun}s"), variants.of_columns(alone, f"{noun}s")
    )


def _by_stretch(variants: Variants) -> Iterator[Ablation]:
    bench = variants.bench
    extractor, length, first = bench.extractor, bench.extractor.layout.length, 0
    if not bench.data.recorded:  # leading zeros say nothing
        signals = extractor.encode(bench.data.inputs[_spread_over(range(len(bench.data)), 2000)])
        first = int(np.ptp(signals, axis=0).astype(bool).argmax())
    edges = np.unique(np.linspace(first, length, _STRETCHES + 1).round().astype(int)).tolist()

    def blanked(alone: bool) -> dict[str, Bench]:
        benches = {}
        for start, end in pairwise(edges):
            blank = partial(_blanked, extractor.encoding, start / length, end / length, alone)
            name = " to ".join(dict.fromkeys(map(str, (start, end - 1))))
            benches[name] = replace(bench, extractor=replace(extractor, encoding=Custom(blank)))
        return benches

    if len(edges) > 2:
        yield Ablation(
            "stretch", *(variants.of_benches(blanked(a), "stretches") for a in (False, True))
        )


def _blanked(
    encoding: Encoding, start: float, end: float, alone: bool, inputs: NDArray[Any]
) -> Floats:
    """A share of each signal's own length, or all the rest, becomes the mean of what is kept."""
    signals = encoding(inputs).copy()
    length = signals.shape[-1]
    first = min(round(start * length), length - 1)
    inside = np.zeros(length, dtype=bool)
    inside[first : max(round(end * length), first + 1)] = True
    kept = inside if alone else ~inside
    signals[..., ~kept] = signals[..., kept].mean(axis=-1, keepdims=True) if kept.any() else 0
    return signals


def _by_margin(rows: Predictions, threshold: float | None, classes: int) -> dict[str, Confusion]:
    """Bins of about equal size. Rows at the same distance from the threshold stay together."""
    if threshold is None:
        return {}
    distance = np.abs(rows.score - threshold)
    shares = np.arange(_MARGIN_BINS) / _MARGIN_BINS
    edges = [*np.unique(np.quantile(distance, shares, method="lower")), np.inf]
    unseen = True if rows.unseen is None else rows.unseen
    bins = [(distance >= low) & (distance < high) & unseen for low, high in pairwise(edges)]
    return {
        f"{distance[mask].min():.4g} to {distance[mask].max():.4g}": rows.confusion(classes, mask)
        for mask in bins
        if mask.any()
    }


def _typical(bench: Bench) -> dict[str, Floats]:
    """Signals of unequal length are stretched to the longest. Bands are of the first channel."""
    data, extractor, layout = bench.data, bench.extractor, bench.extractor.layout
    if not data.recorded and extractor.encoding.lengths(data.integers[:1]) is not None:
        return {}
    names = (
        [layout.bands[at] for at in _spread_over(range(len(layout.bands)), _SHOWN_BANDS)]
        if layout.bands
        else []
    )
    found: dict[str, list[Floats]] = {}
    for label in range(len(data.classes)):
        rows = np.flatnonzero(data.labels == label).tolist()
        inputs = data.inputs[
            _spread_over(rows, max(5, min(500, _TYPICAL_VALUES // layout.values_per_row)))
        ]
        if isinstance(inputs, Signals):
            inputs = Signals.of(inputs.resampled(data.signals.shape[2]))
        signals = extractor.encode(inputs)
        bands = extractor.transform(signals[:: layout.channels])
        panels = {
            f"Channel {channel}" if layout.channels > 1 else "Signal": signals[
                channel :: layout.channels
            ]
            for channel in range(min(layout.channels, _SHOWN_CHANNELS))
        }
        for name, values in (
            panels | {name: bands[name] for name in names if name in bands}
        ).items():
            found.setdefault(name, []).append(np.quantile(values, [0.25, 0.5, 0.75], axis=0))
    return {name: np.array(quartiles) for name, quartiles in found.items()}
