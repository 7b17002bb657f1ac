from statistics import fmean

import pytest

from parity_bench.result.comparison import natural
from parity_bench.result.effects import effects


def test_only_matched_runs_count():
    """Pooled, k-means would lead: it alone ran with the best wavelet."""
    runs = [("kmeans", "haar", 0.6), ("exact", "haar", 0.62), ("kmeans", "db2", 0.9)]
    settings = [{"clusterer": clusterer, "wavelet": wavelet} for clusterer, wavelet, _ in runs]
    wavelet, clusterer = effects(settings, [score for *_, score in runs], ["clusterer", "wavelet"])
    assert (wavelet.span, clusterer.span) == pytest.approx((0.3, 0.02))
    assert list(clusterer.leads()) == ["exact", "kmeans"]


def test_incomplete_sets_favour_no_value():
    true = {"a": 0.0, "b": 0.1, "c": 0.2}
    runs = [("a", 1), ("b", 1), ("b", 2), ("c", 2), ("b", 3), ("c", 3)]
    settings = [{"key": value, "level": str(level)} for value, level in runs]
    found = effects(settings, [true[v] + level for v, level in runs], ["key", "level"])[1]
    leads = {value: fmean(own) for value, own in found.leads().items()}
    assert leads == pytest.approx({"c": 0.1, "b": 0, "a": -0.1})


def test_numbers_in_settings_sort_as_numbers():
    ordered = ["1e-05", "0.05", "0.1", "0.25", "0.5", "10", "bior2.2", "bior2.8", "db2", "db10"]
    assert sorted(set(ordered), key=natural) == ordered
