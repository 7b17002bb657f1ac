"""A result together with what produced it."""

import hashlib
import json
import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field

from parity_bench.options.overrides import key_of
from parity_bench.result.evaluation import Result

# The last part of the parameter that tells versions of a plug-in, and of the files it names, apart.
FINGERPRINT = ".fingerprint"
PATH_KEYS = ("task.path", "task.test_path")
CUT_KEYS = ("task.window", "task.hop", "task.offset")  # these choose a representation, not data
IDLE_ENCODING = "left_pad"  # the default, which leaves recorded signals as they are
LONGEST_PARAM = 6_000  # characters; MLflow cuts the rest
_FILE = re.compile(r"/|\w\.[A-Za-z]\w{0,6}$")
CONFIG_FILE, SEARCH_FILE = "config.yaml", "search.csv"  # among a run's artifacts
NESTED_FILE = "nested.json"
# A nested search has the parameter SEARCH, and the value SEARCHED for each setting that it chose.
SEARCH = "search"
SEARCHED = "searched"
# Besides a group's own keys, these come and go with other settings.
_FOLLOWS: dict[str, tuple[str, ...]] = {
    **dict.fromkeys(("wavelet", "boundary", "level"), ("transform",)),
    **dict.fromkeys(("encoding.mask_bit", "encoding.lsb_position"), ()),
    "clusterer": ("model",),
    "protocol.test_size": ("protocol", "task.path"),  # a given test file takes its place
    "seed": ("model", "clusterer"),
    "protocol.ranges": ("protocol", "task", "data.min", "data.max", "encoding.width"),
}


@dataclass(frozen=True)
class Identity:
    """What is known of a run before it starts.

    `params` holds the settings that affect the result, with a fingerprint of each plug-in.
    `config_id` stands for those, `data_id` for the labelled rows with their splits, and `reuse_id`
    for both with parity-bench's code and the libraries' versions. `tags` are the user's own.
    `rows_id` stands for the labelled rows alone, with their shape. Older formats lack it.
    `profile` describes the data for MLflow's UI. A search's winner was `chosen_from` so many.
    """

    name: str
    params: Mapping[str, str]
    command: str
    config_id: str
    data_id: str
    reuse_id: str
    notes: Sequence[str] = ()
    tags: Mapping[str, str] = field(default_factory=dict)
    remark: str = ""
    rows_id: str | None = None
    profile: Mapping[str, object] = field(default_factory=dict)
    chosen_from: int = 0

    @property
    def data_name(self) -> str:
        """The task and its data, for people."""
        params = self.params
        own = [
            f"{k[5:]}={v}"
            for k, v in params.items()
            if k.startswith("task.") and k not in ("task" + FINGERPRINT, *CUT_KEYS)
        ]
        ends = [f"{int(params[key]):,}" for key in ("data.min", "data.max") if key in params]
        return ", ".join(
            filter(None, [" ".join([params.get("task", ""), *own]), " to ".join(ends)])
        )


@dataclass(frozen=True)
class Frozen:
    """A pickled model, the user's modules and packages that it needs, and the installed ones."""

    pickled: bytes
    code: Sequence[str]
    packages: Sequence[str]


@dataclass(frozen=True)
class Run:
    """A finished run. Once stored, it also has an id and its provenance."""

    identity: Identity
    result: Result
    run_id: str = ""
    provenance: Mapping[str, str] = field(default_factory=dict)
    started: float = 0  # seconds since the epoch
    launch: str = ""  # the same for all the runs of one command
    folder: str | None = None  # where that command started, from the store's folder if it has one
    logged: Mapping[str, float] = field(default_factory=dict)  # the metrics that MLflow shows
    is_older: bool = False  # an earlier release's format

    @property
    def is_nested(self) -> bool:
        return SEARCH in self.identity.params


@dataclass(frozen=True)
class Selection:
    """The runs that count, and how many others were left out for each reason."""

    runs: Sequence[Run]
    left_out: Mapping[str, int]
    # Each search's winner and its search.csv, newest first, even if it was repeated later.
    searches: Sequence[tuple[Run, bytes]] = ()
    baselines: Collection[str] = ()  # the ids of the runs that others are tested against

    @property
    def omissions(self) -> str:
        counts = ", ".join(f"{count:,} {reason}" for reason, count in sorted(self.left_out.items()))
        return f"Runs left out: {counts}." if counts else ""


def is_about_data(key: str) -> bool:
    return key.startswith(("task", "data")) and key not in CUT_KEYS


def digest(*parts: bytes | memoryview) -> str:
    hashed = hashlib.sha256()
    for part in parts:
        hashed.update(len(part).to_bytes(8))
        hashed.update(part)
    return hashed.hexdigest()[:32]


def config_id(params: Mapping[str, str]) -> str:
    """Earlier releases recorded the idle encoding, and their runs keep their ids."""
    return digest(json.dumps({"encoding": IDLE_ENCODING, **params}, sort_keys=True).encode())


def shortened(value: str) -> str:
    """A parameter as it is stored. A long one ends in its fingerprint, and config.yaml has it."""
    if len(value) <= LONGEST_PARAM:
        return value
    return f"{value[: LONGEST_PARAM - 20]}... #{digest(value.encode())[:12]}"


def versions(params: Mapping[str, str]) -> dict[str, str]:
    """The fingerprint of each option that has one, by the option and the files that it is given."""
    found = {}
    for group in (key.removesuffix(FINGERPRINT) for key in params if key.endswith(FINGERPRINT)):
        named = " ".join(f"{key}={params[key]}" for key in [group, *_file_keys(params, group)])
        found[named] = params[group + FINGERPRINT]
    return found


def _file_keys(params: Mapping[str, str], group: str) -> list[str]:
    own = (key for key in params if key.startswith(f"{group}."))
    return sorted(key for key in own if key.endswith("path") or _FILE.search(params[key]))


def code_differs(first: Mapping[str, str], second: Mapping[str, str]) -> bool:
    """Whether two runs chose one option, with the same files, whose code may not be the same."""
    for key in {key for key in (*first, *second) if key.endswith(FINGERPRINT)}:
        group = key.removesuffix(FINGERPRINT)
        alike = all(first.get(k) == second.get(k) for k in [group, *_file_keys(first, group)])
        if alike and first.get(key) != second.get(key):
            return True
    return False


def follows(key: str) -> tuple[str, ...]:
    """The settings that decide whether this one is there at all."""
    group, dot, _ = key.partition(".")
    return _FOLLOWS.get(key, (group,) if dot else ())


def varying(settings: Sequence[Mapping[str, str]], typed: Collection[str] = ()) -> list[str]:
    """The keys whose values differ, or that only some of the settings have.

    A key that nobody `typed` is left out where it only follows from another: `wavelet` adds
    nothing to `transform=dwt,fourier`, nor `model.max_iter` to `model=logistic,mlp`.
    """

    def distinct(*keys: str) -> int:
        return len({tuple(map(params.get, keys)) for params in settings})

    def is_implied(key: str) -> bool:
        owners = follows(key)
        if key.endswith(FINGERPRINT):
            owners += tuple({k for params in settings for k in _file_keys(params, owners[0])})
        return key not in typed and distinct(key, *owners) == distinct(*owners)

    keys = dict.fromkeys(key for params in settings for key in params)
    return [key for key in keys if distinct(key) > 1 and not is_implied(key)]


def varying_in(runs: Sequence[Run]) -> list[str]:
    """The settings that a table of these runs must show."""
    typed = {key_of(word) for run in runs for word in run.identity.command.split()}
    return varying([run.identity.params for run in runs], typed)
