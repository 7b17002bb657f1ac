"""The steps that learn from training rows: scaling, reducing and classifying."""

from collections.abc import Mapping, Sequence
from copy import copy
from dataclasses import dataclass
from typing import Any

import numpy as np
from sklearn.base import clone
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import StandardScaler

from parity_bench.compute.arrays import Floats, Labels, Rows, dense
from parity_bench.errors import InputError
from parity_bench.features.blocks import EqualBlocks
from parity_bench.features.layout import Column
from parity_bench.model.fitting import reproducibly, working_values
from parity_bench.model.scored import ScoredClassifier
from parity_bench.task.classes import Classes

BLOCKS = "blocks"  # the step that `Representation` takes over in a whole pipeline
# Others, such as a kernel's approximation, may make more components than they get features.
_SHRINKING = ("sklearn.decomposition._pca", "sklearn.feature_selection")


@dataclass(frozen=True)
class Learner:
    """Makes the steps of a pipeline that follow its representation."""

    model: ScoredClassifier
    reducer: Any = None
    band_weights: Mapping[str, float] | None = None

    @property
    def kept_features(self) -> int:
        """How many features the reducer is set to keep; 0 where that is not a fixed number."""
        shrinks = type(self.reducer).__module__.startswith(_SHRINKING)
        kept = (
            getattr(self.reducer, "k", getattr(self.reducer, "n_components", 0)) if shrinks else 0
        )
        return kept if isinstance(kept, int) else 0

    def steps(self, columns: Sequence[Column], sizes: Sequence[int]) -> list[tuple[str, Any]]:
        """New and unfitted, for blocks of these sizes. Only `band_weights` needs the columns."""
        model = copy(self.model)  # fitting only adds attributes, and `clone` is slow for a search
        if self.band_weights:
            model.set_params(weights=[self.band_weights[column.band] for column in columns])
        reducing = [] if self.reducer is None else [("reducer", clone(self.reducer))]
        if reducing and getattr(self.reducer, "needs_scaling", True):
            reducing.insert(0, ("scaler", StandardScaler()))
        if len(sizes) > 1:
            if hasattr(model, "standardise"):  # that would undo the blocks' weights
                model.standardise = False
            reducer = Pipeline(reducing) if len(reducing) > 1 else self.reducer
            return [(BLOCKS, EqualBlocks(sizes, reducer)), ("model", model)]
        if model.needs_scaling and "scaler" not in dict(reducing):
            reducing.insert(0, ("scaler", StandardScaler()))
        return [*reducing, ("model", model)]

    def fit(
        self,
        steps: list[tuple[str, Any]],
        features: Floats,
        labels: Labels,
        classes: Classes,
        groups: Rows | None = None,
    ) -> Pipeline:
        for _, step in steps[:-1]:
            with reproducibly(step):
                features = dense(step.fit_transform(features, classes.array[labels]))
        steps[-1][1].fit_checked(features, labels, classes.array, groups)
        return Pipeline(steps)

    def working_bytes(self, rows: int, sizes: Sequence[int], classes: int) -> int:
        """Roughly what one fit holds at its peak, for blocks of these sizes."""
        first, *joined = sizes
        values = rows * (sum(sizes) + 8 + 3 * classes)
        if self.reducer is not None:
            values += working_values(self.reducer, rows, first)
            first = self.kept_features or first * getattr(self.reducer, "widening", 1)
        columns = first + sum(joined)
        if self.reducer is not None or joined:
            values += rows * columns
        return 8 * (values + self.model.working_values(rows, columns))


def prepared(fitted: Pipeline, features: Any) -> Floats:
    """What reaches the model, without a Pipeline's checks of an input that we made ourselves."""
    for _, step in fitted.steps[:-1]:
        features = dense(step.transform(features))
    return np.asarray(features)


def predictions_of(fitted: Pipeline, features: Any) -> tuple[Floats, Labels]:
    """Each row's scores, and its class."""
    features = prepared(fitted, features)
    model = fitted[-1]
    scores = model.scores(features)
    return scores, model.classify(features, scores)


def band_weights(weights: object, columns: Sequence[Column]) -> dict[str, float]:
    """What `model.weights` means for these columns. The features of a band weigh the same."""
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
