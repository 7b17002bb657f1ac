"""The part of a job that needs scikit-learn: its reducer, its model and the model's clusterer."""

from collections.abc import Callable, Sequence
from typing import Any

from sklearn.base import BaseEstimator, clone, is_classifier

from parity_bench.compute.limits import CLUSTERS
from parity_bench.config.steps import SHARED_KEYS, Step
from parity_bench.errors import InputError, check_int
from parity_bench.features.layout import Column
from parity_bench.model.balanced import Balanced
from parity_bench.model.fitting import nested_parameters
from parity_bench.model.learner import Learner, band_weights
from parity_bench.model.scored import ScoredClassifier
from parity_bench.model.vote import clusterer_settings
from parity_bench.options.files import Node
from parity_bench.options.signatures import wanted

_KINDS = {"reducer": "transformer", "model": "classifier", "clusterer": "clusterer"}


def build_learner(
    values: Node, step_of: Callable[[str], Any], columns: Callable[[], Sequence[Column]]
) -> tuple[Learner, Node]:
    """The learner, and the settings that had an effect on it. `step_of` gives a group's step."""
    seed = values["seed"]
    balance = values["balance"]
    params = {"reducer": "none"}
    if not isinstance(balance, bool):
        raise InputError(f"balance must be true or false, not {balance!r}.")
    reducer = weights = None
    if step := step_of("reducer"):
        reducer, params = _estimator(step, {}, seed)
    step = step_of("model")
    if wanted(step.function, {"clusterer": None}):
        clusterer, found = _clusterer(step_of("clusterer"), values["clusterer"], seed)
        if strays := sorted(step.node.keys() & {"n_init", "n_clusters", "random_state"}):
            key = strays[0]
            raise InputError(f"model.{key} belongs to the clusterer. Set clusterer.{key}.")
        # Weights are written by band, and the learner gives each fit a weight per feature.
        by_band = {"weights": None} if "weights" in step.node else {}
        model, own = _estimator(step, {"clusterer": clusterer, **by_band}, seed)
        if step.node.get("weights", "equal") != "equal":
            weights = band_weights(step.node["weights"], columns())
        found = own | found
    else:
        model, found = _estimator(step, {}, seed)
    if not isinstance(model, ScoredClassifier):
        model = Balanced(model, weigh="class_weight" not in step.node)
        if not model.weigh:  # even a null has an effect here
            found = found | {"model.class_weight": step.node["class_weight"]}
    if not balance and hasattr(model, "balance"):
        model = clone(model).set_params(balance=False)
        found = found | {"balance": False}
    return Learner(model, reducer, weights), params | found


def check_learner(learner: Learner, sizes: Sequence[int], classes: int) -> None:
    """`sizes` are those of the blocks of features. A reducer gets the first."""
    features = sizes[0]
    learner.model.check_settings(classes)
    if learner.band_weights and (learner.reducer is not None or len(sizes) > 1):
        raise InputError("A reducer or a join leaves no bands to weigh. Use model.weights=equal.")
    if learner.kept_features > features:
        raise InputError(
            f"The reducer is to keep {learner.kept_features} features of only {features}. "
            "Lower reducer.k or reducer.n_components."
        )


def _clusterer(step: Step, node: Node, seed: int) -> tuple[Any, Node]:
    offered = {key: node.get(key) for key in SHARED_KEYS["clusterer"]} | {"random_state": None}
    check_int("clusterer.n_clusters", offered["n_clusters"], 2, CLUSTERS)
    taken = wanted(step.function, clusterer_settings(offered))
    clusterer, params = _estimator(step, taken, seed)
    shared = {"n_clusters" if key == "n_components" else key: v for key, v in taken.items()}
    return clusterer, params | {f"clusterer.{key}": v for key, v in shared.items() if v is not None}


def _estimator(step: Step, settings: Node, seed: int) -> tuple[Any, Node]:
    """Every random_state that is not set gets the seed. It is recorded if it can have an effect."""
    built = step.function(**settings)
    if not isinstance(built, BaseEstimator) or (step.group == "model" and not is_classifier(built)):
        raise InputError(f"A {step.group} must be a scikit-learn {_KINDS[step.group]}.")
    unset = [key for key, v in nested_parameters(built, "random_state").items() if v is None]
    if not unset:
        return built, step.params
    built = clone(built).set_params(**dict.fromkeys(unset, seed))
    rule = step.node.get("_seedless_")
    seedless = rule and all(getattr(built, key) == value for key, value in rule.items())
    return built, step.params | ({} if seedless else {"seed": seed})
