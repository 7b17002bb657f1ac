"""Names and fingerprints: what makes two runs the same, comparable or reusable."""

import hashlib
import json
import shlex
import sys
from collections.abc import Iterable, Iterator
from functools import cache
from importlib.util import find_spec
from modulefinder import ModuleFinder
from pathlib import Path
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray

from parity_bench.config.grid import is_about_science
from parity_bench.config.job import GROUPS, Job
from parity_bench.overrides import key_of
from parity_bench.protocol.trials import Trial
from parity_bench.result.run import Identity
from parity_bench.tracker.provenance import NUMERICAL, versions

_DATA_IDS: WeakKeyDictionary[Trial, str] = WeakKeyDictionary()


def identify(job: Job) -> Identity:
    typed = [line for line in job.overrides if is_about_science(line)]
    effective = [line for line in typed if _has_effect(line, job)]
    folder = ["--config-dir", job.composer.config_dir] if job.composer.config_dir else []
    config, data = config_id(job), data_id(job)
    code = [_code_id(module) for module in sorted({"parity_bench", *_modules(job.config)})]
    return Identity(
        name=" ".join(effective)[:250] or "defaults",
        params=job.params,
        command=shlex.join(["parity-bench", *folder, *typed]),
        config_id=config,
        data_id=data,
        reuse_id=_digest([json.dumps([config, data, code, versions(NUMERICAL)]).encode()]),
        notes=job.notes,
    )


def config_id(job: Job) -> str:
    """Two plug-ins may share a name, so the targets count as well as the settings."""
    targets = [
        {key: value for key, value in job.config[group].items() if key.startswith("_")}
        for group in GROUPS
    ]
    return _digest([json.dumps([job.params, targets], sort_keys=True).encode()])


def data_id(job: Job) -> str:
    """Equal only for runs that score the same labelled rows after training on the same rows."""
    trials = job.trials
    if trials[0] not in _DATA_IDS:
        arrays: list[NDArray[Any]] = [job.data.integers, job.data.labels]
        for trial in trials:
            if isinstance(trial.scored, np.ndarray):
                arrays += [trial.train, trial.scored]
        arrays.append(trials[0].train)  # a range shift alone scores no rows of the data
        _DATA_IDS[trials[0]] = _digest(array.tobytes() for array in arrays)
    return _DATA_IDS[trials[0]]


def _has_effect(override: str, job: Job) -> bool:
    return key_of(override) in (*job.params, "experiment") or override.endswith("=null")


def _digest(parts: Iterable[bytes]) -> str:
    digest = hashlib.sha256()
    for part in parts:
        digest.update(len(part).to_bytes(8))
        digest.update(part)
    return digest.hexdigest()[:32]


def _modules(node: object) -> Iterator[str]:
    """The top-level module of every `_target_` in a config."""
    if isinstance(node, dict):
        if "_target_" in node:
            # hydra.utils.get_method and its like stand for the object at `path`.
            name = (
                node["path"]
                if node["_target_"].startswith("hydra.utils.get_")
                else node["_target_"]
            )
            yield name.partition(".")[0]
        node = list(node.values())
    if isinstance(node, list):
        for child in node:
            yield from _modules(child)


@cache
def _code_id(module: str) -> str:
    """A package's source, or a plug-in's with that of the neighbours that it imports."""
    spec = find_spec(module)
    if spec is None or module == "sklearn":  # its version already counts
        return ""
    files = {
        file for top in spec.submodule_search_locations or () for file in Path(top).rglob("*.py")
    } or {Path(str(spec.origin))}
    home = Path(next(iter(spec.submodule_search_locations or [str(spec.origin)]))).parent
    if module != "parity_bench" and home.name not in ("site-packages", "dist-packages"):
        finder = ModuleFinder([str(home)], excludes=["parity_bench"])
        for file in [file for file in files if file.suffix == ".py"]:
            finder.run_script(str(file))
        files |= {Path(f) for m in finder.modules.values() if (f := getattr(m, "__file__", None))}
    version = str(getattr(sys.modules.get(module), "__version__", "")).encode()
    return _digest([version, *(file.read_bytes() for file in sorted(files) if file.is_file())])
