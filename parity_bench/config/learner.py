"""The part of a job that needs scikit-learn: its reducer and its model."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from sklearn.base import BaseEstimator, is_classifier

from parity_bench.config.compose import Config
from parity_bench.config.targets import bind, options
from parity_bench.errors import InputError
from parity_bench.features.extractor import Column
from parity_bench.model.clusterers import CLUSTERERS
from parity_bench.model.learner import Learner, band_weights
from parity_bench.model.supervised import Balanced, nested_parameters
from parity_bench.model.vote import VoteClassifier
from parity_bench.signatures import parameters, wanted

_VOTE = f"{VoteClassifier.__module__}.{VoteClassifier.__name__}"
_VOTE_KEYS = ("weights", "threshold")


@dataclass(frozen=True)
class Learning:
    """A learner, and the settings that had an effect on it."""

    learner: Learner
    settings: Config


def build_learner(config: Config, columns: Sequence[Column]) -> Learning:
    learning = _build(config, columns)
    if (kept := learning.learner.kept_features) > len(columns):
        raise InputError(
            f"The reducer is to keep {kept} features of only {len(columns)}. Lower reducer.k or "
            "reducer.n_components."
        )
    return learning


def _build(config: Config, columns: Sequence[Column]) -> Learning:
    settings: Config = {}

    def estimator(group: str, without: tuple[str, ...] = ()) -> Any:
        """`seed` becomes its random_state, unless its YAML file sets one."""
        built = bind(group, config[group], without)()
        if not isinstance(built, BaseEstimator) or (group == "model" and not is_classifier(built)):
            kind = "classifier" if group == "model" else "transformer"
            raise InputError(f"The _target_ of a {group} must make a scikit-learn {kind}.")
        unset = [key for key, v in nested_parameters(built, "random_state").items() if v is None]
        if unset and "random_state" not in config[group]:
            built.set_params(**dict.fromkeys(unset, config["seed"]))
            settings["seed"] = config["seed"]
        return built

    reducer = estimator("reducer") if config["reducer"] else None
    node = config["model"]
    if node.get("_target_") != _VOTE:
        # A preset may set the vote's keys, which have no effect on another model.
        accepted = parameters(bind("model", node, _VOTE_KEYS))
        idle = tuple(key for key in _VOTE_KEYS if key not in accepted)
        classifier = Balanced(estimator("model", idle))
        own = {f"model.{key}": value for key, value in options(node).items() if key not in idle}
        return Learning(Learner(classifier, reducer), own | settings)

    method, n_init = config["clusterer"]["method"], config["clusterer"]["n_init"]
    vote = bind("model", node, ("weights",))(
        clusterer=method, n_init=n_init, random_state=config["seed"]
    )
    vote.check_settings()
    weights = band_weights(node["weights"], columns)
    if weights and reducer is not None:
        raise InputError("A reducer leaves no bands to weigh. Use model.weights=equal.")
    own = {f"model.{key}": value for key, value in options(node).items()} | {"clusterer": method}
    if wanted(CLUSTERERS[method], {"n_init": n_init}):
        own |= {"clusterer.n_init": n_init, "seed": config["seed"]}
    return Learning(Learner(vote, reducer, weights), own | settings)
