import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import binomtest
from sklearn import metrics

from parity_bench.result.evaluation import Confusion, Evaluation, Predictions, Result
from parity_bench.result.run import varying


@given(st.lists(st.tuples(st.booleans(), st.integers(0, 5)), max_size=50))
def test_figures_agree_with_scikit_learn(rows):
    labels, scores = map(np.array, zip((False, 1), (True, 4), *rows, strict=True))
    predicted = scores > 2
    counts = Confusion.count(labels, predicted)
    assert counts.matrix == metrics.confusion_matrix(labels, predicted).tolist()
    assert counts.rows == len(labels)
    assert counts.accuracy == pytest.approx(metrics.accuracy_score(labels, predicted))
    balanced = metrics.balanced_accuracy_score(labels, predicted)
    assert counts.balanced_accuracy == pytest.approx(balanced)
    area = Predictions(scores, labels, scores, predicted).roc_auc()
    assert area == pytest.approx(metrics.roc_auc_score(labels, scores))


@given(st.integers(0, 2**33), st.integers(0, 2**33), st.booleans())
def test_intervals_are_wilsons_and_hold_their_estimate(right, wrong, one_more):
    counts = Confusion(tn=right + one_more, fp=wrong + (not one_more))
    low, high = counts.interval
    assert 0 <= low <= counts.accuracy <= high <= 1
    expected = binomtest(counts.tn, counts.rows).proportion_ci(method="wilson")
    assert (low, high) == pytest.approx(tuple(expected))


def test_always_no_is_chance_and_one_class_has_no_balanced_accuracy():
    assert Confusion(tn=90, fn=10).balanced_accuracy == 0.5
    found = Result({"shift_24_28": Evaluation(Confusion(tn=5), 10, 0.5)}).metrics
    assert found["shift_24_28_baseline"] == 1
    assert "shift_24_28_balanced_accuracy" not in found


def test_varying_hides_only_what_follows_from_another_setting():
    dwt, fourier = {"transform": "dwt", "wavelet": "db2"}, {"transform": "fourier"}
    haar = dwt | {"wavelet": "haar"}
    assert varying([dwt, fourier]) == ["transform"]
    assert varying([dwt, fourier, haar]) == ["transform", "wavelet"]
    assert varying([haar, fourier], typed=["wavelet"]) == ["transform", "wavelet"]
    assert varying([dwt, haar | {"encoding.mask_bit": "0"}]) == ["wavelet", "encoding.mask_bit"]
