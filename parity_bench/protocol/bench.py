"""Run the trials: features once, a model for each set of training rows, a score for each trial."""

from collections import ChainMap, Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, reduce
from itertools import chain
from math import isnan
from operator import add
from statistics import fmean
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.pipeline import Pipeline

from parity_bench.compute.arrays import Floats, Integers, Mask, Rows, blocks, power_of_two
from parity_bench.compute.parallel import thread_map
from parity_bench.features.extractor import Extractor
from parity_bench.features.layout import Column
from parity_bench.features.representation import Representation
from parity_bench.model.learner import BLOCKS, Learner, predictions_of, prepared
from parity_bench.protocol.trial import Trial, are_folds
from parity_bench.result.confusion import FOLD_SHARE, Confusion
from parity_bench.result.evaluation import Clusters, Evaluation, Predictions, Result, mean_scores
from parity_bench.result.kinds import Kind
from parity_bench.task.dataset import Dataset
from parity_bench.task.integers import Draw, Range

# How many feature values of a range one thread holds at a time.
CHUNK_VALUES = 2**20
_SCORED_VALUES = 2**23  # feature values that are scored at a time


@dataclass(frozen=True)
class Bench:
    """Everything that decides a result."""

    data: Dataset
    extractor: Extractor
    learner: Learner
    trials: Sequence[Trial]

    def run(self, checkpoint: Callable[[], None] = lambda: None) -> Result:
        """`checkpoint` is called between pieces of work, and may raise to stop them."""
        features = self.extractor(self.data.inputs[: self._held_rows])
        names: dict[str, list[Trial]] = {}
        for trial in self.trials:
            names.setdefault(trial.kind.named(trial.key), []).append(trial)
        first_frozen = [trial for trial in self.trials if trial.kind.frozen][:1]
        fitted = first_frozen + [trial for trial in self.trials if not trial.kind.frozen]

        def fit_and_score(trial: Trial) -> tuple[Pipeline | None, Evaluation | None]:
            model = self.fit(features, trial.train)
            # The frozen model is scored later, when each of its trials can have every core.
            found = None if trial.kind.frozen else self.score(trial, model, features)
            return model if trial.kind.keeps_model else None, found

        done: dict[Trial, Evaluation] = {}
        frozen = None
        results = thread_map(fit_and_score, fitted, "fitting", self.fit_bytes)
        for trial, (model, found) in zip(fitted, results, strict=True):
            checkpoint()
            frozen = model if frozen is None else frozen
            if found:
                done[trial] = found
        for trial in filter(lambda trial: trial.kind.frozen, self.trials):
            if isinstance(trial.scored, Range | Draw):
                done[trial] = self._beyond(trial, trial.scored, frozen, checkpoint)
            else:
                done[trial] = self.score(trial, frozen, features)
        evaluations = tuple(pooled([done[trial] for trial in folds]) for folds in names.values())
        if self._has_folds:
            as_one = replace(pooled(evaluations), kind=Kind.VALIDATION, key=())
            evaluations = as_one, *(replace(e, predictions=None, roc_auc=None) for e in evaluations)
        leaks = self.data.recorded and any(e.unseen and e.kind.keeps_rows for e in evaluations)
        model = frozen and self.whole(frozen)
        named = self.data.group_names
        return Result(evaluations, self.data.classes, model, leaks=leaks, group_names=named)

    def pool(self, folds: Sequence[Sequence[Trial]], features: Floats) -> list[Evaluation]:
        """One evaluation for each list of folds. Those with the same training rows share a fit."""
        by_rows: dict[bytes, list[Trial]] = {}
        for trial in chain.from_iterable(folds):
            by_rows.setdefault(trial.train.tobytes(), []).append(trial)

        def fit_and_score(trials: list[Trial]) -> dict[Trial, Evaluation]:
            model = self.fit(features, trials[0].train)
            return {trial: self.score(trial, model, features) for trial in trials}

        done = ChainMap(
            *thread_map(fit_and_score, list(by_rows.values()), "fitting", self.fit_bytes)
        )
        return [pooled([done[trial] for trial in own]) for own in folds]

    def fit(self, features: Floats, train: Rows, columns: Sequence[Column] = ()) -> Pipeline:
        """The only place where anything is fitted. `columns` says which features, if not all."""
        data = self.data
        sizes = self.extractor.sizes
        if columns:
            counts = Counter(column.block for column in columns)
            sizes = [counts[name] for name in ("", *self.extractor.joined)]
        elif self.learner.band_weights:
            columns = self.extractor.columns
        units = data.units if data.mostly_linked else data.groups
        groups = None if units is None else units[train]
        steps = self.learner.steps(columns, sizes)
        return self.learner.fit(
            steps, _take(features, train), data.labels[train], data.classes, groups
        )

    def whole(self, model: Pipeline) -> Pipeline:
        """A fitted model behind its representation, so that it predicts from raw inputs."""
        steps = dict(model.steps)
        first = Representation.of(self.extractor, self.data.inputs, steps.pop(BLOCKS, None))
        return Pipeline([("representation", first), *steps.items()])

    def predict(self, trial: Trial, model: Pipeline, features: Floats) -> Predictions:
        data = self.data
        rows = np.asarray(trial.rows)
        # Windows share their samples, and changing them all at once would copy each.
        changed = trial.change(data.signals[rows]) if trial.change and not data.origin else None
        width = features.shape[1]
        if trial.change and data.origin:
            width = max(width, data.signals.channels * int(data.signals.lengths.mean()))

        def features_of(block: slice) -> Floats:
            if changed is not None:
                return self.extractor(changed[block])
            if trial.change:
                return self.extractor(trial.change(data.signals[rows[block]]))
            if rows[block].max() >= len(features):
                return self.extractor(data.inputs[rows[block]])
            return _take(features, rows[block])

        cut = blocks(len(rows), width, _SCORED_VALUES)
        found = [predictions_of(model, features_of(block)) for block in cut]
        scores, predicted = map(np.concatenate, zip(*found, strict=True))
        return Predictions(
            item=rows.astype(np.int32) if data.recorded else data.integers[rows],
            label=data.labels[rows],
            score=scores,
            predicted=predicted,
            group=None if data.units is None else data.units[rows],
            unseen=None if trial.kind is Kind.IN_SAMPLE else self._unseen(trial.train, rows),
        )

    def score(self, trial: Trial, model: Pipeline, features: Floats) -> Evaluation:
        predictions = self.predict(trial, model, features)
        found = self._evaluation(trial, model, *counts_of(predictions, len(self.data.classes)))
        if (origin := self.data.origin) and origin.recording is not None:
            first, scores = mean_scores(predictions.score, origin.recording[trial.rows])
            verdicts = replace(
                predictions.of(first), score=scores, predicted=model[-1].decide(scores)
            )
            found = replace(found, recordings=verdicts.confusion(len(self.data.classes)))
        if not trial.kind.keeps_rows and not self._has_folds:
            return found
        return replace(found, roc_auc=predictions.roc_auc(), predictions=predictions)

    @cached_property
    def fit_bytes(self) -> int:
        rows = max(len(trial.train) for trial in self.trials)
        return self.learner.working_bytes(rows, self.extractor.sizes, len(self.data.classes))

    @property
    def peak_bytes(self) -> int:
        return 8 * self._held_rows * self.extractor.width + self.fit_bytes

    @cached_property
    def _has_folds(self) -> bool:
        return are_folds(self.data, self.trials)

    @cached_property
    def _held_rows(self) -> int:
        """The rows whose features are held. A test file may be far larger than the rest."""
        first = len(self.data) - self.data.test_rows
        only_scored = self.data.test_rows and all(np.max(t.train) < first for t in self.trials)
        return first if only_scored else len(self.data)

    @cached_property
    def _keys(self) -> Integers | None:
        """Equal for twins: integers with the same signal. None where there can be no twins."""
        data = self.data
        encoding = self.extractor.encoding
        return (
            encoding.keys(data.integers) if not data.recorded and encoding.may_have_twins else None
        )

    def _unseen(self, train: Rows, scored: Rows) -> Mask | None:
        marks = [mark for mark in (self._keys, self.data.groups) if mark is not None]
        seen = [_among(mark[scored], np.sort(mark[train])) for mark in marks]
        if self.data.links:
            seen.append(self.data.links.among(scored, train))
        return ~np.any(seen, axis=0) if seen else None

    def _beyond(
        self, trial: Trial, scored: Range | Draw, model: Pipeline, checkpoint: Callable[[], None]
    ) -> Evaluation:
        """Score integers from outside the data in chunks, and keep only the counts."""
        classes = len(self.data.classes)
        size = power_of_two(CHUNK_VALUES // max(self.extractor.width, classes))
        trained = None if self._keys is None else np.sort(self._keys[trial.train])

        def count(start: int) -> tuple[Confusion, Confusion]:
            integers = scored.chunk(start, size)
            labels = self.data.label(integers)
            predicted = model[-1].classify(prepared(model, self.extractor(integers)))
            counts = Confusion.count(labels, predicted, classes)
            if trained is None:
                return counts, counts
            unseen = ~_among(self.extractor.encoding.keys(integers), trained)
            return counts, Confusion.count(labels[unseen], predicted[unseen], classes)

        total = unseen = Confusion(np.zeros((classes, classes), dtype=np.int64))
        for every, fresh in thread_map(count, scored.starts(size), trial.kind.named(trial.key)):
            checkpoint()
            total = total + every
            unseen = unseen + fresh
        return self._evaluation(trial, model, total, unseen if unseen.rows < total.rows else None)

    def _evaluation(
        self, trial: Trial, model: Pipeline, counts: Confusion, unseen: Confusion | None
    ) -> Evaluation:
        threshold = model[-1].threshold_
        clusters = self._clusters(model)
        return Evaluation(
            trial.kind, trial.key, counts, len(trial.train), threshold, None, unseen, None, clusters
        )

    def _clusters(self, model: Pipeline) -> dict[str, Clusters]:
        """By feature, if the model has any."""
        if not (votes := getattr(model[-1], "votes_", None)):
            return {}
        names = [column.name for column in self.extractor.columns]
        for _, step in model.steps[:-1]:
            names = list(step.get_feature_names_out(names))
        return {
            name: Clusters(
                vote.cluster_of.centres,
                vote.cluster_of.boundaries,
                vote.shares[:-1].tolist(),
                weight,
            )
            for name, vote, weight in zip(names, votes, model[-1].weights_, strict=True)
        }


def pooled(folds: Sequence[Evaluation]) -> Evaluation:
    """Folds as one evaluation. Their scores come from different models, so AUCs are averaged."""
    first = folds[0]
    areas = [fold.roc_auc for fold in folds if fold.roc_auc is not None]
    known = [area for area in areas if not isnan(area)]
    area = fmean(known) if known else None
    if len(folds) == 1:
        return replace(first, roc_auc=area)
    rows = round(fmean(fold.training_rows for fold in folds))
    if not (parts := [fold.predictions for fold in folds if fold.predictions]):
        return Evaluation(first.kind, first.key, _sum(fold.confusion for fold in folds), rows)
    predictions = Predictions.pooled(parts)
    counts, unseen = counts_of(predictions, len(first.confusion.counts), len(parts))
    found = Evaluation(first.kind, first.key, counts, rows, None, area, unseen, predictions)
    if not (whole := [fold.recordings for fold in folds if fold.recordings]):
        return found
    share = FOLD_SHARE * min(1, len(np.unique(np.asarray(predictions.group))) / _sum(whole).rows)
    return replace(found, recordings=replace(_sum(whole), effective=share))


def counts_of(
    rows: Predictions, classes: int, folds: int = 1
) -> tuple[Confusion, Confusion | None]:
    """Of all the rows, and of the unseen ones if some are not."""

    def count(which: Mask | slice) -> Confusion:
        return rows.confusion(classes, which, of_folds=folds > 1)

    some_seen = rows.unseen is not None and not rows.unseen.all()
    return count(slice(None)), count(np.asarray(rows.unseen)) if some_seen else None


def _sum(counts: Iterable[Confusion]) -> Confusion:
    return reduce(add, counts)


def _among(values: NDArray[Any], ordered: NDArray[Any]) -> Mask:
    return np.asarray(ordered.take(ordered.searchsorted(values), mode="clip") == values)


def _take(features: Floats, rows: Rows) -> Floats:
    """These rows, laid out in memory as before."""
    if features.flags.c_contiguous:
        return features.take(rows, axis=0)
    return features.T.take(rows, axis=1).T
