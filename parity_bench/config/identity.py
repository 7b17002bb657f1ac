"""Names and fingerprints: what makes two runs the same, comparable or reusable."""

import json
import re
import shlex
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from parity_bench.config import fingerprints
from parity_bench.config.job import Job
from parity_bench.errors import InputError
from parity_bench.overrides import is_about_science, key_of
from parity_bench.result.run import SEARCH, SEARCHED, Identity, config_id, digest
from parity_bench.tracker.provenance import NUMERICAL, versions

_TAG = re.compile(r"(?!(mlflow|parity_bench|version|git)\.)\w[\w\- ]*(\.[\w\- ]+)*")
_LONGEST_TEXT = 4_000


def identify(job: Job) -> Identity:
    _ = job.bench  # only a job that can run has an identity
    tracking, parts = job.settings.tracking, job.parts
    typed = [line for line in job.settings.overrides if is_about_science(line)]
    effective = [line for line in typed if _has_effect(line, job)]
    effective += [f"{group}={step.name}" for group, step in parts.given.items()]
    name = tracking.get("run_name") or " ".join(
        filter(None, [parts.sources.config_name, *effective])
    )
    config, data = config_id(job.params), job.schedule.data_id
    return Identity(
        name=str(name)[:250] or "defaults",
        params=job.params,
        command=_command(job, typed),
        config_id=config,
        data_id=data,
        reuse_id=_reuse_id(job, config, data),
        notes=job.notes,
        tags=_tags(tracking.get("tags") or {}),
        remark=_short("tracking.note", tracking.get("note") or ""),
        rows_id=job.schedule.rows_id,
    )


def identify_search(
    winner: Job, jobs: Sequence[Job], data_id: str, overrides: Sequence[str], file: Path | None
) -> Identity:
    """A nested search is a configuration of its own. Its figure is that of no single candidate."""
    each, found = [job.params for job in jobs], identify(winner)
    keys = dict.fromkeys(key for own in each for key in own)
    values = {key: {own[key] for own in each if key in own} for key in keys}
    params = {SEARCH: f"{len(jobs)}#{digest(*(config_id(own).encode() for own in each))[:6]}"}
    params |= {key: own.pop() if len(own) == 1 else SEARCHED for key, own in values.items()}
    typed = list(filter(is_about_science, overrides))
    name = winner.settings.tracking.get("run_name") or " ".join([SEARCH, *typed])
    grid = ["--grid", str(file)] if file and not winner.parts.given else []
    return replace(
        found,
        name=str(name)[:250],
        params=params,
        command=_command(winner, [*grid, *typed], SEARCH),
        config_id=config_id(params),
        data_id=data_id,
        reuse_id=digest(found.reuse_id.encode(), config_id(params).encode()),
    )


def _reuse_id(job: Job, config: str, data: str) -> str:
    """A sample of the features shows a change that no file does, such as a module's variable.

    An object from Python may depend on anything in its process, so no later command reuses it.
    """
    live = any(step.fingerprint for step in job.parts.given.values())
    live |= any(
        name.startswith("__main__.") for name in fingerprints.targets_in(job.settings.values)
    )
    known: list[object] = [config, data, job.data.classes.names, fingerprints.of_parity_bench()]
    known += [
        versions(NUMERICAL),
        job.encoding.largest,
        job.schedule.rows_id,
        job.parts.launch if live else "",
    ]
    sample = b"" if job.sample_features is None else job.sample_features.tobytes()
    return digest(json.dumps(known).encode(), sample)


def _command(job: Job, typed: list[str], verb: str = "") -> str:
    if not (given := job.parts.given):
        return shlex.join(["parity-bench", *filter(None, [verb]), *job.parts.sources.flags, *typed])
    named = [f"{g}={step.name}" if step.fingerprint else "X=X, y=y" for g, step in given.items()]
    named += ["groups=groups"] if "X=X, y=y" in named and job.data.groups is not None else []
    return f"parity_bench.{verb or 'sweep'}({', '.join([*map(repr, typed), *named])})"


def _has_effect(override: str, job: Job) -> bool:
    return key_of(override) in (*job.params, "experiment") or override.endswith("=null")


def _tags(tags: object) -> dict[str, str]:
    if not isinstance(tags, dict):
        raise InputError("tracking.tags must map names to values, as in tracking.tags.owner=me.")
    for name, inner in [item for item in tags.items() if isinstance(item[1], dict)]:
        rest = {key: value for key, value in tags.items() if key != name}
        return _tags(rest | {f"{name}.{key}": value for key, value in inner.items()})
    for name in (name for name in map(str, tags) if not _TAG.fullmatch(name) or len(name) > 250):
        raise InputError(
            f"The tag {name!r} is reserved or has punctuation. Use letters, digits, _ and -."
        )
    return {str(name): _short(f"The tag {name}", value) for name, value in tags.items()}


def _short(what: str, value: object) -> str:
    text = value if isinstance(value, str) else json.dumps(value)
    if len(text) > _LONGEST_TEXT:
        raise InputError(f"{what} has over {_LONGEST_TEXT:,} characters. Shorten it.")
    return text
