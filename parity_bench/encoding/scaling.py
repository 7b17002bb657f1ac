"""An encoding that takes away each signal's offset and amplitude."""

from dataclasses import dataclass

import numpy as np

from parity_bench.compute.arrays import Floats, Integers
from parity_bench.encoding.base import Encoding
from parity_bench.encoding.bits import LeftPad

_FLAT = 1e-12  # a deviation below this share of the mean is rounding error


@dataclass(frozen=True)
class ZScore(Encoding):
    """Each signal and channel with mean 0 and deviation 1. An integer's signal is its bits."""

    width: int = 32
    mask_bit: int | None = None

    @property
    def largest(self) -> int:
        return LeftPad(self.width).largest

    def signals(self, integers: Integers) -> Floats:
        return self.recorded(LeftPad(self.width)(integers))

    def recorded(self, signals: Floats) -> Floats:
        mean = signals.mean(axis=-1, keepdims=True)
        centred = signals - mean
        deviation = np.sqrt(np.einsum("...i,...i->...", centred, centred) / signals.shape[-1])
        deviation = deviation[..., None]
        centred /= np.where(deviation > _FLAT * np.abs(mean), deviation, np.inf)
        return np.asarray(centred)
