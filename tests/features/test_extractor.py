import numpy as np
import pytest
import pywt
import reference

from parity_bench.encoding.bits import Gray, LeftPad, Pow2, RightPad
from parity_bench.errors import InputError
from parity_bench.features import statistics
from parity_bench.features.extractor import Extractor
from parity_bench.transform import bank
from parity_bench.transform.wavelets import BOUNDARIES

SPARSE = np.random.default_rng(0).integers(2**32, size=30, dtype=np.uint64)
DENSE = np.arange(70_000, 70_030, dtype=np.uint64)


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
        found = Extractor(wavelet=wavelet, boundary=mode, level=level, statistic=statistic)(
            integers
        )
        expected = [[value for band in row for value in plain(band)] for row in bands]
        np.testing.assert_allclose(found, expected, rtol=1e-12, atol=1e-9)


@pytest.mark.parametrize("wavelet", ["haar", "db2"])
def test_pow2_clamps_the_level_and_matches_bands_by_place(wavelet):
    found = Extractor(Pow2(), wavelet=wavelet, statistic=statistics.energy)(DENSE[:0:-1] ** 2 % 999)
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
    whole = Extractor(encoding, boundary="smooth")(integers)
    monkeypatch.setattr(bank, "BLOCK_VALUES", 2**11)
    np.testing.assert_array_equal(Extractor(encoding, boundary="smooth")(integers), whole)
    general = Extractor(encoding, boundary="smooth", statistic=lambda band: statistics.mav(band))
    np.testing.assert_array_equal(general(integers), whole)


def test_a_level_past_the_signals_end_works_in_every_mode():
    for mode in BOUNDARIES:
        assert Extractor(wavelet="haar", boundary=mode, level=8)(SPARSE).shape == (30, 9)


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"statistic": lambda band: band.mean()}, "one value per row"),
        ({"statistic": lambda band: np.full(len(band), np.nan)}, "not finite"),
        ({"decomposition": lambda signals: signals}, "dict of bands"),
        ({"decomposition": bank.linear(lambda s: {"a": np.abs(np.diff(s))})}, "Remove the mark"),
    ],
)
def test_a_faulty_plug_in_is_refused(settings, cause):
    with pytest.raises(InputError, match=cause):
        Extractor(**settings)(SPARSE)
