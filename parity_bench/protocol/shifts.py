"""Recorded signals have no ranges, so the frozen model is scored on changed test signals."""

from functools import partial

import numpy as np

from parity_bench.arrays import Floats, Rows, lengths_of
from parity_bench.protocol.trial import Trial
from parity_bench.result.kinds import Kind


def delayed(signals: Floats, share: float) -> Floats:
    """Later by a share of its own length, and by one sample at least. The first sample is held."""
    steps = np.rint(share * lengths_of(signals)).astype(int).clip(1)
    moved = np.empty_like(signals)
    for step in np.unique(steps):
        moved[steps == step] = signals[steps == step][
            ..., (np.arange(signals.shape[2]) - step).clip(0)
        ]
    moved[np.isnan(signals)] = np.nan
    return moved


def scaled(signals: Floats, share: float) -> Floats:
    return signals * share


def noisy(signals: Floats, share: float) -> Floats:
    """With white noise whose deviation is a share of each channel's own."""
    noise = np.random.default_rng(0).standard_normal(signals.shape)
    noise *= share * np.nanstd(signals, axis=2, keepdims=True)
    return signals + noise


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
