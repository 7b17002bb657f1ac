"""Recorded signals have no ranges, so the frozen model is scored on changed test signals."""

from functools import partial

import numpy as np

from parity_bench.compute import limits
from parity_bench.compute.arrays import Floats, Rows
from parity_bench.protocol.trial import Trial
from parity_bench.result.kinds import Kind
from parity_bench.task.inputs import Signals


def delayed(signals: Signals, share: float) -> Signals:
    """Later by a share of its own length, and by one sample at least. The first sample is held."""

    def delay(block: Floats) -> Floats:
        step = max(1, round(share * block.shape[2]))
        return block[..., (np.arange(block.shape[2]) - step).clip(0)]

    return signals.changed(delay)


def scaled(signals: Signals, share: float) -> Signals:
    return signals.changed(lambda block: block * share)


def noisy(signals: Signals, share: float) -> Signals:
    """With white noise whose deviation is a share of each channel's own."""
    generator = np.random.default_rng(0)
    result = signals.changed(np.asarray)
    # A short signal skips numbers up to the longest's length, as in the stored figures.
    skips = len(signals) * signals.channels * signals.longest <= limits.SIGNAL_VALUES
    for start, length in zip(result.starts.tolist(), result.lengths.tolist(), strict=True):
        signal = result.samples[:, start : start + length]
        noise = generator.standard_normal((len(signal), signals.longest if skips else length))
        signal += noise[:, :length] * (share * signal.std(axis=1, keepdims=True))
    return result


_CHANGES = {
    "time": (delayed, (2, 5, 10)),
    "scale": (scaled, (50, 80, 125, 200)),
    "noise": (noisy, (10, 25, 50)),
}


def shifts(train: Rows, test: Rows) -> list[Trial]:
    return [
        Trial(Kind.SHIFT, train, test, (what, percent), partial(change, share=percent / 100))
        for what, (change, strengths) in _CHANGES.items()
        for percent in strengths
    ]
