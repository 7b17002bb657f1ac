"""A result together with what produced it."""

import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field

from parity_bench.result.evaluation import Result

# Besides a group's own keys, these come and go with other settings.
_FOLLOWS = {
    **dict.fromkeys(("wavelet", "boundary", "level"), ("transform",)),
    "clusterer": ("model",),
    "seed": ("model", "clusterer"),
    "protocol.ranges": ("protocol", "task", "data.min", "data.max", "encoding.width"),
}


@dataclass(frozen=True)
class Identity:
    """What is known of a run before it starts.

    `params` holds the settings that affect the result. `config_id` fingerprints them, `data_id`
    the labelled integers with their splits, and `reuse_id` both of those with the code and the
    libraries' versions.
    """

    name: str
    params: Mapping[str, str]
    command: str
    config_id: str
    data_id: str
    reuse_id: str
    notes: Sequence[str] = ()


@dataclass(frozen=True)
class Run:
    """A finished run. Once stored, it also has an id and its provenance."""

    identity: Identity
    result: Result
    run_id: str = ""
    provenance: Mapping[str, str] = field(default_factory=dict)
    started: float = 0  # seconds since the epoch


@dataclass(frozen=True)
class Selection:
    """The runs that count, and how many others were left out for each reason."""

    runs: Sequence[Run]
    left_out: Mapping[str, int]

    @property
    def omissions(self) -> str:
        counts = ", ".join(f"{count:,} {reason}" for reason, count in sorted(self.left_out.items()))
        return f"Runs left out: {counts}." if counts else ""


def varying(settings: Sequence[Mapping[str, str]], typed: Collection[str] = ()) -> list[str]:
    """The keys whose values differ, or that only some of the settings have.

    A key that nobody `typed` is left out where it only follows from another: `wavelet` adds
    nothing to `transform=dwt,fourier`, nor `model.max_iter` to `model=logistic,mlp`.
    """

    def distinct(*keys: str) -> int:
        return len({tuple(map(params.get, keys)) for params in settings})

    def is_implied(key: str) -> bool:
        group, dot, _ = key.partition(".")
        owners = _FOLLOWS.get(key) or ((group,) if dot and group != "encoding" else ())
        return key not in typed and distinct(key, *owners) == distinct(*owners)

    keys = dict.fromkeys(key for params in settings for key in params)
    return [key for key in keys if distinct(key) > 1 and not is_implied(key)]


def varying_in(runs: Sequence[Run]) -> list[str]:
    """The settings that a table of these runs must show."""
    typed = {key for run in runs for key in re.findall(r"([\w.]+)=", run.identity.name)}
    return varying([run.identity.params for run in runs], typed)
