"""The part of a job that needs scikit-learn: its reducer and its model."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from sklearn.base import BaseEstimator, is_classifier

from parity_bench.config.compose import Config
from parity_bench.config.targets import Targets
from parity_bench.errors import InputError
from parity_bench.features.extractor import Column
from parity_bench.model.clusterers import CLUSTERERS
from parity_bench.model.learner import Learner, band_weights
from parity_bench.model.supervised import Balanced, nested_parameters
from parity_bench.model.vote import VoteClassifier
from parity_bench.signatures import parameters, unbound

_VOTE_KEYS = ("weights", "threshold")
# Estimators that have a random_state, and the solver under which they never use it.
_NO_RANDOMNESS = {
    "LogisticRegression": ("solver", "lbfgs"),
    "PCA": ("svd_solver", "covariance_eigh"),
}


@dataclass(frozen=True)
class Learning:
    """A learner, and the settings that had an effect on it."""

    learner: Learner
    settings: Config


def build_learner(config: Config, targets: Targets, columns: Sequence[Column]) -> Learning:
    reducer = _estimator("reducer", targets.bind("reducer")) if config["reducer"] else None
    uses_seed = reducer is not None and _seed(reducer, config["seed"])
    model = unbound(targets.bind("model", _VOTE_KEYS))
    if model is VoteClassifier:
        method, n_init = config["clusterer"]["method"], config["clusterer"]["n_init"]
        vote = targets.bind("model", ("weights",))(
            clusterer=method, n_init=n_init, random_state=config["seed"]
        )
        vote.check_settings()
        learner = Learner(vote, reducer, band_weights(config["model"]["weights"], columns))
        settings = targets.settings("model") | {"clusterer": method}
        if "n_init" in parameters(CLUSTERERS[method]):
            settings["clusterer.n_init"], uses_seed = n_init, True
    else:
        # A preset may set the vote's keys, which have no effect on another model.
        idle = tuple(key for key in _VOTE_KEYS if key not in parameters(model))
        classifier = _estimator("model", targets.bind("model", idle))
        uses_seed |= _seed(classifier, config["seed"])
        learner, settings = Learner(Balanced(classifier), reducer), targets.settings("model", idle)

    if learner.band_weights and reducer is not None:
        raise InputError("A reducer leaves no bands to weigh. Use model.weights=equal.")
    if learner.kept_features > len(columns):
        raise InputError(
            f"The reducer is to keep {learner.kept_features} features of only {len(columns)}. "
            "Lower reducer.k or reducer.n_components."
        )
    return Learning(learner, settings | ({"seed": config["seed"]} if uses_seed else {}))


def _estimator(group: str, make: Callable[[], Any]) -> Any:
    built = make()
    if not isinstance(built, BaseEstimator) or (group == "model" and not is_classifier(built)):
        kind = "classifier" if group == "model" else "transformer"
        raise InputError(f"The _target_ of a {group} must make a scikit-learn {kind}.")
    return built


def _seed(estimator: Any, seed: int) -> bool:
    """Fill every random_state that is not set, and say whether that can have an effect."""
    unset = [key for key, v in nested_parameters(estimator, "random_state").items() if v is None]
    estimator.set_params(**dict.fromkeys(unset, seed))
    key, solver = _NO_RANDOMNESS.get(type(estimator).__name__, ("", ""))
    return bool(unset) and getattr(estimator, key, None) != solver
