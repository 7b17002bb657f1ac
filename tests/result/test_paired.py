from math import comb, isfinite

import numpy as np
import pytest
from scipy import stats

from parity_bench.result import paired


def on_rows(first, second, labels, groups=None):
    return paired.on_rows(paired.Hits(first, labels, groups), paired.Hits(second, labels, groups))


def test_mcnemar_against_the_binomial_sum():
    first = np.repeat([True, False, True, False], [15, 5, 70, 10])
    second = np.repeat([False, True, True, False], [15, 5, 70, 10])
    found = paired.mcnemar(first, second)
    assert found.p == pytest.approx(2 * sum(comb(20, k) for k in range(6)) / 2**20)
    # Agresti and Min add a half to each cell: 15.5 and 5.5 of 102.
    margin = 1.959964 * ((15.5 + 5.5) / 102 - (10 / 102) ** 2) ** 0.5 / 102**0.5
    assert (found.value, found.low, found.high) == pytest.approx(
        (0.1, 10 / 102 - margin, 10 / 102 + margin)
    )


def test_the_corrected_t_is_scipys_paired_t_with_a_wider_error():
    first, second = np.random.default_rng(0).normal([[0.81], [0.8]], 0.01, size=(2, 20))
    plain, widening = stats.ttest_rel(first, second), (1 + 20 * 2001 / 8000) ** 0.5
    found = paired.corrected_t(first - second, 2001 / 8000, 1 / 2001, alone=False)
    assert found.p == pytest.approx(2 * stats.t.sf(abs(plain.statistic) / widening, 19))
    low, high = plain.confidence_interval()
    assert found.high - found.low == pytest.approx((high - low) * widening)


@pytest.mark.parametrize("rate", [0.03, 0.08, 0.2, 0.5])
def test_guessing_a_rare_class_is_not_found_better_than_never_guessing_it(rate):
    generator, labels = np.random.default_rng(0), (np.arange(2000) < 40).astype(np.uint8)
    guesses = generator.random((1000, 2000)) < rate
    found = [on_rows(guess == labels, labels == 0, labels) for guess in guesses]
    assert {one.test for one in found} == {paired.SCORE}
    assert np.mean([one.p < 0.05 for one in found]) <= 0.06
    assert all((one.p < 0.05) == (not one.low < 0 < one.high) for one in found)


def test_rows_of_one_group_count_as_one_piece_of_evidence():
    generator, groups = np.random.default_rng(0), np.repeat(np.arange(20), 30)
    labels = (groups % 2).astype(np.uint8)
    draws = (generator.random((1000, 2, 20)) < 0.7)[..., groups]
    assert np.mean([on_rows(*pair, labels, groups).p < 0.05 for pair in draws]) <= 0.06
    assert np.mean([on_rows(*pair, labels).p < 0.05 for pair in draws]) > 0.5


def test_holm_by_hand():
    assert paired.adjusted([0.01], picked_from=4) == [0.04]
    assert paired.adjusted([0.01, 0.04, 0.03]) == pytest.approx([0.03, 0.06, 0.06])


def test_no_variation_gives_a_sensible_answer():
    correct = np.arange(100) < 80
    for same in (
        paired.mcnemar(correct, correct),
        paired.corrected_t(np.zeros(5), 0.25, 0.01, alone=True),
    ):
        assert (same.value, same.p) == (0, 1)
        assert same.low < 0 < same.high
    apart = paired.corrected_t(np.full(20, 0.5), 0.25, 0.0005, alone=True)
    assert isfinite(apart.low)
    assert apart.p < 0.001


def findings(advantage, trials=600, rows=400):
    """How often each test finds a difference between two threshold classifiers.

    Each is trained on its own noisy feature, over twenty overlapping splits of one data set.
    """
    generator, found = np.random.default_rng(0), []
    labels, cut = np.arange(rows) % 2 == 1, rows // 5
    for _ in range(trials):
        features = generator.normal(size=(2, rows)) + np.outer([1 + advantage, 1], labels)
        order = generator.permuted(np.tile(np.arange(rows), (20, 1)), axis=1)
        test, train = order[:, :cut], order[:, cut:]
        threshold = features[:, train].mean(axis=2, keepdims=True)
        correct = (features[:, test] > threshold) == labels[test]
        scores = correct.mean(axis=2)
        p_values = (
            paired.corrected_t(np.subtract(*scores), cut / (rows - cut), 1 / cut, alone=False).p,
            paired.mcnemar(*correct[:, 0]).p,
            stats.ttest_rel(*scores).pvalue,
        )
        found.append(np.less(p_values, paired.ALPHA))
    return np.mean(found, axis=0)


def test_equally_good_classifiers_differ_near_the_nominal_rate():
    corrected, mcnemar, uncorrected = findings(advantage=0)
    assert 0.02 < corrected < 0.09
    assert 0.02 < mcnemar < 0.09
    assert uncorrected > 0.3


def test_a_real_difference_is_found():
    corrected, mcnemar, _ = findings(advantage=1.5, trials=100)
    assert corrected > 0.95
    assert mcnemar > 0.7
