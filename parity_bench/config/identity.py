"""Names and fingerprints: what makes two runs the same, comparable or reusable."""

import json
import re
import shlex
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from parity_bench.config import fingerprints
from parity_bench.config.job import Job
from parity_bench.config.settings import GIVEN
from parity_bench.errors import InputError
from parity_bench.options.overrides import is_about_science, key_of
from parity_bench.result.run import SEARCH, SEARCHED, Identity, config_id, digest
from parity_bench.task.dataset import Dataset
from parity_bench.tracker.provenance import NUMERICAL, versions

_TAG = re.compile(r"(?!(mlflow|parity_bench|version|git)\.)\w[\w\- ]*(\.[\w\- ]+)*")
_LONGEST_TEXT = 4_000
_PROFILED = 50  # classes


def identify(job: Job) -> Identity:
    _ = job.bench  # only a job that can run has an identity
    has_model = any(trial.kind.keeps_model for trial in job.schedule.trials)
    if job.settings.tracking.get("log_model") and not has_model:
        raise InputError(
            f"protocol={job.protocol.step.name} fits many models and freezes none. Leave out "
            "tracking.log_model, or use protocol=holdout."
        )
    return _identity(job)


def _identity(job: Job) -> Identity:
    tracking = job.settings.tracking
    config = config_id(job.params)
    data = job.schedule.data_id
    return Identity(
        name=str(tracking.get("run_name") or _name(job))[:250],
        params=job.params,
        command=_command(job, _typed(job.settings.overrides)),
        config_id=config,
        data_id=data,
        reuse_id=_reuse_id(job, config, data),
        notes=job.notes,
        tags=_tags(tracking.get("tags") or {}),
        remark=_short("tracking.note", tracking.get("note") or ""),
        rows_id=job.schedule.rows_id,
        profile=_profile(job.data),
    )


def identify_winner(job: Job, tried: int, overrides: Sequence[str], file: Path | None) -> Identity:
    """It was made by the search with these overrides and this grid, and is a configuration too."""
    grid = ["--grid", str(file)] if file and not job.given else []
    command = _command(job, [*grid, *_typed(overrides)], SEARCH)
    return replace(_identity(job), command=command, chosen_from=tried)


def identify_search(
    winner: Job, jobs: Sequence[Job], data_id: str, overrides: Sequence[str], file: Path | None
) -> Identity:
    """A nested search is a configuration of its own. Its figure is that of no single candidate."""
    each = [job.params for job in jobs]
    found = identify_winner(winner, len(jobs), overrides, file)
    keys = dict.fromkeys(key for own in each for key in own)
    values = {key: {own[key] for own in each if key in own} for key in keys}
    params = {SEARCH: f"{len(jobs)}#{digest(*(config_id(own).encode() for own in each))[:6]}"}
    params |= {key: own.pop() if len(own) == 1 else SEARCHED for key, own in values.items()}
    name = winner.settings.tracking.get("run_name") or " ".join([SEARCH, *_typed(overrides)])
    return replace(
        found,
        name=str(name)[:250],
        params=params,
        config_id=config_id(params),
        data_id=data_id,
        reuse_id=digest(found.reuse_id.encode(), config_id(params).encode()),
    )


def _typed(overrides: Sequence[str]) -> list[str]:
    """Those that can change a result, less those that stand for a caller's objects."""
    typed = filter(is_about_science, overrides)
    return [line for line in typed if not key_of(line).startswith(f"{GIVEN}.")]


def _name(job: Job) -> str:
    """The overrides that had an effect. In a sweep, only those that tell its jobs apart."""
    typed = _typed(job.settings.overrides)
    lines = [line for at, line in enumerate(typed) if _has_effect(line, typed[at + 1 :], job)]
    objects = {group: f"{group}={step.name}" for group, step in job.given.items()}
    if job.cache.unnamed or job.settings.given:
        own = [line for line in lines if line not in job.cache.unnamed]
        if own := own + [objects[group] for group in job.settings.given]:
            return " ".join(own)
    words = [job.cache.sources.config_name, *lines, *objects.values()]
    return " ".join(filter(None, words)) or "defaults"


def _profile(data: Dataset) -> dict[str, object]:
    found: dict[str, object] = {"rows": len(data)}
    if data.recorded:
        lengths = data.signals.lengths
        found["channels"] = data.signals.channels
        found["length"] = data.signals.length or f"{lengths.min()} to {lengths.max()}"
    if data.group_names:
        found["groups"] = len(data.group_names)
    counts = np.bincount(data.labels).tolist()
    return found | {"classes": dict(zip(data.classes.names[:_PROFILED], counts, strict=False))}


def _reuse_id(job: Job, config: str, data: str) -> str:
    """A sample of the features shows a change that no file does, such as a module's variable.

    An object from Python may depend on anything in its process, so no later command reuses it.
    """
    live = any(step.fingerprint for step in job.given.values())
    live |= any(
        name.startswith("__main__.") for name in fingerprints.targets_in(job.settings.values)
    )
    known: list[object] = [config, data, job.data.classes.names, fingerprints.of_parity_bench()]
    known += [
        versions(NUMERICAL),
        job.encoding.largest,
        job.schedule.rows_id,
        job.cache.launch if live else "",
    ]
    if job.settings.tracking.get("log_model"):  # a run without its model would not do
        known.append("model")
    sample = b"" if job.sample_features is None else job.sample_features.tobytes()
    return digest(json.dumps(known).encode(), sample)


def _command(job: Job, typed: list[str], verb: str = "") -> str:
    if not (given := job.given):
        return shlex.join(["parity-bench", *filter(None, [verb]), *job.cache.sources.flags, *typed])
    named = []
    for group, step in given.items():
        if group in job.settings.given:
            named.append(f"{group}={{{step.name!r}: ...}}")
        else:
            named.append(f"{group}={step.name}" if step.fingerprint else "X=X, y=y")
    named += ["groups=groups"] if "X=X, y=y" in named and job.data.groups is not None else []
    return f"parity_bench.{verb or 'sweep'}({', '.join([*map(repr, typed), *named])})"


def _has_effect(override: str, later: Sequence[str], job: Job) -> bool:
    key = key_of(override)
    section, _, name = key.rpartition(".")
    if any(key_of(line) == section and f"{name}:" in line for line in later):
        return False  # as data.max=500 before data={max:900}
    sets_some = any(param.startswith(f"{key}.") for param in job.params)
    return key in (*job.params, "experiment") or sets_some or override.endswith("=null")


def _tags(tags: object) -> dict[str, str]:
    if not isinstance(tags, dict):
        raise InputError("tracking.tags must map names to values, as in tracking.tags.owner=me.")
    found: dict[str, str] = {}
    for key, value in tags.items():
        if isinstance(value, dict):
            found |= _tags({f"{key}.{inner}": own for inner, own in value.items()})
        elif _TAG.fullmatch(name := str(key)) and len(name) <= 250:
            found[name] = _short(f"The tag {name}", value)
        else:
            raise InputError(
                f"The tag {name!r} is reserved or has punctuation. Use letters, digits, _ and -."
            )
    return found


def _short(what: str, value: object) -> str:
    text = value if isinstance(value, str) else json.dumps(value)
    if len(text) > _LONGEST_TEXT:
        raise InputError(f"{what} has over {_LONGEST_TEXT:,} characters. Shorten it.")
    return text
