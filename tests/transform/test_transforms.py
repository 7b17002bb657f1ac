"""Each transform against an outside source."""

import numpy as np
import pytest
import pywt
from scipy import fft, linalg

from parity_bench.transform import filters, spectra, undecimated, wavelets

SIGNALS = np.random.default_rng(0).integers(2, size=(9, 32)).astype(float)


def joined(bands):
    return np.hstack(list(bands.values()))


@pytest.mark.parametrize("mode", wavelets.BOUNDARIES)
def test_packet_is_pywavelets_tree(mode):
    bands = wavelets.packet(SIGNALS, "db3", mode, 3)
    for row, signal in enumerate(SIGNALS):
        leaves = pywt.WaveletPacket(signal, "db3", mode, maxlevel=3).get_level(3)
        assert list(bands) == [leaf.path for leaf in leaves]
        for leaf in leaves:
            np.testing.assert_allclose(bands[leaf.path][row], leaf.data, atol=1e-12)


def test_fourier_is_the_dft_matrix():
    expected = np.abs(SIGNALS @ linalg.dft(32, scale="sqrtn"))[:, :17]
    np.testing.assert_allclose(joined(spectra.fourier(SIGNALS)), expected, atol=1e-12)
    assert joined(spectra.fourier(SIGNALS[:, :13])).shape == fft.rfft(SIGNALS[:, :13]).shape


def test_hadamard_is_scipys_matrix_by_sign_changes():
    rows = sorted(linalg.hadamard(32), key=lambda row: np.sum(row[1:] != row[:-1]))
    bands = spectra.hadamard(SIGNALS)
    np.testing.assert_allclose(joined(bands), SIGNALS @ np.transpose(rows) / 32**0.5, atol=1e-12)
    assert [band.shape[1] for band in bands.values()] == [1, 1, 2, 4, 8, 16]


def test_pooling_is_the_mean_of_each_eight_bits():
    expected = SIGNALS.reshape(9, 4, 8).mean(axis=2)
    np.testing.assert_array_equal(filters.pooling(SIGNALS, 3)["A3"], expected)


def test_triangular_is_a_convolution():
    expected = list(SIGNALS)
    for _ in range(3):
        expected = [np.convolve(row, [0.25, 0.5, 0.25], "same")[::2] for row in expected]
    np.testing.assert_array_equal(filters.triangular(SIGNALS, 3)["A3"], expected)


@pytest.mark.parametrize("wavelet", ["haar", "db3", "bior2.2", "coif5"])
def test_swt_is_pywavelets_and_takes_any_length(wavelet):
    expected = pywt.swt(SIGNALS, wavelet, 3, trim_approx=True)
    np.testing.assert_allclose(
        list(undecimated.swt(SIGNALS, wavelet, 3).values()), expected, atol=1e-9
    )
    odd = SIGNALS[:, :13]  # eight periods of it have a length that PyWavelets takes
    periodic = np.array(pywt.swt(np.tile(odd, 8), wavelet, 3, trim_approx=True))[..., :13]
    np.testing.assert_allclose(list(undecimated.swt(odd, wavelet, 3).values()), periodic, atol=1e-9)


def test_swt_packets_are_correlations_with_stretched_filters():
    def filtered(signal, taps, spacing):
        kernel = np.zeros(spacing + 1)
        kernel[::spacing] = np.divide(taps, 2)
        return np.correlate(np.pad(signal, (spacing // 2, spacing - spacing // 2)), kernel)

    bands, centred = undecimated.swt_packet(SIGNALS, "haar", 9), SIGNALS[0] - SIGNALS[0].mean()
    low, high = (1, 1), (-1, 1)
    first = filtered(centred, high, 1)
    np.testing.assert_allclose(
        bands["D1D3"][0], filtered(filtered(first, low, 2), high, 4), atol=1e-12
    )
    np.testing.assert_allclose(
        bands["D2x3"][0], filtered(filtered(centred, low, 3), high, 6), atol=1e-12
    )
    assert "A5" in bands
    assert "A6" not in bands
