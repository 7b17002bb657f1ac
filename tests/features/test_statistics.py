import numpy as np
import pytest
from scipy import stats

from parity_bench.features import statistics
from parity_bench.features.symbolic import residues

BAND = np.random.default_rng(0).normal(size=(20, 7))
SOURCES = {
    statistics.mav: lambda row: np.linalg.norm(row, 1) / len(row),
    statistics.energy: lambda row: row @ row,
    statistics.l2: np.linalg.norm,
    statistics.entropy: lambda row: stats.entropy(row**2, base=2),
    statistics.skewness: stats.skew,
    statistics.kurtosis: stats.kurtosis,
}


@pytest.mark.parametrize("statistic", SOURCES)
def test_statistics_agree_with_numpy_and_scipy(statistic):
    np.testing.assert_allclose(statistic(BAND), list(map(SOURCES[statistic], BAND)))


@pytest.mark.parametrize("statistic", SOURCES)
@pytest.mark.parametrize("noise", [0, 1e-14])
def test_a_silent_band_gives_zero_whatever_its_rounding_error(statistic, noise):
    with np.errstate(all="raise"):
        np.testing.assert_allclose(statistic(BAND * noise), 0, atol=1e-12)


@pytest.mark.parametrize("statistic", [statistics.skewness, statistics.kurtosis])
def test_a_flat_band_has_no_shape(statistic):
    assert not statistic(3 + BAND * 1e-14).any()


def test_residues_are_exact_for_the_largest_integers():
    found = residues(np.array([2**64 - 1], dtype=np.uint64))
    assert {name: value[0] for name, value in found.items()} == {
        f"mod {m}": (2**64 - 1) % m for m in (2, 3, 5, 7)
    }
