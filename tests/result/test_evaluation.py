import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import binomtest
from sklearn import metrics

from parity_bench.result.confusion import Confusion
from parity_bench.result.evaluation import Evaluation, Predictions
from parity_bench.result.kinds import Kind
from parity_bench.result.run import varying


@given(st.integers(2, 5), st.integers(0, 2**32 - 1), st.integers(0, 40))
def test_figures_agree_with_scikit_learn(classes, seed, extra):
    generator = np.random.default_rng(seed)
    labels = np.append(np.arange(classes), generator.integers(classes, size=extra)).astype(np.uint8)
    scores = generator.multinomial(8, [1 / classes] * classes, len(labels)) / 8
    predicted = scores.argmax(axis=1).astype(np.uint8)
    counts = Confusion.count(labels, predicted, classes)
    assert counts.matrix == metrics.confusion_matrix(labels, predicted).tolist()
    assert counts.accuracy == pytest.approx(metrics.accuracy_score(labels, predicted))
    assert counts.balanced_accuracy == pytest.approx(
        metrics.balanced_accuracy_score(labels, predicted)
    )
    scores = scores[:, 1] if classes == 2 else scores
    area = Predictions(labels, labels, scores, predicted).roc_auc()
    assert area == pytest.approx(metrics.roc_auc_score(labels, scores, multi_class="ovr"))


@given(st.integers(0, 2**33), st.integers(0, 2**33), st.booleans())
def test_intervals_are_wilsons_and_hold_their_estimate(right, wrong, one_more):
    counts = Confusion(np.array([[right + one_more, wrong + (not one_more)], [0, 0]]))
    low, high = counts.interval
    assert 0 <= low <= counts.accuracy <= high <= 1
    expected = binomtest(right + one_more, counts.rows).proportion_ci(method="wilson")
    assert (low, high) == pytest.approx(tuple(expected))


@pytest.mark.parametrize("count", [5, 6, 10, 20])
@pytest.mark.parametrize("of_folds", [False, True])
@pytest.mark.parametrize(
    ("accuracy", "alike"), [(0.5, 0.9), (0.7, 0.3), (0.9, 0.3), (0.95, 0.6), (0.8, 0.01)]
)
def test_intervals_allow_for_groups(count, accuracy, alike, of_folds):
    """`alike` is the correlation of two rows of one group."""
    generator, covered, weight = np.random.default_rng(0), [], 1 / alike - 1
    for _ in range(500):
        groups = np.repeat(np.arange(count), generator.integers(5, 40, count))
        rates = generator.beta(accuracy * weight, (1 - accuracy) * weight, count)
        right = (generator.random(len(groups)) < rates[groups]).view(np.uint8)
        low, high = Confusion.count(np.ones_like(right), right, 2, groups, of_folds).interval
        covered.append(low <= accuracy <= high)
    assert np.mean(covered) >= 0.92


def test_always_no_is_chance_and_one_class_has_no_balanced_accuracy():
    assert Confusion(np.array([[90, 0], [10, 0]])).balanced_accuracy == 0.5
    found = Evaluation(Kind.RANGE, (24, 28), Confusion(np.array([[5, 0], [0, 0]])), 10)
    assert (found.name, found.figures["baseline"]) == ("shift_24_28", 1)
    assert "balanced_accuracy" not in found.figures


def test_varying_hides_only_what_follows_from_another_setting():
    dwt, fourier = {"transform": "dwt", "wavelet": "db2"}, {"transform": "fourier"}
    haar = dwt | {"wavelet": "haar"}
    assert varying([dwt, fourier]) == ["transform"]
    assert varying([dwt, fourier, haar]) == ["transform", "wavelet"]
    assert varying([haar, fourier], typed=["wavelet"]) == ["transform", "wavelet"]
    assert varying([dwt, haar | {"encoding.mask_bit": "0"}]) == ["wavelet", "encoding.mask_bit"]
