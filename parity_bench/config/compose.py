"""Hydra's composition, done once for each combination of groups instead of once for each job."""

import copy
from collections.abc import Sequence
from dataclasses import replace
from functools import cache, lru_cache
from typing import Any, Self, cast

import yaml
from hydra.core.config_loader import ConfigLoader
from hydra.core.hydra_config import HydraConfig
from hydra.core.override_parser.overrides_parser import OverridesParser
from hydra.core.override_parser.types import Override, OverrideType
from hydra.errors import HydraException
from hydra.types import RunMode
from omegaconf import DictConfig, OmegaConf, open_dict

from parity_bench.config.application import NAME_GROUPS, application
from parity_bench.config.hints import check_option, unknown_key
from parity_bench.config.settings import Settings, resolved, typed
from parity_bench.config.sources import Sources
from parity_bench.errors import InputError, check_choice
from parity_bench.options.files import Node
from parity_bench.options.overrides import Point, is_hydras, key_of


class Composer(ConfigLoader):
    """Wraps Hydra's loader. Overrides that choose options are composed; plain values are set.

    `fixed` holds the overrides of Hydra's own settings, which all of a command's jobs share.
    """

    application: Any  # Hydra itself, where this was made by `open`

    def __init__(self, loader: ConfigLoader, sources: Sources, fixed: Point = ()) -> None:
        self.loader = loader
        self.sources = sources
        self.fixed = fixed
        self._parser = OverridesParser.create(loader)
        # The caches end with the command, since the next may find other files.
        self.parse = cache(self._parse)
        self.options = cache(self._options)
        self._assignment = cache(self._find_assignment)
        self._composed = lru_cache(maxsize=256)(self._compose)
        self._plain = lru_cache(maxsize=2**14)(self._as_plain)

    @classmethod
    def open(cls, sources: Sources | None = None, overrides: Sequence[str] = ()) -> Self:
        """`hydra.searchpath`, among the overrides or in a primary config, adds to the sources."""
        sources = sources or Sources()
        hydra = application(sources)
        composer = cls(hydra.config_loader, sources)
        composer.application = hydra
        asked = tuple(line for line in overrides if key_of(line) == "hydra.searchpath")
        if sources.search_path or not (asked or sources.config_name):
            return composer
        found = tuple(composer._composed(asked).hydra.searchpath)
        return cls.open(replace(sources, search_path=found)) if found else composer

    def __reduce__(self) -> tuple[Any, ...]:
        """Launchers pickle this for every job, and the caches would only be ballast."""
        return Composer, (self.loader, self.sources, self.fixed)

    def master(self, overrides: Sequence[str]) -> DictConfig:
        """The config of the whole command, without the overrides that sweep or set a value."""
        single = [line for line in overrides if not self.parse(line).is_sweep_override()]
        return self._composed(self._sort(single)[0])

    def lacks(self, point: Point) -> list[str]:
        """The keys that these overrides set, but that their options do not have."""
        structure, values = self._sort(point)
        config, _ = self._plain(structure)
        return [key for key in values if _section(config, key) is None]

    def settings(self, point: Sequence[str]) -> Settings:
        """One job's settings. This is fast enough for every point of a search."""
        structure, values = self._sort(point)
        base, choices = self._plain(structure)
        config = {key: dict(v) if isinstance(v, dict) else v for key, v in base.items()}
        for key, value in values.items():
            if (section := _section(config, key)) is None:
                raise unknown_key(self.sources, config, key)
            section[key.rpartition(".")[2]] = value
        if "${" in repr(config):
            config = _with_hydra(self._job_config(point))
        return Settings.of(config, choices, tuple(point))

    def load_sweep_config(
        self, master_config: DictConfig, sweep_overrides: list[str]
    ) -> DictConfig:
        """One job's full Hydra config. Every launcher calls this."""
        self.sources.allow_imports()
        config = self._job_config(sweep_overrides)
        config.hydra.runtime.cwd = master_config.hydra.runtime.cwd  # a worker may start elsewhere
        OmegaConf.copy_cache(master_config, config)  # the same output folder for every job
        return config

    def _job_config(self, point: Sequence[str]) -> DictConfig:
        structure, values = self._sort(point)
        config = copy.deepcopy(self._composed(structure))
        for key, value in values.items():
            OmegaConf.update(config, key, value)
        with open_dict(config.hydra):
            naming = config.hydra.job.config.override_dirname
            typed = [line for line in point if not is_hydras(line)]
            lines = sorted(line for line in typed if key_of(line) not in naming.exclude_keys)
            name = naming.item_sep.join(lines).replace("=", naming.kv_sep)
            config.hydra.overrides.task = typed
            config.hydra.job.override_dirname = name
            config.hydra.runtime.choices.update({g: values[g] for g in NAME_GROUPS if g in values})
        return config

    def _sort(self, overrides: Sequence[str]) -> tuple[Point, Node]:
        """Tell the overrides that need Hydra's composition from those that only set a value."""
        found = [(line, self._assignment(line)) for line in overrides]
        composed = [self.parse(line) for line, plain in found if plain is None]
        edited = {one.key_or_group for one in composed if not self.chooses(one)}
        keys = edited | {plain[0] for _, plain in found if plain}
        sections = set(map(_section_of, keys)) | {
            key.partition(".")[0] for key in keys if "." in key
        }
        structure = []
        values = {}
        for line, plain in found:
            # Where one override reaches into another, their order matters, and Hydra keeps it.
            if plain is None or plain[0] in edited | sections or _section_of(plain[0]) in keys:
                structure.append(line)
            else:
                values[plain[0]] = plain[1]
        return tuple(structure), values

    def chooses(self, override: Override) -> bool:
        """Whether it chooses a group's option. A dict changes the keys of the chosen one."""
        return bool(self.options(override.key_or_group)) and not isinstance(override.value(), dict)

    def _parse(self, line: str) -> Override:
        try:
            return self._parser.parse_overrides([line])[0]
        except HydraException:
            raise InputError(
                f"Cannot read the override {line!r}. Write key=value, with no spaces. A value with "
                "accents or punctuation needs quotes of its own: \"task.path='données (1).csv'\"."
            ) from None

    def _options(self, group: str) -> list[str]:
        """A group's options; none if the key is no group."""
        return self.loader.get_group_options(group)

    def _find_assignment(self, line: str) -> tuple[str, Any] | None:
        override = self.parse(line)
        key = override.key_or_group
        value = override.value()
        if "._" in key:
            raise InputError(f"{key} cannot be overridden. Add an option: a YAML file under conf/.")
        if override.is_delete() or isinstance(value, dict):
            return None
        if key.startswith("hydra.") and self.options(group := key.replace(".", "/")):
            raise InputError(f"{group} is a group. Write {group}={value}.")
        if key in NAME_GROUPS:
            return key, check_choice(key, value, NAME_GROUPS[key])
        if self.options(key):
            if value is not None or key != "experiment":
                check_option(self.sources, key, value, self.options(key))
            return None
        plain = override.type == OverrideType.CHANGE and not override.is_hydra_override()
        return (key, value) if plain and key.count(".") < 2 else None

    def _compose(self, overrides: Point) -> DictConfig:
        name = self.sources.config_name or "config"
        try:
            return self.loader.load_configuration(name, [*self.fixed, *overrides], RunMode.RUN)
        except (HydraException, yaml.YAMLError) as error:
            raise as_refusal(error) from None

    def _as_plain(self, overrides: Point) -> tuple[Node, dict[str, str]]:
        config = self._composed(overrides)
        own = OmegaConf.masked_copy(config, [str(key) for key in config if key != "hydra"])
        return cast("Node", OmegaConf.to_container(own)), dict(config.hydra.runtime.choices)

    def load_configuration(
        self,
        config_name: str | None,
        overrides: list[str],
        run_mode: RunMode,
        from_shell: bool = True,
        validate_sweep_overrides: bool = True,
    ) -> DictConfig:
        """A single run's full Hydra config."""
        return self._job_config(overrides)

    # The rest of Hydra's interface passes through.

    def get_search_path(self) -> Any:
        return self.loader.get_search_path()

    def get_sources(self) -> Any:
        return self.loader.get_sources()

    def list_groups(self, parent_name: str) -> list[str]:
        return self.loader.list_groups(parent_name)

    def get_group_options(self, *arguments: Any, **named: Any) -> list[str]:
        return self.loader.get_group_options(*arguments, **named)

    def compute_defaults_list(self, *arguments: Any, **named: Any) -> Any:
        return self.loader.compute_defaults_list(*arguments, **named)


def as_refusal(error: Exception) -> InputError:
    """Hydra's own error, without its listing of the search path."""
    message = str(error) or str(error.__cause__)
    return InputError(message.split("\nConfig search path")[0].strip())


def hydra_overrides(config: DictConfig) -> Point:
    return typed(config.hydra.overrides.hydra)


def _section(config: Node, key: str) -> Node | None:
    """The dict that holds this key."""
    section, _, name = key.rpartition(".")
    node = config.get(section) if section else config
    return node if isinstance(node, dict) and name in node else None


def _section_of(key: str) -> str:
    return key.rpartition(".")[0]


def _with_hydra(config: DictConfig) -> Node:
    """Resolve a config as a job would, with `${hydra:...}` at hand."""
    holder = HydraConfig.instance()
    callers = holder.cfg
    holder.set_config(config)
    try:
        return resolved(config)
    finally:
        holder.cfg = callers
