import numpy as np
import pytest
from scipy import stats

from parity_bench.features import statistics
from parity_bench.features.profile import profile
from parity_bench.features.symbolic import residues

BAND = np.random.default_rng(0).normal(size=(20, 7))
SOURCES = {
    statistics.mav: lambda row: np.linalg.norm(row, 1) / len(row),
    statistics.energy: lambda row: row @ row,
    statistics.l2: np.linalg.norm,
    statistics.std: np.std,
    statistics.entropy: lambda row: stats.entropy(row**2, base=2),
    statistics.skewness: stats.skew,
    statistics.kurtosis: stats.kurtosis,
}


@pytest.mark.parametrize("statistic", SOURCES)
def test_statistics_agree_with_numpy_and_scipy(statistic):
    np.testing.assert_allclose(statistic(BAND), list(map(SOURCES[statistic], BAND)))


@pytest.mark.parametrize("statistic", SOURCES)
def test_a_silent_band_gives_zero(statistic):
    with np.errstate(all="raise"):
        assert not statistic(BAND * 0).any()


@pytest.mark.parametrize(
    "statistic", [statistics.entropy, statistics.skewness, statistics.kurtosis]
)
@pytest.mark.parametrize("unit", [1e-15, 1e15])
def test_a_shape_has_no_unit(statistic, unit):
    np.testing.assert_allclose(statistic(BAND * unit), statistic(BAND))


def test_quantiles_are_numpys():
    found = statistics.quantiles(BAND, 9)
    assert list(found)[:3] == ["q0", "q12.5", "q25"]
    np.testing.assert_allclose(
        list(found.values()), np.quantile(BAND, np.linspace(0, 1, 9), axis=1)
    )


def test_a_profile_by_hand():
    found = {name: value[0] for name, value in profile(np.arange(16.0)[None, ::-1]).items()}
    assert (found["eighth1"], found["eighth8"], found["quarter1"]) == (0.5, 14.5, 13.5)
    assert (found["shape8"], found["roughness"]) == (7 / 4, 1 / 4)
    wave = {name: v[0] for name, v in profile(np.array([[1e-14, 2, 3, -1, 1]])).items()}
    assert (wave["min"], wave["positive"], wave["crossings"]) == (-1, 3 / 5, 3 / 4)
    assert (wave["max"], wave["rising"], wave["turns"]) == (3, 3 / 4, 2 / 3)
    assert np.isfinite(list(profile(np.ones((1, 1))).values())).all()


@pytest.mark.parametrize("statistic", [statistics.skewness, statistics.kurtosis])
def test_a_flat_band_has_no_shape(statistic):
    assert not statistic(3 + BAND * 1e-14).any()


def test_residues_are_exact_for_the_largest_integers():
    found = residues(np.array([2**64 - 1], dtype=np.uint64))
    assert {name: value[0] for name, value in found.items()} == {
        f"mod {m}": (2**64 - 1) % m for m in (2, 3, 5, 7)
    }
