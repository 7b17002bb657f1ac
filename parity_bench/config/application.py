"""A Hydra that knows where the options are, and touches no other Hydra application."""

import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache
from typing import Any

from hydra import initialize_config_dir
from hydra.core.config_search_path import ConfigSearchPath
from hydra.core.config_store import ConfigStore
from hydra.core.global_hydra import GlobalHydra
from hydra.core.plugins import Plugins
from hydra.plugins.search_path_plugin import SearchPathPlugin
from omegaconf import OmegaConf

from parity_bench.config.sources import Sources
from parity_bench.transform.wavelets import BOUNDARIES, WAVELETS

VERSION_BASE = "1.3"
# An option of these groups only sets the group's key to its own name.
NAME_GROUPS = {"wavelet": WAVELETS, "boundary": BOUNDARIES}

_sources: ContextVar[Sources | None] = ContextVar("sources", default=None)


class ParityBenchSearchPath(SearchPathPlugin):
    """Adds the built-in options and the user's. Hydra calls it for every application."""

    def manipulate_search_path(self, search_path: ConfigSearchPath) -> None:
        if sources := _sources.get():
            for folder in sources.folders[1:]:
                search_path.append("parity-bench", f"file://{folder}")


@contextmanager
def searching(sources: Sources) -> Iterator[None]:
    """A Hydra that starts inside this block finds these sources."""
    _register()
    sources.allow_imports()
    token = _sources.set(sources)
    try:
        yield
    finally:
        _sources.reset(token)


def application(sources: Sources) -> Any:
    """Hydra itself, without `hydra.main`. The caller may be a Hydra application too."""
    callers = GlobalHydra.instance().hydra
    GlobalHydra.instance().clear()
    try:
        with (
            searching(sources),
            initialize_config_dir(str(sources.main), "parity-bench", VERSION_BASE),
        ):
            return GlobalHydra.instance().hydra
    finally:
        GlobalHydra.instance().hydra = callers


@cache
def _register() -> None:
    Plugins.instance().register(ParityBenchSearchPath)
    OmegaConf.register_new_resolver(
        "unique", lambda: secrets.token_hex(4), use_cache=True, replace=True
    )
    for group, names in NAME_GROUPS.items():
        for name in names:
            ConfigStore.instance().store(name, {group: name}, group, package="_global_")
