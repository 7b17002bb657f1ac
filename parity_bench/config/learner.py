"""The part of a job that needs scikit-learn: its reducer, its model and the model's clusterer."""

from typing import TYPE_CHECKING, Any

from sklearn.base import BaseEstimator, clone, is_classifier

from parity_bench.config.steps import Step
from parity_bench.errors import InputError, check_int
from parity_bench.limits import CLUSTERS
from parity_bench.model.balanced import Balanced
from parity_bench.model.fitting import nested_parameters
from parity_bench.model.learner import Learner, band_weights
from parity_bench.model.scored import ScoredClassifier
from parity_bench.model.vote import clusterer_settings
from parity_bench.options import Node
from parity_bench.signatures import wanted

if TYPE_CHECKING:
    from parity_bench.config.job import Job

_KINDS = {"reducer": "transformer", "model": "classifier", "clusterer": "clusterer"}


def build_learner(job: "Job") -> tuple[Learner, Node]:
    """The learner, and the settings that had an effect on it."""
    seed, params = job.settings.values["seed"], {"reducer": "none"}
    reducer = weights = None
    if step := job.optional_step("reducer"):
        reducer, params = _estimator(step, {}, seed)
    step = job.step("model")
    if wanted(step.function, {"clusterer": None}):
        clusterer, found = _clusterer(job, seed)
        for key in step.node.keys() & {"n_init", "n_clusters", "random_state"}:
            raise InputError(f"model.{key} belongs to the clusterer. Set clusterer.{key}.")
        # Weights are written by band, and the learner gives each fit a weight per feature.
        by_band = {"weights": None} if "weights" in step.node else {}
        model, own = _estimator(step, {"clusterer": clusterer, **by_band}, seed)
        if step.node.get("weights", "equal") != "equal":
            weights = band_weights(step.node["weights"], job.extractor.columns)
        found = own | found
    else:
        model, found = _estimator(step, {}, seed)
    if not isinstance(model, ScoredClassifier):
        model = Balanced(model, weigh="class_weight" not in step.node)
    return Learner(model, reducer, weights), params | found


def check_learner(learner: Learner, features: int, classes: int) -> None:
    learner.model.check_settings(classes)
    if learner.band_weights and learner.reducer is not None:
        raise InputError("A reducer leaves no bands to weigh. Use model.weights=equal.")
    if learner.kept_features > features:
        raise InputError(
            f"The reducer is to keep {learner.kept_features} features of only {features}. "
            "Lower reducer.k or reducer.n_components."
        )


def _clusterer(job: "Job", seed: int) -> tuple[Any, Node]:
    step = job.step("clusterer")
    check_int("clusterer.n_clusters", job.shared("clusterer")["n_clusters"], 2, CLUSTERS)
    taken = wanted(
        step.function, clusterer_settings(job.shared("clusterer") | {"random_state": None})
    )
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
