import numpy as np
import pytest
import pywt
from scipy import stats

from parity_bench import pipeline
from parity_bench.errors import InputError
from parity_bench.features import statistics
from parity_bench.features.envelope import envelope
from parity_bench.features.histogram import histogram
from parity_bench.features.outline import outline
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


@pytest.mark.parametrize("transform", ["dwt", "packet", "swt"])
@pytest.mark.parametrize("length", [64, 300])
def test_a_flat_signal_has_no_entropy_under_any_wavelet(transform, length):
    for wavelet in pywt.wavelist(kind="discrete"):
        first = pipeline(f"transform={transform}", f"wavelet={wavelet}", "feature=entropy")[0]
        assert not first.fit_transform(np.full((2, length), 3.7)).any(), wavelet


def test_log_energy_is_of_each_stretch():
    np.testing.assert_allclose(statistics.log_energy(BAND), np.log((BAND**2).sum(axis=1)))
    parts = statistics.log_energy(BAND, 3)
    np.testing.assert_allclose(parts["part3"], np.log((BAND[:, 4:] ** 2).sum(axis=1)))
    assert np.isfinite(list(statistics.log_energy(BAND[:, :2] * 0, 3).values())).all()


def test_an_envelope_moves_with_the_gain_but_keeps_its_shape():
    quiet, loud = envelope(BAND, 2), envelope(1000 * BAND, 2)
    levels = np.log(BAND**2 + 1e-3 * (BAND**2).mean(axis=1, keepdims=True))
    expected = [
        levels[:, :3].mean(1),
        levels[:, 3:].mean(1),
        levels.std(1),
        levels.min(1),
        levels.max(1),
    ]
    np.testing.assert_allclose(list(quiet.values()), expected)
    np.testing.assert_allclose(loud["std"], quiet["std"])
    for name in ("part1", "part2", "min", "max"):
        np.testing.assert_allclose(loud[name] - quiet[name], np.log(1e6))


@pytest.mark.parametrize("length", [3, 7, 64, 101])
def test_an_outline_is_what_numpy_gives(length):
    band = np.random.default_rng(0).normal(0.3, 2, size=(20, length))
    mean = band.mean(axis=1)
    centred, steps = band - mean[:, None], np.diff(band)
    spread, times = np.abs(centred).mean(axis=1), (np.arange(length) + 0.5) / length
    upper, lower = (np.maximum(side * centred.T - spread, 0).mean(axis=0) for side in (1, -1))
    shares = {
        "above_mean": centred > 0,
        "far_above": centred > spread[:, None],
        "far_below": centred < -spread[:, None],
        "positive": band > 0,
        "crossings": np.diff(band > 0),
        "rising": steps > 0,
        "turns": np.diff(steps > 0),
    }
    expected = {name: flags.sum(axis=1) / length for name, flags in shares.items()} | {
        "min": band.min(axis=1),
        "max": band.max(axis=1),
        "spread": spread,
        "high": mean + spread + 4 * upper,
        "low": mean - spread - 4 * lower,
        "upper_tail": upper / spread,
        "lower_tail": lower / spread,
        "roughness": np.abs(steps).sum(axis=1) / length / spread,
        "positive_time": (band > 0) @ times / (band > 0).sum(axis=1).clip(1),
        "spread_time": np.abs(centred) @ times / length / spread,
    }
    found = outline(band)
    assert found.keys() == expected.keys()
    for name, column in found.items():
        np.testing.assert_allclose(column, expected[name], atol=1e-7, err_msg=name)


@pytest.mark.parametrize("length", [1, 2, 50])
def test_a_flat_band_has_no_outline_but_its_level(length):
    found = outline(-3 + np.random.default_rng(0).normal(size=(4, length)) * 1e-14)
    assert {name for name, column in found.items() if column.any()} == {"min", "max", "high", "low"}


def test_a_histogram_holds_the_roots_of_the_shares():
    codes = np.random.default_rng(0).integers(5, size=(3, 40))
    expected = [np.bincount(row, minlength=6) / 40 for row in codes]
    np.testing.assert_allclose(histogram(codes, 6) ** 2, expected)
    for band in (codes - 1, codes + 2, codes / 1):
        with pytest.raises(InputError, match="transform=sign_patterns"):
            histogram(band, 6)
