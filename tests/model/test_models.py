import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression, RidgeClassifier
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier

from parity_bench import VoteClassifier
from parity_bench.encoding.bits import LeftPad
from parity_bench.features.extractor import Extractor
from parity_bench.features.statistics import energy
from parity_bench.model.supervised import Balanced, rbf_svm


def test_the_score_is_the_weighted_mean_of_the_clusters_shares():
    X = [[0, 0], [0, 9], [0, 9], [9, 9], [9, 0], [9, 0]]
    vote = VoteClassifier("exact", weights=[3, 1]).fit(X, [0, 0, 1, 1, 1, 1])
    expected = [0.75 / 3 + 0.25 * 2 / 3, 0.75 + 0.25 * 2 / 3]
    assert vote.score_samples([[1, 1], [8, 8]]) == pytest.approx(expected)
    assert vote.threshold_ == pytest.approx(4 / 6)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("clusterer", ["kmeans", "exact", "gmm"])
@pytest.mark.parametrize(("value", "noise"), [(2, 0), (2, 1e-15), (0.3, 1e-9), (1e8, 1e-7)])
def test_a_column_that_varies_by_rounding_error_votes_the_base_rate(clusterer, value, noise):
    y = np.arange(90) % 3 == 0
    X = value + noise * y[:, None]  # the noise would give the labels away
    vote = VoteClassifier(clusterer).fit(X, y)
    assert vote.score_samples(X) == pytest.approx(np.full(90, 1 / 3))
    assert not vote.predict(X).any()


def test_total_energy_of_integers_with_equally_many_ones_is_constant():
    integers = np.array([n for n in range(4096) if n.bit_count() == 6], dtype=np.uint64)
    bands = Extractor(LeftPad(), boundary="periodization", level=1, statistic=energy)(integers)
    total = bands.sum(axis=1, keepdims=True)
    assert len(set(VoteClassifier().fit(total, integers % 2).score_samples(total))) == 1


@pytest.mark.parametrize(
    "model",
    [
        VoteClassifier(),
        Balanced(LogisticRegression()),
        Balanced(RidgeClassifier()),
        Balanced(GaussianNB()),
        Balanced(KNeighborsClassifier(100)),
        Balanced(rbf_svm().set_params(nystroem__random_state=0)),
    ],
)
def test_a_rare_class_is_still_predicted(model):
    generator = np.random.default_rng(0)
    y = generator.random(4000) < 0.05
    X = (generator.normal(size=4000) + y)[:, None]
    predicted = model.fit(X[:2000], y[:2000]).predict(X[2000:])
    assert predicted[y[2000:]].mean() > 0.5
    assert predicted[~y[2000:]].mean() < 0.5
