from functools import partial

import numpy as np
import pytest
import pywt
import reference

from parity_bench import linear, pipeline
from parity_bench.compute import arrays
from parity_bench.encoding.bits import Gray, LeftPad, Pow2, RightPad
from parity_bench.errors import InputError
from parity_bench.features import packed, statistics
from parity_bench.features.extractor import Extractor
from parity_bench.task.inputs import Signals
from parity_bench.task.read.arrays import as_signals
from parity_bench.transform.wavelets import BOUNDARIES, dwt

SPARSE = np.random.default_rng(0).integers(2**32, size=30, dtype=np.uint64)
DENSE = np.arange(70_000, 70_030, dtype=np.uint64)


def extractor(encoding=None, **settings):
    encoding = encoding or LeftPad()
    return Extractor(encoding.longest(SPARSE), encoding, **settings)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("mode", BOUNDARIES)
@pytest.mark.parametrize(
    ("wavelet", "level"), [("haar", 3), ("db2", 3), ("coif3", 5), ("bior3.5", 1)]
)
@pytest.mark.parametrize("integers", [SPARSE, DENSE, DENSE - 70_000])
def test_features_equal_pywavelets_on_one_integer_at_a_time(mode, wavelet, level, integers):
    bands = [
        reference.wavedec(reference.signal(n), wavelet, mode, level) for n in integers.tolist()
    ]
    for statistic, plain in [
        (statistics.mav, lambda band: [np.abs(band).mean()]),
        (statistics.coefficients, list),
    ]:
        found = extractor(wavelet=wavelet, boundary=mode, level=level, statistic=statistic)(
            integers
        )
        expected = [[value for band in row for value in plain(band)] for row in bands]
        np.testing.assert_allclose(found, expected, rtol=1e-12, atol=1e-9)


@pytest.mark.parametrize("wavelet", ["haar", "db2"])
def test_pow2_clamps_the_level_and_matches_bands_by_place(wavelet):
    found = extractor(Pow2(), wavelet=wavelet, statistic=statistics.energy)(DENSE[:0:-1] ** 2 % 999)
    for row, integer in zip(found, (DENSE[:0:-1] ** 2 % 999).tolist(), strict=True):
        signal = reference.signal(integer, "Pow2")
        level = max(1, min(3, pywt.dwt_max_level(len(signal), wavelet)))
        energies = [band @ band for band in reference.wavedec(signal, wavelet, "symmetric", level)]
        np.testing.assert_allclose(row, energies + [0] * (4 - len(energies)), atol=1e-9)


@pytest.mark.parametrize(
    "encoding", [LeftPad(64), LeftPad(lsb_position=3), RightPad(), Gray(), Pow2()]
)
def test_features_do_not_depend_on_the_block_size_or_the_path(encoding, monkeypatch):
    integers = np.arange(60_000, 70_000, dtype=np.uint64)
    whole = extractor(encoding, boundary="smooth")(integers)
    monkeypatch.setattr(packed, "BLOCK_VALUES", 2**11)
    monkeypatch.setattr(arrays, "BLOCK_VALUES", 2**14)
    np.testing.assert_array_equal(extractor(encoding, boundary="smooth")(integers), whole)
    unfused = extractor(encoding, boundary="smooth", statistic=partial(statistics.mav))
    np.testing.assert_array_equal(unfused(integers), whole)
    monkeypatch.setattr(dwt, "linear", False)
    np.testing.assert_allclose(extractor(encoding, boundary="smooth")(integers), whole, atol=1.1e-9)


def test_a_level_past_the_signals_end_works_in_every_mode():
    for mode in BOUNDARIES:
        assert extractor(wavelet="haar", boundary=mode, level=8)(SPARSE).shape == (30, 9)


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"statistic": lambda band: band.mean()}, "one value per row"),
        ({"statistic": lambda band: np.full(len(band), np.nan)}, "not finite"),
        ({"decomposition": lambda signals: signals}, "dict of bands"),
        ({"decomposition": linear(lambda s: {"a": np.abs(np.diff(s))})}, "Remove the mark"),
    ],
)
def test_a_faulty_plug_in_is_refused(settings, cause):
    with pytest.raises(InputError, match=cause):
        extractor(**settings)(SPARSE)


@pytest.mark.parametrize("mode", BOUNDARIES)
def test_recorded_features_equal_pywavelets_on_one_signal_at_a_time(mode, monkeypatch):
    generator = np.random.default_rng(0)
    rows = [generator.normal(size=(2, length)) for length in (40, 7, 33, 40, 7, 40, 40)]
    signals, _ = as_signals(rows)
    settings = {"wavelet": "sym5", "boundary": mode, "statistic": statistics.classic}
    found = Extractor(signals[:1], **settings)
    expected = [
        [
            value
            for band in reference.wavedec(row, "sym5", mode, 3)
            for c in band
            for value in (c @ c, np.linalg.norm(c), np.abs(c).mean())
        ]
        for row in rows
    ]
    whole = found(signals)
    np.testing.assert_allclose(whole, expected, rtol=1e-11, atol=1e-12)
    assert [column.name for column in found.columns[2:4]] == ["ch0 A3 mav", "ch1 A3 energy"]
    monkeypatch.setattr(arrays, "BLOCK_VALUES", 1)
    np.testing.assert_array_equal(found(signals), whole)
    with pytest.raises(InputError, match="equal length"):
        Extractor(signals[:1], statistic=statistics.coefficients)(signals)


def test_a_linear_plug_in_with_weights_of_any_size_keeps_its_small_ones():
    def weighed(signals):
        return {"a": signals * 2.0 ** np.arange(63, -1, -1)}

    settings = {"encoding": LeftPad(64), "statistic": statistics.coefficients}
    plain = extractor(decomposition=weighed, **settings)(DENSE)
    assert plain[:, -1].tolist() == (DENSE % 2).tolist()
    np.testing.assert_array_equal(
        extractor(decomposition=linear(weighed), **settings)(DENSE), plain
    )


@pytest.mark.parametrize("statistic", [statistics.entropy, statistics.skewness, statistics.mav])
@pytest.mark.parametrize("unit", [1e-15, 1, 1e15])
def test_a_band_that_is_silent_but_for_rounding_gives_zero(statistic, unit):
    ramps = Signals.of(unit * np.linspace([[0.3], [1.7]], [[2.9], [0.1]], 32, axis=2))
    found = Extractor(ramps[:1], boundary="smooth", bands="D1", statistic=statistic)(ramps)
    assert not found.any()


def test_a_tone_lies_in_one_fourier_band_at_any_length():
    tones = [np.sin(2 * np.pi * 0.1375 * np.arange(length)) for length in (150, 300, 1100, 700)]
    first = pipeline("transform=fourier", "feature=energy")[0].fit(tones[:3])
    longer = np.sin(2 * np.pi * 0.1375 * np.arange(5000))
    strongest = first.transform([*tones, longer]).argmax(axis=1)
    assert set(first.get_feature_names_out()[strongest]) == {"F8"}
