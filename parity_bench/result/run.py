"""A result together with what produced it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from parity_bench.result.evaluation import Result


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


@dataclass(frozen=True)
class Selection:
    """The runs that count, and how many others were left out for each reason."""

    runs: Sequence[Run]
    left_out: Mapping[str, int]

    @property
    def omissions(self) -> str:
        counts = ", ".join(f"{count:,} {reason}" for reason, count in sorted(self.left_out.items()))
        return f"Runs left out: {counts}." if counts else ""


def varying(settings: Sequence[Mapping[str, str]]) -> list[str]:
    """The keys that tell these settings apart.

    A key that some lack, and that is the same wherever it stands, is left out if the other keys
    already tell them apart: `wavelet` adds nothing to `transform=dwt,fourier`.
    """
    keys = list(dict.fromkeys(key for params in settings for key in params))
    chosen = {key for key in keys if len({p[key] for p in settings if key in p}) > 1}

    def distinct(among: set[str]) -> int:
        return len({tuple(map(params.get, among)) for params in settings})

    for key in keys:
        if distinct(chosen | {key}) > distinct(chosen):
            chosen.add(key)
    return [key for key in keys if key in chosen]
