"""The studies' method in its seven steps. Every run goes through these functions."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import TypeVar

import numpy as np

from parity_bench.compute.arrays import Floats, Labels

Inputs = TypeVar("Inputs")
Name = TypeVar("Name")


@dataclass(frozen=True, eq=False)
class Vote:
    """One feature's part in the model."""

    cluster_of: Callable[[Floats], Labels]
    shares: Floats  # a row per cluster, and a column per class


def represent(
    data: Inputs,  # 1. Data
    encode: Callable[[Inputs], Floats],
    transform: Callable[[Floats], Mapping[Name, Floats]],
    summarise: Callable[[Floats], Floats],
) -> dict[Name, Floats]:
    signals = encode(data)  # 2. Signal
    bands = transform(signals)  # 3. Transform
    return {name: summarise(band) for name, band in bands.items()}  # 4. Feature


def learn(
    feature: Floats, labels: Labels, cluster: Callable[[Floats], Callable[[Floats], Labels]]
) -> Vote:
    cluster_of = cluster(feature)  # 5. Clusters, without the labels
    classes = int(labels.max()) + 1
    cells = cluster_of(feature).astype(np.intp) * classes + labels
    counts = np.bincount(cells, minlength=(cells.max() // classes + 2) * classes)
    counts = counts.reshape(-1, classes)
    counts[~counts.any(axis=1)] = counts.sum(axis=0)  # a cluster without rows votes as all do
    return Vote(cluster_of, counts / counts.sum(axis=1, keepdims=True))  # 6. Calibration


def score(
    features: Floats, votes: Sequence[Vote], weights: Sequence[float], classes: int | slice
) -> Floats:
    total = np.zeros((len(features), *votes[0].shares[0, classes].shape))
    for feature, vote, weight in zip(features.T, votes, weights, strict=True):  # 7. Score
        total += (weight * vote.shares[:, classes]).take(vote.cluster_of(feature), 0, mode="clip")
    return total
