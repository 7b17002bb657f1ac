"""Each transform against an outside source."""

import numpy as np
import pytest
import pywt
from scipy import fft, linalg
from scipy import signal as scipy_signal

from parity_bench.options.signatures import wanted
from parity_bench.transform import filters, patterns, spectra, time_frequency, undecimated, wavelets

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


def test_swt_packets_are_convolutions_with_stretched_filters():
    def filtered(signal, taps, spacing):
        kernel = np.zeros(spacing + 1)
        kernel[::spacing] = np.divide(taps, 2)
        return np.convolve(np.pad(signal, (spacing // 2, spacing - spacing // 2)), kernel, "valid")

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


@pytest.mark.parametrize("wavelet", ["haar", "db2", "sym4", "coif1"])
def test_swt_packets_first_detail_is_pywavelets(wavelet):
    impulse = np.eye(32)[[16]]
    detail = undecimated.swt_packet(impulse, wavelet, 1)["D1"][0] * 2**0.5
    np.testing.assert_allclose(
        detail[8:24], pywt.swt(impulse[0], wavelet, 1)[0][1][8:24], atol=1e-9
    )


@pytest.mark.parametrize(("length", "bandwidth"), [(5, 1.5), (77, 1.5), (600, 1.5), (300, 3.0)])
def test_cwt_is_pywavelets_morlet(length, bandwidth):
    signals = np.random.default_rng(0).normal(size=(3, length))
    bands = time_frequency.cwt(signals, bandwidth=bandwidth)
    scales = [1 / (0.45 / 2 ** ((int(name[1:]) - 1) / 4)) for name in bands]
    expected = np.abs(pywt.cwt(signals, scales, f"cmor{bandwidth}-1.0", precision=20)[0])
    np.testing.assert_allclose(list(bands.values()), expected, atol=0.005)


def test_a_decimated_cwt_keeps_some_of_the_samples():
    signals = np.random.default_rng(0).normal(size=(3, 300))
    whole, kept = (time_frequency.cwt(signals, 4, 6, 3, decimate) for decimate in (False, True))
    assert list(whole) == list(kept)
    for name, band in kept.items():
        hop = 2 ** ((int(name[1:]) + 3) // 4)
        np.testing.assert_allclose(band, whole[name][:, ::hop], atol=1e-3)


@pytest.mark.parametrize(("window", "hop", "length"), [(64, None, 500), (16, 5, 83), (9, 3, 40)])
def test_stft_is_scipys(window, hop, length):
    signals = np.random.default_rng(0).normal(size=(3, length))
    overlap = window - (hop or window // 2)
    expected = np.abs(scipy_signal.stft(signals, nperseg=window, noverlap=overlap)[2])
    found = np.stack(list(time_frequency.stft(signals, window, hop).values()), axis=1)
    np.testing.assert_allclose(found, expected, atol=1e-12)


@pytest.mark.parametrize("transform", [time_frequency.cwt, time_frequency.stft])
def test_a_tone_is_strongest_in_the_band_that_claims_its_frequency(transform):
    bands = transform(np.sin(2 * np.pi * 0.11 * np.arange(1000))[None])
    spans = transform.frequencies(**wanted(transform.frequencies, {"length": 1000}))
    low, high = spans[max(bands, key=lambda name: bands[name].mean())]
    assert low <= 0.11 <= high


@pytest.mark.parametrize("difference", [False, True])
def test_sign_patterns_are_the_signs_of_a_haar_packet(difference):
    signal = np.random.default_rng(0).normal(size=50)
    kind, every = "D" if difference else "S", patterns.sign_patterns(signal[None])
    bands = {name: band for name, band in every.items() if name.startswith(kind)}
    assert list(bands) == [f"{kind}{width}" for width in (1, 2, 3, 4, 6)]
    padded = np.pad(
        np.diff(signal, prepend=signal[0]) if difference else signal - signal.mean(), 24
    )
    # A path's first letter is the finest step, as is the lowest bit of a Hadamard row's number.
    paths = ["".join("ad"[row >> bit & 1] for bit in range(3)) for row in range(1, 8)]
    for name, band in bands.items():
        width = int(name[1:])
        for at, code in enumerate(band[0], start=24):
            boxes = padded[at - 4 * width : at + 4 * width].reshape(8, width).sum(axis=1)
            tree = pywt.WaveletPacket(boxes, "haar", maxlevel=3)
            assert code == sum(2**k for k, path in enumerate(paths) if tree[path].data[0] > 1e-9)
