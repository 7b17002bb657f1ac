"""Build a stored run's job again.

A store may come from anyone, so it gives names and values only. All code comes from the options
and plug-ins that are found here, and a stored `_target_` is never looked at.
"""

import json
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import yaml

from parity_bench.config.cache import JobCache
from parity_bench.config.compose import Composer
from parity_bench.config.job import Job
from parity_bench.config.settings import GIVEN, GROUPS, PLAIN_KEYS, Settings
from parity_bench.config.sources import is_there, names_file
from parity_bench.config.steps import SHARED_KEYS
from parity_bench.errors import InputError, as_input_error
from parity_bench.jobs.nested import final_model, nest, nested_id
from parity_bench.options.files import Node, settings_of
from parity_bench.result.evaluation import Result
from parity_bench.result.run import (
    CONFIG_FILE,
    FINGERPRINT,
    LONGEST_PARAM,
    NESTED_FILE,
    Run,
    shortened,
)
from parity_bench.task.integers import Range
from parity_bench.tracker.location import Location
from parity_bench.tracker.provenance import version_tags

if TYPE_CHECKING:
    from sklearn.pipeline import Pipeline

    from parity_bench.tracker.store import Store

_DATA = "The data is not the run's: its rows, shape, labels, groups or splits have changed."


@dataclass(frozen=True)
class Rerun:
    """A stored run, and the job that its recorded `params` give today.

    Of a nested search, that is the final winner among `candidates`, and `predicted` is what it said
    of its own rows.
    """

    run: Run
    job: Job
    params: Mapping[str, str]
    store: "Store"
    moved: frozenset[str]  # the settings whose files were found in another place
    candidates: list[Job]
    predicted: list[int] | None

    @classmethod
    def of(
        cls, run_id: str, location: Location, store: "Store", composer: Composer, cache: JobCache
    ) -> "Rerun":
        run = store.run(run_id)
        folders = _folders(run, location, cache.sources.root)
        name = NESTED_FILE if run.is_nested else CONFIG_FILE
        try:
            content = store.file(run, name) or b""
            if name == NESTED_FILE:
                record = json.loads(content)
            else:
                record = {
                    "candidates": [
                        {"params": run.identity.params, "config": yaml.safe_load(content)}
                    ]
                }
            each = [(dict(own["params"]), _values(own["config"])) for own in record["candidates"]]
            params = each[winner := record.get("winner", 0)][0]
        except (yaml.YAMLError, TypeError, LookupError, ValueError):
            raise InputError(f"{name} of the run {run.run_id} is missing or damaged.") from None
        jobs = []
        moved = frozenset[str]()
        for own, values in each:
            local = composer.settings(list(_choices(own, values, composer, cache)))
            # What had no effect was not stored, and keeps its default.
            nodes = {g: _node(g, values[g], local.values[g], own) for g in GROUPS if g in values}
            values = local.values | values | nodes
            given = {g: own[g] for g, steps in cache.given.items() if own.get(g) in steps}
            moved |= _find_files(values, own, folders)
            jobs.append(Job(Settings.of(values | {GIVEN: given}, local.choices, ()), cache))
        try:
            with as_input_error():
                _ = jobs[winner].bench
        except InputError as error:
            raise InputError(" ".join([str(error), *_since_release(run)])) from None
        return cls(run, jobs[winner], params, store, moved, jobs, record.get("predicted"))

    def result(self) -> Result:
        """The run over again."""
        return nest(self.candidates).result if self.run.is_nested else self.job.bench.run()

    @cached_property
    def same_data(self) -> bool:
        then = self.run.identity
        schedule = self.job.schedule
        data_id = nested_id(self.job) if self.run.is_nested else schedule.data_id
        return then.rows_id in (None, schedule.rows_id) and then.data_id == data_id

    @cached_property
    def changed_code(self) -> list[str]:
        """The groups whose plug-in, or a file that it names, is not the recorded one."""
        then = self.params
        now = self.job.params
        keys = [key for key in then if key.endswith(FINGERPRINT) and then[key] != now.get(key)]
        return [key.removesuffix(FINGERPRINT) for key in keys]

    @property
    def changes(self) -> list[str]:
        """What is not as it was, in sentences."""
        then = self.params
        now = self.job.params
        found = [] if self.same_data else [_DATA, *_since_release(self.run)]
        found += [f"The code or files of {g}={then[g]} have changed." for g in self.changed_code]
        found += [
            f"{key} was {value}, and is {now[key]}."
            for key, value in then.items()
            if value not in _stored_forms(now.get(key, value))
            and key not in self.moved
            and FINGERPRINT not in key
        ]
        return found + [
            f"{tag.removeprefix('version.')} was {was}, and is {version}."
            for tag, version in version_tags().items()
            if (was := self.run.provenance.get(tag, version)) != version
        ]

    def frozen_model(self) -> "Pipeline":
        """Fitted anew, and held to what the run predicted."""
        if not self.same_data or set(self.changed_code) & self.job.cache.given.keys():
            raise InputError(" ".join(["The run's model cannot be rebuilt.", *self.changes]))
        with as_input_error():
            model, same = self._final_model() if self.run.is_nested else self._tested_model()
        if not same:
            reasons = self.changes + self.fixes or [
                "No change in data, code or libraries explains it."
            ]
            raise InputError(
                " ".join(["The refitted model does not predict as the run did.", *reasons])
            )
        return model

    @property
    def fixes(self) -> list[str]:
        """What to say if the figures have moved though the data is the same."""
        return _since_release(self.run) if self.same_data else []

    def _final_model(self) -> tuple["Pipeline", bool]:
        model, predicted = final_model(self.job)
        return model, predicted.tolist() == self.predicted

    def _tested_model(self) -> tuple["Pipeline", bool]:
        bench = self.job.bench
        stored = self.run.result
        trials = [t for t in bench.trials if t.kind.keeps_model]
        if not (trials := [t for t in trials if t.kind.named(t.key) in stored]):
            raise InputError(
                f"protocol={self.run.identity.params['protocol']} fits many models and freezes "
                "none. Run the configuration with protocol=holdout, and use that run."
            )
        # The test rows, or else the shortest range.
        trial = min(trials, key=lambda t: t.scored.size if isinstance(t.scored, Range) else 0)
        # A fix to how groups are fitted may show in any figure of an earlier release's run.
        whole = self.run.is_older and bench.data.units is not None
        result = (bench if whole else replace(bench, trials=[trial])).run()
        known = [e for e in result.evaluations if e.name in stored]
        same = all(e.confusion.matrix == stored[e.name].confusion.matrix for e in known)
        found = result[trial.kind.named(trial.key)]
        if same and found.predictions:
            rows = self.store.predictions(self.run, found.name)
            same = np.array_equal(rows.predicted, found.predictions.predicted)
        return result.model, same


def _since_release(run: Run) -> list[str]:
    """What to say where a run's data is refused, or is other data, though nobody has changed it."""
    if not run.is_older or "data.max" in run.identity.params:  # a rule's labels were not read
        return []
    return [
        "An earlier release made this run. Unless you have changed its data, a fix that the "
        "changelog lists under Upgrading has changed how that is read, split or fitted, and "
        "moves its "
        f"figures. Run it again: {run.identity.command}"
    ]


def _stored_forms(param: str) -> tuple[str, ...]:
    """Earlier releases let MLflow cut a long one."""
    return param, shortened(param), param[:LONGEST_PARAM]


def _values(config: Node) -> Node:
    plain = {key: config[key] for key in PLAIN_KEYS if key in config}
    return plain | {group: dict(config[group]) for group in GROUPS if group in config}


def _choices(
    params: Mapping[str, str], values: Node, composer: Composer, cache: JobCache
) -> Iterator[str]:
    for group in GROUPS:
        if group not in params or group in cache.given:
            continue
        name = params[group]
        if group not in values:
            raise InputError(f"The run's {CONFIG_FILE} is damaged: it has no {group}.")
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
