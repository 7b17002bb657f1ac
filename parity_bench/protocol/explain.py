"""Find where a configuration's accuracy comes from, by changing one thing at a time."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import pairwise
from typing import Any, cast

import numpy as np
from numpy.typing import NDArray

from parity_bench.compute.arrays import Floats
from parity_bench.encoding.base import Custom, Encoding
from parity_bench.features.layout import FIRST_BLOCK, Column
from parity_bench.protocol.bench import Bench
from parity_bench.protocol.control import shuffle_test
from parity_bench.protocol.variants import Variants
from parity_bench.result.confusion import Confusion
from parity_bench.result.evaluation import Predictions
from parity_bench.result.explanation import Ablation, BitDetails, Explanation, Variant
from parity_bench.result.kinds import Kind
from parity_bench.task.inputs import Signals

_MOST_PARTS = 16  # more are joined with their neighbours, or the work would grow as their square
_STRETCHES = 8
_MARGIN_BINS = 5
_SHOWN_FEATURES = 12
_SHOWN_BANDS = 6
_SHOWN_CHANNELS = 3
_TYPICAL_VALUES = 2**20  # of each class's signals


def explain(
    bench: Bench, seed: int, bit_details: Callable[[Variants], BitDetails | None]
) -> Explanation:
    """`bench` holds validation trials alone. Where there are bits, they stand in for stretches."""
    base = bench.run()[Kind.VALIDATION]
    data = bench.data
    columns = bench.extractor.columns
    rows = cast("Predictions", base.predictions)
    variants = Variants(bench, rows)
    classes = len(data.classes)
    bits = bit_details(variants)
    by_channel = list(_by_channel(variants))
    parts = [
        *_by_block(variants),
        *_by_band(variants),
        *by_channel,
        *(() if bits else _by_stretch(variants)),
    ]
    train = bench.trials[0].train
    shown = _spread_over(range(len(columns)), _SHOWN_FEATURES)
    return Explanation(
        base=base,
        classes=data.classes.names,
        control=shuffle_test(rows.label, rows.predicted, rows.group, classes, seed),
        parts=parts,
        by_margin=_by_margin(rows, base.threshold, classes),
        typical=_typical(bench, _telling_channels(bench, by_channel)),
        features={_feature_name(bench, columns[at]): variants.features[train, at] for at in shown},
        labels=data.labels[train],
        bits=bits,
    )


def _spread_over(items: Sequence[int], most: int) -> list[int]:
    return [items[at] for at in np.unique(np.linspace(0, len(items) - 1, most).round().astype(int))]


def _by_block(variants: Variants) -> Iterator[Ablation]:
    extractor = variants.bench.extractor
    owners = [column.block or FIRST_BLOCK for column in extractor.columns]
    parts = {name: [name] for name in (FIRST_BLOCK, *extractor.joined)}
    yield from _by_column(variants, "block", owners, parts, {})


def _by_band(variants: Variants) -> Iterator[Ablation]:
    """The first block's, from low to high frequency where the transform says what they hold."""
    extractor = variants.bench.extractor
    rate = _rate(variants.bench)
    spans = extractor.frequencies
    owners = ["" if column.block else column.band for column in extractor.columns]
    joined = _joined(_by_frequency(variants.bench))
    meanings = {}
    for name, bands in joined.items():
        meaning = ", ".join(bands) if len(bands) > 1 else ""
        if rate and all(band in spans for band in bands):
            low = min(spans[band][0] for band in bands)
            high = max(spans[band][1] for band in bands)
            meaning = "; ".join(
                filter(None, [meaning, f"{low * rate:.4g} to {high * rate:.4g} Hz"])
            )
        meanings[name] = meaning
    yield from _by_column(variants, "band", owners, joined, meanings)


def _by_frequency(bench: Bench) -> list[str]:
    names = list(dict.fromkeys(column.band for column in bench.extractor.layout.columns))
    spans = bench.extractor.frequencies
    return sorted(names, key=lambda name: sum(spans.get(name, (1, 1))))


def _by_channel(variants: Variants) -> Iterator[Ablation]:
    names = _channel_names(variants.bench)
    owners = [names[column.channel] for column in variants.bench.extractor.columns]
    joined = _joined(names)
    meanings = {name: ", ".join(own) for name, own in joined.items() if len(own) > 1}
    yield from _by_column(variants, "channel", owners, joined, meanings)


def _channel_names(bench: Bench) -> list[str]:
    """The file's own, unless an encoding makes other channels."""
    count = bench.extractor.layout.channels
    data = bench.data
    own = data.signals.channel_names if data.recorded else ()
    return list(own if len(set(own)) == count else map(str, range(count)))


def _feature_name(bench: Bench, column: Column) -> str:
    prefix = f"ch{column.channel} "
    return column.name.replace(prefix, f"channel {_channel_names(bench)[column.channel]} ", 1)


def _rate(bench: Bench) -> float | None:
    """An encoding of the user's may resample."""
    known = (
        bench.data.recorded and bench.extractor.layout.length == bench.extractor.example.shape[-1]
    )
    return bench.data.signals.rate if known else None


def _joined(names: list[str]) -> dict[str, list[str]]:
    """Each part's name, and the neighbours that it consists of."""
    parts = [own.tolist() for own in np.array_split(names, min(len(names), _MOST_PARTS))]
    return {" to ".join(dict.fromkeys([own[0], own[-1]])): own for own in parts}


def _by_column(
    variants: Variants,
    noun: str,
    owners: list[str],
    parts: dict[str, list[str]],
    meanings: dict[str, str],
) -> Iterator[Ablation]:
    """`owners` names the block, band or channel that each feature belongs to."""
    if len(parts) > 1:
        inside = {name: np.isin(owners, own) for name, own in parts.items()}
        alone = {name: np.flatnonzero(mask).tolist() for name, mask in inside.items()}
        without = {name: np.flatnonzero(~mask).tolist() for name, mask in inside.items()}
        left_out, kept = (variants.of_columns(own, f"{noun}s") for own in (without, alone))
        yield Ablation(noun, left_out, kept, {k: v for k, v in meanings.items() if v})


def _by_stretch(variants: Variants) -> Iterator[Ablation]:
    bench = variants.bench
    extractor = bench.extractor
    length = bench.extractor.layout.length
    first = 0
    if not bench.data.recorded:  # leading zeros say nothing
        signals = extractor.encode(bench.data.inputs[_spread_over(range(len(bench.data)), 2000)])
        first = int(np.ptp(signals, axis=0).astype(bool).argmax())
    edges = np.unique(np.linspace(first, length, _STRETCHES + 1).round().astype(int)).tolist()

    spans = {" to ".join(dict.fromkeys(map(str, (a, b - 1)))): (a, b) for a, b in pairwise(edges)}

    def blanked(alone: bool) -> dict[str, Variant]:
        benches = {}
        for name, (start, end) in spans.items():
            blank = partial(_blanked, extractor.encoding, start / length, end / length, alone)
            benches[name] = replace(bench, extractor=replace(extractor, encoding=Custom(blank)))
        return variants.of_benches(benches, "stretches")

    if len(spans) > 1:
        rate = _rate(bench)
        seconds = {n: f"{a / rate:.4g} to {b / rate:.4g} s" for n, (a, b) in spans.items() if rate}
        yield Ablation("stretch", blanked(alone=False), blanked(alone=True), seconds)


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
    bins = [(distance >= low) & (distance < high) for low, high in pairwise(edges)]
    return {
        f"{distance[mask].min():.4g} to {distance[mask].max():.4g}": rows.confusion(classes, mask)
        for mask in bins
        if mask.any()
    }


def _telling_channels(bench: Bench, found: list[Ablation]) -> list[int]:
    """The channel that is best alone, then those that the accuracy rests on, then the others."""
    names = _channel_names(bench)
    parts = [name for own in found for name in (own.best_alone, *own.losses)]
    first = [channel for part in parts for channel in _joined(names)[part]]
    return list(map(names.index, dict.fromkeys([*first, *names])))[:_SHOWN_CHANNELS]


def _typical(bench: Bench, channels: list[int]) -> dict[str, Floats]:
    """Signals of unequal length are stretched to the longest. Bands are of the first channel."""
    data = bench.data
    extractor = bench.extractor
    layout = bench.extractor.layout
    if not data.recorded and extractor.encoding.lengths(data.integers[:1]) is not None:
        return {}
    ordered = _by_frequency(bench)
    shown = [ordered[at] for at in _spread_over(range(len(ordered)), _SHOWN_BANDS)]
    titles = [
        f"Channel {name}" if layout.channels > 1 else "Signal" for name in _channel_names(bench)
    ]
    of_channel = f" of {titles[channels[0]].replace('C', 'c', 1)}" if layout.channels > 1 else ""
    most = max(5, min(500, _TYPICAL_VALUES // layout.values_per_row))
    found: dict[str, list[Floats]] = {}
    for label in range(len(data.classes)):
        inputs = data.inputs[_spread_over(np.flatnonzero(data.labels == label).tolist(), most)]
        if isinstance(inputs, Signals):
            inputs = Signals.of(inputs.resampled(data.signals.shape[2]))
        signals = extractor.encode(inputs)
        panels = {titles[channel]: signals[channel :: layout.channels] for channel in channels}
        bands = extractor.transform(panels[titles[channels[0]]])
        panels |= {name + of_channel: bands[name] for name in shown if name in bands}
        for name, values in panels.items():
            found.setdefault(name, []).append(np.quantile(values, [0.25, 0.5, 0.75], axis=0))
    return {name: np.array(quartiles) for name, quartiles in found.items()}
