"""What a user who typed an unknown key probably meant."""

from difflib import get_close_matches
from typing import Any

from hydra._internal.config_loader_impl import ConfigLoaderImpl

from parity_bench.errors import InputError


def unknown_key(loader: ConfigLoaderImpl, config: dict[str, Any], key: str) -> InputError:
    group, _, name = key.rpartition(".")
    keys = [
        f"{top}.{sub}" if sub else top
        for top, below in config.items()
        for sub in (["", *below] if isinstance(below, dict) else [""])
        if not sub.startswith("_")
    ]
    options = loader.get_group_options(group) if group else []
    having = [f"{group}={option}" for option in options if name in _keys(loader, group, option)]
    if having:
        cure = f"It needs {' or '.join(having)}."
    elif near := get_close_matches(key.lower(), set(keys) - {key, group}, cutoff=0.75):
        cure = f"Did you mean {' or '.join(near)}?"
    elif options:
        cure = f"To pass an argument that the {group}'s YAML file does not list, write +{key}."
    else:
        cure = "`parity-bench --cfg job` lists the keys."
    return InputError(f"Unknown key {key!r}. {cure}")


def _keys(loader: ConfigLoaderImpl, group: str, option: str) -> list[str]:
    loaded: Any = loader.repository.load_config(f"{group}/{option}").config  # type: ignore[union-attr]
    return list(loaded.get(group, loaded))  # some options are written at the top level
