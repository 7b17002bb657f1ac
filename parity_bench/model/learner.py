"""A classifier with the steps before it. All of them are fitted on training rows only."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from sklearn.base import clone
from sklearn.preprocessing import StandardScaler

from parity_bench.arrays import Floats, Labels
from parity_bench.errors import InputError
from parity_bench.features.extractor import Column
from parity_bench.model.clusterers import Vote
from parity_bench.model.scored import ScoredClassifier
from parity_bench.model.vote import VoteClassifier


@dataclass(frozen=True)
class Model:
    """A fitted `Learner`. `inputs` names what reaches the classifier."""

    steps: Sequence[Any]
    classifier: ScoredClassifier
    inputs: Sequence[str]

    def scores(self, features: Floats) -> Floats:
        for step in self.steps:
            features = step.transform(features)
        return self.classifier.scores(features)

    @property
    def threshold(self) -> float:
        return self.classifier.threshold_

    @property
    def votes(self) -> dict[str, Vote]:
        """The clusters of each input, if the classifier has any."""
        return dict(zip(self.inputs, getattr(self.classifier, "votes_", ()), strict=False))


@dataclass(frozen=True)
class Learner:
    """Scales, reduces and classifies. The plain vote sees unscaled features, as in the studies."""

    classifier: ScoredClassifier
    reducer: Any = None
    band_weights: Mapping[str, float] | None = None

    @property
    def kept_features(self) -> int:
        """How many features the reducer is set to keep; 0 where that is not a fixed number."""
        kept = getattr(self.reducer, "k", getattr(self.reducer, "n_components", 0))
        return kept if isinstance(kept, int) else 0

    def fit(self, features: Floats, labels: Labels, columns: Sequence[Column]) -> Model:
        classifier, names = clone(self.classifier), [column.name for column in columns]
        if self.band_weights:
            classifier.set_params(weights=[self.band_weights[column.band] for column in columns])
        steps = [] if self.reducer is None else [clone(self.reducer)]
        if steps or not isinstance(classifier, VoteClassifier):
            steps.insert(0, StandardScaler())
        for step in steps:
            features = step.fit_transform(features, labels)
            names = list(step.get_feature_names_out(names))
        classifier.learn(features, labels)
        return Model(steps, classifier, names)


def band_weights(weights: object, columns: Sequence[Column]) -> dict[str, float] | None:
    """What `model.weights` means for these columns. The features of a band weigh the same."""
    if weights == "equal":
        return None
    bands = list(dict.fromkeys(column.band for column in columns))
    if weights == "rising":
        weights = np.linspace(0.5, 1.5, len(bands)).tolist()
    if not (
        isinstance(weights, list)
        and len(weights) == len(bands)
        and all(isinstance(weight, int | float) and 0 < weight < np.inf for weight in weights)
    ):
        raise InputError(
            "model.weights must be equal, rising, or a list with a positive number for each of "
            f"{', '.join(bands)}, not {weights!r}."
        )
    return dict(zip(bands, weights, strict=True))
