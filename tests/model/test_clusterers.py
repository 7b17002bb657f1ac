import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.cluster import KMeans
from sklearn.mixture import GaussianMixture

from parity_bench.model import clusterers


def squares(values, second):
    return sum(((part - part.mean()) ** 2).sum() for part in (values[second], values[~second]))


@given(st.lists(st.integers(-50, 50), min_size=2, max_size=9).filter(lambda v: len(set(v)) > 1))
def test_exact_beats_or_equals_every_partition(numbers):
    values = np.array(numbers) / 7
    masks = (np.arange(1, 2 ** len(values) - 1)[:, None] >> np.arange(len(values))) % 2 == 1
    split = clusterers.exact(values)
    second = split.in_second(values)
    assert squares(values, second) == pytest.approx(min(squares(values, m) for m in masks))
    assert split.centres == pytest.approx((values[~second].mean(), values[second].mean()))


@pytest.mark.parametrize(
    "values",
    [
        np.random.default_rng(0).normal([0, 0.2], [3, 0.1], size=(300, 2)).ravel(),
        np.random.default_rng(1).exponential(size=500),
        np.repeat([0.0, 1.0], 50),
        np.repeat([0.0, 1.0], [30, 70]),
    ],
)
def test_boundaries_assign_as_scikit_learn_predicts(values):
    for ours, theirs in [(clusterers.kmeans, KMeans), (clusterers.gmm, GaussianMixture)]:
        expected = theirs(2, n_init=2, random_state=0).fit(values[:, None]).predict(values[:, None])
        assert np.mean(ours(values, 2, 0).in_second(values) == expected) in (0, 1)
