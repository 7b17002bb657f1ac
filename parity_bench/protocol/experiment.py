"""The pipeline: features once, a model for each set of training rows, a score for each trial."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import cast

import numpy as np

from parity_bench.arrays import Floats, Rows, power_of_two
from parity_bench.features.extractor import Extractor
from parity_bench.model.learner import Learner, Model
from parity_bench.parallel import thread_map
from parity_bench.protocol.trials import Draw, Trial
from parity_bench.result.evaluation import Confusion, Evaluation, Predictions, Result
from parity_bench.task.dataset import Dataset, Range, Rule, apply_rule

_KEEP_PREDICTIONS = ("val", "test", "in_sample")
# How many feature values of a range one thread holds at a time.
CHUNK_VALUES = 2**20


@dataclass(frozen=True)
class Experiment:
    """Everything that decides a result."""

    data: Dataset
    extractor: Extractor
    learner: Learner
    trials: Sequence[Trial]

    def run(self) -> Result:
        features = self.extractor(self.data.integers)
        beyond = [trial for trial in self.trials if not isinstance(trial.scored, np.ndarray)]
        evaluations: dict[str, Evaluation] = {}
        frozen: dict[Trial, Model] = {}

        def fit_and_score(train: Rows) -> None:
            labels = self.data.labels[train]
            model = self.learner.fit(_take(features, train), labels, self.extractor.columns)
            for trial in (trial for trial in self.trials if trial.train is train):
                if trial in beyond:
                    frozen[trial] = model  # scored later, when it can have every core
                else:
                    evaluations[trial.name] = self._inside(trial, model, features)

        trains = {id(trial.train): trial.train for trial in self.trials}
        list(thread_map(fit_and_score, list(trains.values()), "fitting"))
        evaluations |= {trial.name: self._beyond(trial, frozen[trial]) for trial in beyond}
        return Result({trial.name: evaluations[trial.name] for trial in self.trials})

    def validation_only(self) -> "Experiment":
        """The validation trial alone, on a data set that holds no test row and labels no range."""
        (validation,) = (trial for trial in self.trials if trial.name == "val")
        data, trial = _without_other_rows(self.data, validation)
        return replace(self, data=data, trials=[trial])

    def _inside(self, trial: Trial, model: Model, features: Floats) -> Evaluation:
        rows = cast("Rows", trial.scored)
        labels, scores = self.data.labels[rows], model.scores(_take(features, rows))
        predictions = Predictions(
            self.data.integers[rows], labels, scores, scores > model.threshold
        )
        evaluation = _evaluation(Confusion.count(labels, predictions.predicted), trial, model)
        if trial.name not in _KEEP_PREDICTIONS:
            return evaluation
        return replace(evaluation, roc_auc=predictions.roc_auc(), predictions=predictions)

    def _beyond(self, trial: Trial, model: Model) -> Evaluation:
        """Score integers from outside the data in chunks, and keep only the counts."""
        rule, scored = cast("Rule", self.data.rule), cast("Range | Draw", trial.scored)
        size = power_of_two(CHUNK_VALUES // len(self.extractor.columns))

        def count(start: int) -> Confusion:
            integers = scored.chunk(start, size)
            predicted = model.scores(self.extractor(integers)) > model.threshold
            return Confusion.count(apply_rule(rule, integers), predicted)

        counts = thread_map(count, scored.starts(size), trial.name)
        return _evaluation(sum(counts, Confusion()), trial, model)


def _evaluation(confusion: Confusion, trial: Trial, model: Model) -> Evaluation:
    return Evaluation(confusion, len(trial.train), model.threshold, votes=model.votes)


def _take(features: Floats, rows: Rows) -> Floats:
    """These rows, with each column still contiguous."""
    return features.T.take(rows, axis=1).T


@lru_cache(maxsize=4)
def _without_other_rows(data: Dataset, trial: Trial) -> tuple[Dataset, Trial]:
    parts = trial.train, cast("Rows", trial.scored)
    kept = np.union1d(*parts)
    train, scored = (kept.searchsorted(rows).astype(np.int32) for rows in parts)
    return data.subset(kept), Trial(trial.name, train, scored)
