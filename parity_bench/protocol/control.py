"""What a model's predictions would score if the labels had nothing to do with the inputs."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.stats import random_table

from parity_bench.compute.arrays import Floats, Labels, Rows
from parity_bench.result.confusion import Confusion
from parity_bench.result.explanation import Control

SHUFFLES = 9_999
_CELLS = 2**27  # drawn in all; many classes or groups get fewer shuffles
_FEWEST = 399


def shuffle_test(
    labels: Labels, predicted: Labels, groups: Rows | None, classes: int, seed: int
) -> Control:
    """Where each group has one label, whole groups swap them. Otherwise rows do, within groups."""
    generator = np.random.default_rng(seed)
    places = (
        np.zeros(len(labels), int) if groups is None else np.unique(groups, return_inverse=True)[1]
    )
    own, said = (_tally(places, values, classes) for values in (labels, predicted))
    whole_groups = groups is not None and (np.count_nonzero(own, axis=1) == 1).all()
    count = int(np.clip(_CELLS // (len(own) * classes ** (2 - whole_groups)), _FEWEST, SHUFFLES))
    if whole_groups:
        scores = np.array(
            [_swapped(generator.permutation(own.argmax(axis=1)), said) for _ in range(count)]
        )
    else:  # a random table with the same margins is what a shuffle of the rows gives
        hits = sum(
            random_table(rows, columns).rvs(count, random_state=generator).diagonal(0, 1, 2)
            for rows, columns in zip(own, said, strict=True)
        )
        sizes = own.sum(axis=0)
        scores = (np.asarray(hits)[:, sizes > 0] / sizes[sizes > 0]).mean(axis=1)
    observed = Confusion.count(labels, predicted, classes).balanced_accuracy
    p = (1 + np.count_nonzero(~(scores < observed - 1e-12))) / (1 + count)
    low, high = np.quantile(scores, [0.025, 0.975]).tolist()
    return Control(float(scores.mean()), low, high, float(p), count)


def _tally(places: NDArray[Any], values: Labels, classes: int) -> Floats:
    """A row per group, and a column per class."""
    cells = np.bincount(places * classes + values, minlength=(places.max() + 1) * classes)
    return np.asarray(cells.reshape(-1, classes))


def _swapped(labels: Labels, said: Floats) -> float:
    sizes = np.bincount(labels, said.sum(axis=1))
    hits = np.bincount(labels, said[np.arange(len(labels)), labels])
    return float((hits[sizes > 0] / sizes[sizes > 0]).mean())
