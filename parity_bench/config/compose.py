"""Hydra's composition, done once for each combination of groups instead of once for each job."""

import copy
import secrets
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, lru_cache
from pathlib import Path
from typing import Any, cast

import yaml
from hydra import version
from hydra._internal.config_loader_impl import ConfigLoaderImpl, get_overrides_dirname
from hydra._internal.config_search_path_impl import ConfigSearchPathImpl
from hydra.core.config_store import ConfigStore
from hydra.core.override_parser.overrides_parser import OverridesParser
from hydra.core.override_parser.types import Override, OverrideType
from hydra.core.plugins import Plugins
from hydra.core.utils import setup_globals
from hydra.errors import HydraException
from hydra.types import RunMode
from omegaconf import DictConfig, ListConfig, OmegaConf, open_dict
from omegaconf.errors import OmegaConfBaseException

from parity_bench.config.hints import unknown_key
from parity_bench.errors import InputError, check_choice
from parity_bench.transform.wavelets import BOUNDARIES, WAVELETS

# A wheel holds conf/ inside the package, and a checkout beside it.
_PACKAGE = Path(__file__).resolve().parents[1]
CONF = _PACKAGE / "conf" if (_PACKAGE / "conf").is_dir() else _PACKAGE.parent / "conf"
# An option of these groups only sets the group's key to its own name.
NAME_GROUPS = {"wavelet": WAVELETS, "boundary": BOUNDARIES}

Config = dict[str, Any]


@dataclass(frozen=True)
class Composed:
    """One job's resolved settings, and the option that it chose from each group."""

    config: Config
    choices: dict[str, str]


class Composer(ConfigLoaderImpl):
    """Composes from conf/, from the working directory's conf/ and from `config_dir`."""

    def __init__(self, config_dir: str | None = None) -> None:
        self.config_dir = config_dir
        self._token = secrets.token_hex()
        self.user_folders = [f for f in [Path("conf").resolve()] if f.is_dir() and f != CONF]
        self.import_folders = [Path.cwd()]
        if config_dir is not None:
            folder = Path(config_dir).resolve()
            if not folder.is_dir():
                raise InputError(f"--config-dir {config_dir} is not a folder.")
            self.user_folders.append(folder)
            self.import_folders += [folder, folder.parent]
        self.prepare()
        path = ConfigSearchPathImpl()
        path.append("hydra", "pkg://hydra.conf")
        path.append("main", f"file://{CONF}")
        for folder in self.user_folders:
            path.append("user", f"file://{folder}")
        path.append("schema", "structured://")
        super().__init__(path)

    def __eq__(self, other: object) -> bool:
        """A pickled copy is the same composer. A new one is not: the files may have changed."""
        return isinstance(other, Composer) and self._token == other._token

    def __hash__(self) -> int:
        return hash(self._token)

    def prepare(self) -> None:
        """Set up this process, which may be a launcher's worker, for Hydra and for plug-ins."""
        _register()
        sys.path.extend(str(f) for f in self.import_folders if str(f) not in sys.path)

    def parse(self, override: str) -> Override:
        return _parse(self, override)

    def options(self, group: str) -> list[str]:
        """A group's options; none if the key is no group."""
        return _options(self, group)

    def master(self, overrides: Sequence[str]) -> DictConfig:
        """The config of the whole command, without the overrides that sweep or set a value."""
        fixed = [line for line in overrides if not self.parse(line).is_sweep_override()]
        return _compose(self, self._sort(tuple(fixed))[0])

    def sweeps(self, overrides: Sequence[str]) -> bool:
        """Whether a preset turns the command into a sweep."""
        return bool(self.master(overrides).hydra.mode == RunMode.MULTIRUN)

    def show(self, overrides: Sequence[str], point: Sequence[str], part: str, resolve: bool) -> str:
        """The YAML of `--cfg job`, `hydra` or `all`."""
        config = self.load_sweep_config(self.master(overrides), list(point))
        keys = [
            str(key) for key in config if part == "all" or (key == "hydra") == (part == "hydra")
        ]
        return OmegaConf.to_yaml(
            OmegaConf.masked_copy(config, keys), resolve=resolve and part == "job"
        )

    def compose(self, overrides: Sequence[str]) -> Composed:
        """One job's settings as plain data. This is fast enough for every point of a search."""
        structure, values = self._sort(tuple(overrides))
        base = _plain(self, structure)
        config = {key: dict(v) if isinstance(v, dict) else v for key, v in base.config.items()}
        for key, value in values.items():
            section, _, name = key.rpartition(".")
            node = config.get(section) if section else config
            if not isinstance(node, dict) or name not in node or isinstance(node[name], dict):
                raise unknown_key(self, config, key)
            node[name] = value
        if "${" in repr(config):
            try:
                config = cast(
                    "Config", OmegaConf.to_container(OmegaConf.create(config), resolve=True)
                )
            except OmegaConfBaseException as error:
                raise InputError(str(error).splitlines()[0]) from None
        return Composed(config, base.choices)

    def load_sweep_config(
        self, master_config: DictConfig, sweep_overrides: list[str]
    ) -> DictConfig:
        """One job's full Hydra config. Every launcher calls this."""
        self.prepare()
        structure, values = self._sort(
            (*typed(master_config.hydra.overrides.hydra), *sweep_overrides)
        )
        config = copy.deepcopy(_compose(self, structure))
        for key, value in values.items():
            OmegaConf.update(config, key, value)
        with open_dict(config.hydra):
            config.hydra.overrides.task = list(sweep_overrides)
            naming = config.hydra.job.config.override_dirname
            parsed = [self.parse(line) for line in sweep_overrides]
            config.hydra.job.override_dirname = get_overrides_dirname(parsed, **naming)
            config.hydra.runtime.choices.update({group: config[group] for group in NAME_GROUPS})
        OmegaConf.copy_cache(master_config, config)  # the same output folder for every job
        return config

    def _sort(self, overrides: tuple[str, ...]) -> tuple[tuple[str, ...], Config]:
        """Tell the overrides that need Hydra's composition from those that only set a value."""
        structure = []
        values: Config = {}
        for line in overrides:
            if (assignment := _assignment(self, line)) is None:
                structure.append(line)
            else:
                values.update([assignment])
        return tuple(structure), values

    def check_option(self, group: str, name: object) -> None:
        if group == "hydra/launcher" and name not in self.options(group):
            raise InputError(
                f"The launcher {name!r} is not installed. joblib comes with parity-bench's extra "
                "[joblib], and submitit_slurm and submitit_local with [slurm]."
            )
        check_choice(group, name, self.options(group))
        built_in = CONF / group / f"{name}.yaml"
        for mine in (folder / group / built_in.name for folder in self.user_folders):
            # An equal file is no clash: an installed wheel may be run in its own checkout.
            if mine.exists() and built_in.exists() and mine.read_bytes() != built_in.read_bytes():
                raise InputError(f"{mine} has the name of a built-in option. Rename it.")


def typed(overrides: ListConfig) -> tuple[str, ...]:
    """Overrides as they were typed. Reading the list would resolve `${oc.env:...}` in them."""
    return tuple(cast("list[str]", OmegaConf.to_container(overrides)))


@cache
def _register() -> None:
    version.setbase("1.3")
    setup_globals()
    OmegaConf.register_new_resolver(
        "unique", lambda: secrets.token_hex(4), use_cache=True, replace=True
    )
    Plugins.instance()  # registers the launchers' configs
    for group, names in NAME_GROUPS.items():
        for name in names:
            ConfigStore.instance().store(name, {group: name}, group, package="_global_")


# The caches live outside the composer, since launchers pickle it for every job.
@lru_cache(maxsize=1)
def _parser(composer: Composer) -> OverridesParser:
    return OverridesParser.create(composer)


@lru_cache(maxsize=2**16)
def _parse(composer: Composer, line: str) -> Override:
    try:
        return _parser(composer).parse_overrides([line])[0]
    except HydraException:
        raise InputError(
            f"Cannot read the override {line!r}. Write key=value, with no spaces. A value with "
            "accents or punctuation needs quotes of its own: \"task.path='my données (1).csv'\"."
        ) from None


@lru_cache(maxsize=2**16)
def _options(composer: Composer, group: str) -> list[str]:
    return composer.get_group_options(group) if composer.repository.group_exists(group) else []


@lru_cache(maxsize=2**16)
def _assignment(composer: Composer, line: str) -> tuple[str, Any] | None:
    override = composer.parse(line)
    key, value = override.key_or_group, override.value()
    if "._" in key:
        raise InputError(
            f"{key} cannot be overridden: runs would carry a false name. "
            "Add an option: a YAML file under conf/."
        )
    if override.is_delete():
        return None
    if key.startswith("hydra.") and composer.options(group := key.replace(".", "/")):
        raise InputError(f"{group} is a group. Write {group}={value}.")
    if key in NAME_GROUPS:
        return key, check_choice(key, value, NAME_GROUPS[key])
    if composer.options(key):
        if value is not None or key != "experiment":
            composer.check_option(key, value)
        return None
    plain = override.type == OverrideType.CHANGE and not override.is_hydra_override()
    return (key, value) if plain and key.count(".") < 2 and not isinstance(value, dict) else None


@lru_cache(maxsize=256)
def _compose(composer: Composer, overrides: tuple[str, ...]) -> DictConfig:
    try:
        return composer.load_configuration("config", list(overrides), RunMode.RUN)
    except (HydraException, yaml.YAMLError) as error:
        message = str(error) or str(error.__cause__)
        raise InputError(message.split("\nConfig search path")[0].strip()) from None


@lru_cache(maxsize=2**14)
def _plain(composer: Composer, overrides: tuple[str, ...]) -> Composed:
    config = _compose(composer, overrides)
    own = OmegaConf.masked_copy(config, [str(key) for key in config if key != "hydra"])
    return Composed(cast("Config", OmegaConf.to_container(own)), dict(config.hydra.runtime.choices))
