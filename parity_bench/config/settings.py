"""One job's config as plain data."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Self, cast

from omegaconf import DictConfig, OmegaConf
from omegaconf.errors import OmegaConfBaseException

from parity_bench.errors import InputError, unknown
from parity_bench.options.files import Node
from parity_bench.options.overrides import Point

GROUPS = (
    "task",
    "encoding",
    "transform",
    "feature",
    "symbolic",
    "reducer",
    "model",
    "clusterer",
    "protocol",
)
PLAIN_KEYS = ("data", "wavelet", "boundary", "level", "bands", "join", "balance", "seed")
_TRACKING = ("uri", "experiment", "run_name", "tags", "note", "log_model")
GIVEN = "given"  # the key that says which of a caller's objects a job takes, by group


@dataclass(frozen=True)
class Settings:
    """`values` decide the result, and `tracking` does not. `choices` are the chosen options.

    `given` names the object that is chosen, for each group that a caller gave several.
    """

    values: Node
    tracking: Node
    choices: Mapping[str, str]
    overrides: Point
    given: Mapping[str, str]

    @classmethod
    def of(cls, config: Node, choices: Mapping[str, str], overrides: Point) -> Self:
        values = {key: value for key, value in config.items() if key not in ("tracking", "resume")}
        tracking = config.get("tracking") or {}
        given = values.pop(GIVEN, {})
        values = {"join": None, "balance": True} | values  # as after `~join`
        _check_keys("", values, (*GROUPS, *PLAIN_KEYS))
        _check_keys("data.", values["data"], ("min", "max"))
        _check_keys("tracking.", dict.fromkeys(_TRACKING) | tracking, _TRACKING)
        for group in GROUPS:
            if not isinstance(values[group], dict):
                raise InputError(f"{group} is a group. Choose its option in a defaults list.")
        if not isinstance(tracking.get("log_model", False), bool):
            raise InputError("tracking.log_model must be true or false.")
        tracking = tracking | {"resume": config.get("resume", False)}
        return cls(values, tracking, choices, overrides, given)

    @classmethod
    def from_hydra(cls, config: DictConfig, hydra: Any) -> Self:
        """What Hydra hands a job. The store's URI is left out: a worker may lack its variable."""
        config = config.copy()
        OmegaConf.update(config, "tracking.uri", None, force_add=True)
        return cls.of(resolved(config), dict(hydra.runtime.choices), typed(hydra.overrides.task))


def resolved(config: DictConfig) -> Node:
    own = OmegaConf.masked_copy(config, [str(key) for key in config if key != "hydra"])
    try:
        return cast("Node", OmegaConf.to_container(own, resolve=True, throw_on_missing=True))
    except OmegaConfBaseException as error:
        raise InputError(str(error).splitlines()[0]) from None


def typed(overrides: Any) -> Point:
    """Overrides as they were typed. Reading the list would resolve `${oc.env:...}` in them."""
    return tuple(cast("list[str]", OmegaConf.to_container(overrides)))


def _check_keys(prefix: str, found: object, known: tuple[str, ...]) -> None:
    keys = found.keys() if isinstance(found, dict) else set()
    if strays := keys - set(known):
        raise unknown("key", prefix + min(strays), [prefix + name for name in known])
    if missing := set(known) - keys:
        raise InputError(f"{prefix}{min(missing)} is needed, and cannot be removed.")
