"""Refit a configuration with one thing changed, and compare it with the unchanged one."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TypeVar

from parity_bench.compute.arrays import Floats
from parity_bench.compute.parallel import thread_map
from parity_bench.features.layout import Column
from parity_bench.protocol.bench import Bench, counts_of
from parity_bench.result import paired
from parity_bench.result.confusion import FOLD_SHARE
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
        features = self.features
        columns = self.bench.extractor.columns

        def predict(places: Sequence[int]) -> Predictions:
            bench = self.bench
            reduced = sum(not columns[at].block for at in places)
            if bench.learner.kept_features > reduced:  # nothing is left to reduce
                bench = replace(bench, learner=replace(bench.learner, reducer=None))
            return _predictions(bench, features.T[places].T, [columns[at] for at in places])

        return self._compared(predict, kept, label)

    def _compared(
        self, predict: Callable[..., Predictions], changes: Mapping[Key, object], label: str
    ) -> dict[Key, Variant]:
        results = thread_map(predict, list(changes.values()), label, self.bench.peak_bytes)
        return dict(zip(changes, map(self._variant, results), strict=True))

    def _variant(self, found: Predictions) -> Variant:
        folds = len(self.bench.trials)
        counts, unseen = counts_of(found, len(self.bench.data.classes), folds)
        base, own = (paired.Hits(one.correct, one.label, one.group) for one in (self.base, found))
        if loss := paired.on_rows(base, own, FOLD_SHARE if folds > 1 else 1):
            most = max(0, loss.value + counts.balanced_accuracy - counts.chance)
            value, low, high = (min(one, most) for one in (loss.value, loss.low, loss.high))
            loss = replace(loss, value=value, low=low, high=high)
        return Variant(counts, unseen, loss)


def _predictions(bench: Bench, features: Floats, columns: Sequence[Column]) -> Predictions:
    return Predictions.pooled(
        [
            bench.predict(trial, bench.fit(features, trial.train, columns), features)
            for trial in bench.trials
        ]
    )
