"""What `explain` finds. Every figure comes from training and validation rows."""

from collections.abc import Mapping
from dataclasses import dataclass

from parity_bench.arrays import Floats, Labels
from parity_bench.result.evaluation import Confusion, Evaluation


@dataclass(frozen=True, eq=False)
class Explanation:
    """The validation result of a configuration, and of variants that were each fitted anew."""

    base: Evaluation
    masked: Mapping[int, Confusion]  # by the integer's bit
    moved: Mapping[int, Confusion]  # by the signal index that the lowest bit is swapped with
    alone: Mapping[str, Confusion]  # by band
    without: Mapping[str, Confusion]
    shuffled: Confusion
    by_bit_length: Mapping[int, Confusion]
    by_distance: Mapping[str, Confusion]  # by a range of distances from the threshold
    bit_weights: Mapping[str, Floats]  # each bit's share of a band's sensitivity
    training_features: Mapping[str, Floats]
    training_labels: Labels
