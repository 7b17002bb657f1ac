from itertools import combinations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.base import clone
from sklearn.cluster import KMeans
from sklearn.mixture import GaussianMixture

from parity_bench.model.clusters import find_clusters
from parity_bench.model.exact import Exact


def squares(parts):
    return sum(((part - part.mean()) ** 2).sum() for part in parts)


@given(st.lists(st.integers(-50, 50), min_size=2, max_size=9).filter(lambda v: len(set(v)) > 1))
def test_exact_beats_or_equals_every_partition_in_two(numbers):
    values = np.array(numbers) / 7
    masks = (np.arange(1, 2 ** len(values) - 1)[:, None] >> np.arange(len(values))) % 2 == 1
    found = find_clusters(Exact(), values)
    parts = [values[found(values) == place] for place in (0, 1)]
    assert squares(parts) == pytest.approx(min(squares([values[m], values[~m]]) for m in masks))
    assert found.centres == pytest.approx([part.mean() for part in parts])


@given(st.lists(st.integers(-30, 30), min_size=1, max_size=14), st.integers(3, 5))
def test_exact_finds_the_best_of_all_cuts(numbers, count):
    values = np.sort(numbers) / 7
    places = Exact(count).fit_predict(values[:, None])
    cuts = combinations(range(1, len(values)), min(count, len(values)) - 1)
    best = min(squares(np.split(values, list(at))) for at in cuts)
    assert squares(values[places == p] for p in set(places)) == pytest.approx(best, abs=1e-9)


@pytest.mark.parametrize("kind", [KMeans, GaussianMixture])
@pytest.mark.parametrize(
    "values",
    [
        np.random.default_rng(0).normal([0, 0.2], [3, 0.1], size=(300, 2)).ravel(),
        np.random.default_rng(1).exponential(size=500),
        np.repeat([0.0, 1.0], 50),
        np.repeat([0.0, 1.0], [30, 70]),
    ],
)
def test_clusters_assign_as_scikit_learn_predicts(kind, values):
    clusterer = kind(2, n_init=2, random_state=0)
    expected = clone(clusterer).fit(values[:, None]).predict(values[:, None])
    assert np.mean(find_clusters(clusterer, values)(values) == expected) in (0, 1)
