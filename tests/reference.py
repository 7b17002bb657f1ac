"""The method in its plainest form: one integer at a time, with strings and PyWavelets."""

import warnings

import numpy as np
import pywt


def signal(integer, encoding="LeftPad", width=32, mask_bit=None, lsb_position=None):
    if mask_bit is not None:
        integer &= ~(1 << mask_bit)
    digits = f"{integer ^ (integer >> 1) if encoding == 'Gray' else integer:b}"
    if encoding == "Pow2":
        width = next(2**power for power in range(7) if 2**power >= len(digits))
    pad = digits.ljust if encoding in ("RightPad", "Pow2") else digits.rjust
    bits = [float(digit) for digit in pad(width, "0")]
    if lsb_position is not None:
        bits[lsb_position], bits[-1] = bits[-1], bits[lsb_position]
    return np.array(bits)


def wavedec(bits, wavelet, mode, level):
    with warnings.catch_warnings(action="ignore"):
        return pywt.wavedec(bits, wavelet, mode, level)


def holdout_predictions(last, wavelet, mode, modulus, clusters):
    """The test integers of 0 to `last`, and the residue that the vote predicts for each."""
    from sklearn.cluster import KMeans
    from sklearn.model_selection import train_test_split

    integers = list(range(last + 1))
    labels = [n % modulus for n in integers]
    train, test = train_test_split(integers, test_size=0.2, stratify=labels, random_state=42)
    features = [
        [round(np.abs(band).mean(), 9) for band in wavedec(signal(n), wavelet, mode, 3)]
        for n in integers
    ]

    def shares(rows):
        return np.array([sum(labels[n] == c for n in rows) / len(rows) for c in range(modulus)])

    scores = np.zeros((len(test), modulus))
    for column in np.transpose(features):
        kmeans = KMeans(clusters, n_init=10, random_state=42).fit(column[train, None])
        votes = [shares(np.array(train)[kmeans.labels_ == c]) for c in range(clusters)]
        scores += [votes[c] for c in kmeans.predict(column[test, None])]
    return test, (scores / shares(train)).argmax(axis=1).tolist()
