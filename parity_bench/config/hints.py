"""What a user who typed an unknown key or option probably meant."""

from collections.abc import Collection
from difflib import get_close_matches

from parity_bench.config.sources import Sources
from parity_bench.errors import InputError, check_choice
from parity_bench.options.files import CONF, Node, read_options

_PLUG_INS = {
    "hydra/launcher": "joblib comes with the extra [joblib], and submitit_slurm with [slurm].",
    "hydra/sweeper": "optuna comes with the extra [optuna].",
}


def unknown_key(sources: Sources, config: Node, key: str) -> InputError:
    group, _, name = key.rpartition(".")
    keys = [
        f"{top}.{sub}" if sub else top
        for top, below in config.items()
        for sub in (["", *below] if isinstance(below, dict) else [""])
        if not sub.startswith("_")
    ]
    options = read_options(sources.folders, group) if group else {}
    if having := [f"{group}={option}" for option, node in options.items() if name in node]:
        cure = f"It needs {' or '.join(having)}."
    elif near := get_close_matches(key.lower(), set(keys) - {key, group}, cutoff=0.75):
        cure = f"Did you mean {' or '.join(near)}?"
    elif options:
        cure = f"To pass an argument that the {group}'s YAML file does not list, write +{key}."
    else:
        cure = "`parity-bench --cfg job` lists the keys."
    return InputError(f"Unknown key {key!r}. {cure}")


def check_option(sources: Sources, group: str, name: object, options: Collection[str]) -> None:
    if group in _PLUG_INS and name not in options:
        raise InputError(f"{group}={name} is not installed. {_PLUG_INS[group]}")
    check_choice(group, name, options)
    built_in = CONF / group / f"{name}.yaml"
    for mine in (folder / group / built_in.name for folder in sources.user_folders):
        # An equal file is no clash: an installed wheel may be run in its own checkout.
        if mine.exists() and built_in.exists() and mine.read_bytes() != built_in.read_bytes():
            raise InputError(f"{mine} has the name of a built-in option. Rename it.")
