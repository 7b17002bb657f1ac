"""Find where a configuration's accuracy comes from, by changing one thing at a time."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from itertools import pairwise
from typing import TypeVar, cast

import numpy as np

from parity_bench.arrays import Floats, Integers, Labels, Rows
from parity_bench.encoding.bits import LeftPad, bit_length
from parity_bench.features.extractor import SYMBOLIC_BAND, Extractor
from parity_bench.parallel import thread_map
from parity_bench.protocol.experiment import Experiment
from parity_bench.result.evaluation import Confusion, Predictions
from parity_bench.result.explanation import Explanation

Key = TypeVar("Key")

_PROBED_ROWS = 2_000
_DISTANCE_BINS = 5


def explain(experiment: Experiment, seed: int) -> Explanation:
    experiment = experiment.validation_only()
    data, extractor, (trial,) = experiment.data, experiment.extractor, experiment.trials
    base = experiment.run()["val"]
    predictions = cast("Predictions", base.predictions)
    bits = range(data.span.high.bit_length())  # higher ones are zero in every row
    bands = list(dict.fromkeys(column.band for column in extractor.columns))
    if len(bands) == 1:
        bands = []
    positions = range(extractor.encoding.width if isinstance(extractor.encoding, LeftPad) else 0)
    training = data.integers[trial.train]
    lengths = bit_length(predictions.integer)
    return Explanation(
        base=base,
        masked=_scores({bit: _masked(experiment, bit) for bit in bits}, "bits"),
        moved=_scores({index: _moved(experiment, index) for index in positions}, "positions"),
        alone=_scores({band: _with_bands(experiment, {band}) for band in bands}, "bands"),
        without=_scores({b: _with_bands(experiment, set(bands) - {b}) for b in bands}, "bands"),
        shuffled=_shuffled(experiment, seed).run()["val"].confusion,
        by_bit_length={int(n): _among(predictions, lengths == n) for n in np.unique(lengths)},
        by_distance=_by_distance(predictions, base.threshold),
        bit_weights=_bit_weights(extractor, training[:_PROBED_ROWS], bits),
        training_features={
            column.name: values
            for column, values in zip(extractor.columns, extractor(training).T, strict=True)
        },
        training_labels=data.labels[trial.train],
    )


def _scores(variants: Mapping[Key, Experiment], label: str) -> dict[Key, Confusion]:
    results = thread_map(lambda v: v.run()["val"].confusion, list(variants.values()), label)
    return dict(zip(variants, results, strict=True))


def _masked(experiment: Experiment, bit: int) -> Experiment:
    """The integers themselves lose the bit, so a mask that the encoding has stays in force."""
    integers = experiment.data.integers & ~np.uint64(1 << bit)
    return replace(experiment, data=replace(experiment.data, integers=integers))


def _moved(experiment: Experiment, index: int) -> Experiment:
    encoding = replace(experiment.extractor.encoding, lsb_position=index)
    return replace(experiment, extractor=replace(experiment.extractor, encoding=encoding))


def _with_bands(experiment: Experiment, bands: set[str]) -> Experiment:
    extractor = replace(
        experiment.extractor,
        bands=sorted(bands - {SYMBOLIC_BAND}),
        symbolic=experiment.extractor.symbolic if SYMBOLIC_BAND in bands else None,
    )
    learner = experiment.learner
    if learner.kept_features > len(extractor.columns):  # nothing is left to reduce
        learner = replace(learner, reducer=None)
    return replace(experiment, extractor=extractor, learner=learner)


def _shuffled(experiment: Experiment, seed: int) -> Experiment:
    (trial,), generator = experiment.trials, np.random.default_rng(seed)
    labels = experiment.data.labels.copy()
    for rows in (trial.train, cast("Rows", trial.scored)):
        labels[rows] = generator.permutation(labels[rows])
    return replace(experiment, data=replace(experiment.data, labels=labels))


def _among(predictions: Predictions, rows: Labels) -> Confusion:
    return Confusion.count(predictions.label[rows], predictions.predicted[rows])


def _by_distance(predictions: Predictions, threshold: float) -> dict[str, Confusion]:
    """Bins of about equal size. Rows at the same distance stay together."""
    distance = np.abs(predictions.score - threshold)
    shares = np.arange(_DISTANCE_BINS) / _DISTANCE_BINS
    edges = [*np.unique(np.quantile(distance, shares, method="lower")), np.inf]
    bins = [(distance >= low) & (distance < high) for low, high in pairwise(edges)]
    return {
        f"{distance[rows].min():.4g} to {distance[rows].max():.4g}": _among(predictions, rows)
        for rows in bins
    }


def _bit_weights(
    extractor: Extractor, integers: Integers, bits: Iterable[int]
) -> dict[str, Floats]:
    """How far flipping each bit moves a band's features, as a share of the total over the bits."""
    features = extractor(integers)
    moves = np.array(
        [np.abs(extractor(integers ^ np.uint64(1 << b)) - features).mean(axis=0) for b in bits]
    )
    bands = np.array([column.band for column in extractor.columns])
    totals = {band: moves[:, bands == band].sum(axis=1) for band in dict.fromkeys(bands.tolist())}
    return {band: total / (total.sum() or 1) for band, total in totals.items()}
