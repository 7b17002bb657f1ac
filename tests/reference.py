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
