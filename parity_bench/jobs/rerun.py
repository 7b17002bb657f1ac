"""Build a stored run's job again.

A store may come from anyone, so it gives names and values only. All code comes from the options
and plug-ins that are found here, and a stored `_target_` is never looked at.
"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import yaml

from parity_bench.config.compose import Composer
from parity_bench.config.job import Job
from parity_bench.config.parts import Parts
from parity_bench.config.settings import GROUPS, Settings
from parity_bench.config.sources import is_there, names_file
from parity_bench.config.steps import SHARED_KEYS
from parity_bench.errors import InputError, as_input_error
from parity_bench.options import Node, settings_of
from parity_bench.result.kinds import Kind
from parity_bench.result.run import CONFIG_FILE, FINGERPRINT, Run
from parity_bench.task.integers import Range
from parity_bench.tracker.location import Location
from parity_bench.tracker.provenance import version_tags

if TYPE_CHECKING:
    from sklearn.pipeline import Pipeline

    from parity_bench.tracker.store import Store

_PLAIN = ("data", "wavelet", "boundary", "level", "bands", "seed")
_DATA = "The data is not the run's: its rows, shape, labels, groups or splits have changed."


@dataclass(frozen=True)
class Rerun:
    """A stored run, and the job that its recorded settings give today."""

    run: Run
    job: Job
    store: "Store"
    moved: frozenset[str]  # the settings whose files were found in another place

    @classmethod
    def of(
        cls, run_id: str, location: Location, store: "Store", composer: Composer, parts: Parts
    ) -> "Rerun":
        run = store.run(run_id)
        try:
            stored = yaml.safe_load(store.file(run, CONFIG_FILE) or b"")
            values = {key: stored[key] for key in _PLAIN} | {g: dict(stored[g]) for g in GROUPS}
        except (yaml.YAMLError, TypeError, KeyError, ValueError):
            raise InputError(
                f"{CONFIG_FILE} of the run {run.run_id} is missing or damaged."
            ) from None
        local = composer.settings(list(_choices(run, values, composer, parts)))
        values |= {g: _node(g, values[g], local.values[g], run.identity.params) for g in GROUPS}
        moved = _find_files(
            values, run.identity.params, _folders(run, location, parts.sources.root)
        )
        job = Job(Settings.of(values, local.choices, ()), parts)
        try:
            with as_input_error():
                _ = job.bench
        except InputError as error:
            raise InputError(" ".join([str(error), *_since_release(run)])) from None
        return cls(run, job, store, moved)

    @cached_property
    def same_data(self) -> bool:
        then = self.run.identity
        same_rows = then.rows_id in (None, self.job.schedule.rows_id)
        return same_rows and then.data_id == self.job.schedule.data_id

    @cached_property
    def changed_code(self) -> list[str]:
        """The groups whose plug-in, or a file that it names, is not the recorded one."""
        then, now = self.run.identity.params, self.job.params
        keys = [group + FINGERPRINT for group in GROUPS]
        return [k.removesuffix(FINGERPRINT) for k in keys if k in then and then[k] != now.get(k)]

    @property
    def changes(self) -> list[str]:
        """What is not as it was, in sentences."""
        then, now = self.run.identity.params, self.job.params
        found = [] if self.same_data else [_DATA, *_since_release(self.run)]
        found += [f"The code or files of {g}={then[g]} have changed." for g in self.changed_code]
        found += [
            f"{key} was {value}, and is {now[key]}."
            for key, value in then.items()
            if now.get(key, value) != value and key not in self.moved and FINGERPRINT not in key
        ]
        return found + [
            f"{tag.removeprefix('version.')} was {was}, and is {version}."
            for tag, version in version_tags().items()
            if (was := self.run.provenance.get(tag, version)) != version
        ]

    def frozen_model(self) -> "Pipeline":
        """Fitted anew, and held to what the run predicted."""
        if not self.same_data or set(self.changed_code) & self.job.parts.given.keys():
            raise InputError(" ".join(["The run's model cannot be rebuilt.", *self.changes]))
        bench, stored = self.job.bench, self.run.result
        trials = [t for t in bench.trials if t.kind.frozen or t.kind is Kind.IN_SAMPLE]
        if not (trials := [t for t in trials if t.kind.named(t.key) in stored]):
            raise InputError(
                f"protocol={self.run.identity.params['protocol']} fits many models and freezes "
                "none. Run the configuration with protocol=holdout, and use that run."
            )
        # The test rows, or else the shortest range.
        trial = min(trials, key=lambda t: t.scored.size if isinstance(t.scored, Range) else 0)
        with as_input_error():
            result = replace(bench, trials=[trial]).run()
        (found,) = result.evaluations
        same = found.confusion.matrix == stored[found.name].confusion.matrix
        if same and found.predictions:
            rows = self.store.predictions(self.run, found.name)
            same = np.array_equal(rows.predicted, found.predictions.predicted)
        if not same:
            reasons = self.changes or ["No change in data, code or libraries explains it."]
            raise InputError(
                " ".join(["The refitted model does not predict as the run did.", *reasons])
            )
        return result.model


def _since_release(run: Run) -> list[str]:
    """What to say where a run's data is refused, or is other data, though nobody has changed it."""
    if not run.is_older or "data.max" in run.identity.params:  # a rule's labels were not read
        return []
    return [
        "An earlier release made this run. Unless you have changed its data, a fix that the "
        "changelog lists under Upgrading has changed how that is read or split, and moves its "
        f"figures. Run it again: {run.identity.command}"
    ]


def _choices(run: Run, values: Node, composer: Composer, parts: Parts) -> Iterator[str]:
    params = run.identity.params
    for group in (group for group in GROUPS if group in params and group not in parts.given):
        name = params[group]
        if "_given_" in values[group]:
            argument = "X and y" if group + FINGERPRINT not in params else f"{group}={name}"
            raise InputError(
                f"The run was made in Python with {argument}, which a store does not hold. Pass "
                "the same to parity_bench.load_model()."
            )
        if name not in composer.options(group):
            raise InputError(
                f"The run used {group}={name}, and there is no such option here. Start in the "
                "folder that has its conf/, or name that with --config-dir."
            )
        yield f"{group}='{name}'"


def _node(group: str, stored: Node, local: Node, params: Mapping[str, str]) -> Node:
    """The local option, with the values that the run recorded."""
    shared = SHARED_KEYS.get(group, ())
    node = {key: value for key, value in local.items() if key.startswith("_") or key in shared}
    for key, value in settings_of(stored).items():
        if key in shared or key in local or f"{group}.{key}" in params:
            names_code = any(mark in repr(value) for mark in ("_target_", "${"))
            if names_code and key not in local:
                raise InputError(f"{group}.{key} names code. Put it in the option's YAML file.")
            node[key] = local[key] if names_code else value
    return node


def _folders(run: Run, location: Location, root: Path) -> list[Path]:
    """Where the run's files may be: where it started, beside its store, or here."""
    home = location.path.parent if location.path else root
    return [home / (run.folder or "."), home, root]


def _find_files(values: Node, params: Mapping[str, str], folders: list[Path]) -> frozenset[str]:
    """Point settings that name files at them. A copied folder may hold one by a shorter path."""
    moved = set()
    for group, key, value in _texts(values):
        path = Path(value)
        tails = [Path(*path.parts[at:]) for at in range(1, len(path.parts)) if path.is_absolute()]
        places = (folder / name for name in (path, *tails) for folder in folders)
        is_path = names_file(key)
        if not is_path and group + FINGERPRINT not in params:
            continue  # only a plug-in may name a file under any key
        if found := next((p for p in places if p.is_file() or (is_path and is_there(p))), None):
            values[group][key] = str(found)
            moved.add(f"{group}.{key}")
    return frozenset(moved)


def _texts(values: Node) -> list[tuple[str, str, Any]]:
    return [
        (group, key, value)
        for group in GROUPS
        for key, value in settings_of(values[group]).items()
        if isinstance(value, str) and 0 < len(value) < 250
    ]
