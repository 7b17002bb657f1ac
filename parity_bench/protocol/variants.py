"""Refit a configuration with one thing changed, and compare it with the unchanged one."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TypeVar

import numpy as np

from parity_bench.arrays import Floats
from parity_bench.features.layout import Column
from parity_bench.parallel import thread_map
from parity_bench.protocol.bench import Bench
from parity_bench.result import paired
from parity_bench.result.evaluation import Predictions
from parity_bench.result.explanation import Variant

Key = TypeVar("Key")


@dataclass(frozen=True)
class Variants:
    """`bench` holds validation trials alone, and `base` is what it predicts."""

    bench: Bench
    base: Predictions

    @cached_property
    def features(self) -> Floats:
        return self.bench.extractor(self.bench.data.inputs)

    def of_benches(self, benches: Mapping[Key, Bench], label: str) -> dict[Key, Variant]:
        def predict(bench: Bench) -> Predictions:
            return _predictions(bench, bench.extractor(bench.data.inputs), ())

        return self._compared(predict, benches, label)

    def of_columns(self, kept: Mapping[Key, Sequence[int]], label: str) -> dict[Key, Variant]:
        """These need no new features."""
        features, columns = self.features, self.bench.extractor.columns

        def predict(places: Sequence[int]) -> Predictions:
            bench = self.bench
            if bench.learner.kept_features > len(places):  # nothing is left to reduce
                bench = replace(bench, learner=replace(bench.learner, reducer=None))
            return _predictions(bench, features.T[places].T, [columns[at] for at in places])

        return self._compared(predict, kept, label)

    def _compared(
        self, predict: Callable[..., Predictions], changes: Mapping[Key, object], label: str
    ) -> dict[Key, Variant]:
        results = thread_map(predict, list(changes.values()), label, self.bench.peak_bytes)
        return dict(zip(changes, map(self._variant, results), strict=True))

    def _variant(self, found: Predictions) -> Variant:
        counts = found.confusion(len(self.bench.data.classes), found.unseen_by_both(self.base))
        scored = not np.isnan(counts.balanced_accuracy)
        return Variant(counts, paired.on_unseen_rows(self.base, found) if scored else None)


def _predictions(bench: Bench, features: Floats, columns: Sequence[Column]) -> Predictions:
    return Predictions.pooled(
        [
            bench.predict(trial, bench.fit(features, trial.train, columns), features)
            for trial in bench.trials
        ]
    )
