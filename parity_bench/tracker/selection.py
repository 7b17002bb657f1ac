"""Which runs of an experiment count: the latest finished one of each configuration."""

import gc
import re
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import replace
from pathlib import PurePath

from parity_bench.errors import InputError
from parity_bench.result.run import PATH_KEYS, SEARCH, SEARCH_FILE, Run, Selection, config_id
from parity_bench.tracker import format as stored
from parity_bench.tracker import format1
from parity_bench.tracker.causes import explained
from parity_bench.tracker.read_ahead import every_run
from parity_bench.tracker.store import Store, is_format1, params_of, why_not

# isort: split
from mlflow.entities import Run as MlflowRun
from mlflow.entities import ViewType


def select(
    store: Store, where: str = "", sweep: str | None = None, baseline: str = ""
) -> Selection:
    """`where` is an MLflow filter, and `sweep` the start of a command's id or "last".

    `baseline` is a run's id or a filter. Its runs are added, whatever the other two say.
    """
    # Reading the runs and sending them makes many objects and almost no cycles, and collecting
    # would take half of the time. The store's process collects again once it opens its next store.
    gc.disable()
    with (
        explained(store.location),
        every_run(store, ahead=not (where or sweep)) as (whole, read_ahead),
    ):
        every = _of_sweep(whole, sweep) if sweep else whole
        repeats = _repeats([run for run in every if not why_not(run)])
        # The filter comes second, or it could bring back a run that a later one replaced.
        if where:
            matching = {run.info.run_id for run in store.search(where, ViewType.ALL)}
            every = [run for run in every if run.info.run_id in matching]
        chosen = {run.info.run_id: run for run in every if run.info.run_id in repeats}
        left_out = Counter(
            why_not(run) or "repeated later" for run in every if run.info.run_id not in repeats
        )
        baselines = _baselines(store, baseline, whole, chosen) if baseline else {}
        chosen |= baselines
        runs = [
            _with_disagreement(run, repeats.get(run.run_id) or [chosen[run.run_id]])
            for run in store.load(list(chosen.values()), with_rows=True, read_ahead=read_ahead)
        ]
        left_out["with missing or damaged artifacts"] = len(chosen) - len(runs)
        winners = store.load([run for run in every if _is_search(run)], with_rows=True)
        tables = ((run, store.file(run, SEARCH_FILE)) for run in winners)
        searches = [(run, table) for run, table in tables if table]
        selection = Selection(runs, +left_out, searches, set(baselines))
        if not runs:
            raise InputError(_nothing_found(store, where, selection))
    return selection


def _is_search(run: MlflowRun) -> bool:
    params = run.data.params
    return not why_not(run) and (params.get("protocol") == "selected" or SEARCH in params)


def _baselines(
    store: Store, baseline: str, runs: Sequence[MlflowRun], chosen: Collection[str]
) -> dict[str, MlflowRun]:
    """Each matching configuration's run among the `chosen`, or else its latest."""
    if re.fullmatch("[0-9a-fA-F]{1,32}", baseline):
        matching = {store.run(baseline).run_id}
    else:
        matching = {run.info.run_id for run in store.search(baseline)}
    found = [
        next((run for run in repeats if run.info.run_id in chosen), repeats[0])
        for repeats in _repeats([run for run in runs if not why_not(run)]).values()
        if any(run.info.run_id in matching for run in repeats)
    ]
    if not found:
        raise InputError(
            f"No finished run matches --baseline {baseline!r}. Check the id or filter."
        )
    return {run.info.run_id: run for run in found}


def _of_sweep(runs: Sequence[MlflowRun], sweep: str) -> list[MlflowRun]:
    """The runs that one command made, or found finished."""

    def launches(run: MlflowRun) -> dict[str, float]:
        tags = run.data.tags
        prefix = stored.reused_tag("")
        reused = {k.removeprefix(prefix): float(v) for k, v in tags.items() if k.startswith(prefix)}
        return reused | {tags.get(stored.LAUNCH_TAG, ""): run.info.start_time}

    times = sorted((time, name) for run in runs for name, time in launches(run).items() if name)
    known = list(dict.fromkeys(name for _, name in reversed(times)))
    found = known[:1] if sweep == "last" else [name for name in known if name.startswith(sweep)]
    if len(found) != 1:
        latest = ", ".join(name[:8] for name in known[:8]) or "none"
        raise InputError(f"{len(found)} sweeps start with {sweep!r}. The latest are: {latest}.")
    return [run for run in runs if found[0] in launches(run)]


def _repeats(runs: Sequence[MlflowRun]) -> dict[str, list[MlflowRun]]:
    """By the id of each configuration's latest run, all its runs. They come newest first."""
    found: dict[tuple[str, str], list[MlflowRun]] = {}
    as_format1: dict[tuple[str, str], tuple[str, str]] = {}
    for run in runs:
        params = _without_folders(params_of(run))
        data = run.data.tags.get(stored.DATA_TAG, "")
        key = config_id(params), data
        if is_format1(run):
            key = as_format1.get(key, key)
        else:
            for old in format1.ids_of(params):
                as_format1.setdefault((old, data), key)
        found.setdefault(key, []).append(run)
    return {repeats[0].info.run_id: repeats for repeats in found.values()}


def _without_folders(params: dict[str, str]) -> dict[str, str]:
    """Files with one name and the same contents are one file, whichever way leads to it."""
    return params | {key: PurePath(params[key]).name for key in PATH_KEYS if key in params}


def _with_disagreement(run: Run, repeats: Sequence[MlflowRun]) -> Run:
    latest = repeats[0].data.metrics
    for earlier in repeats[1:]:
        gaps = {
            name: abs(value - latest[name])
            for name, value in earlier.data.metrics.items()
            if name in latest and re.search("(?<!splits)_accuracy$|_mean$", name)
        }
        if gaps and gaps[name := max(sorted(gaps), key=gaps.__getitem__)] > 1e-12:
            note = (
                f"Repeats disagree: the earlier run {earlier.info.run_id[:8]} of the same "
                f"configuration has {name} {earlier.data.metrics[name]:.2%}, and the run shown, "
                f"{run.run_id[:8]}, has {latest[name]:.2%}."
            )
            return replace(run, identity=replace(run.identity, notes=[*run.identity.notes, note]))
    return run


def _nothing_found(store: Store, where: str, selection: Selection) -> str:
    if not where:
        return (
            f"The experiment {store.experiment!r} has no finished run. {selection.omissions} "
            f"Run `parity-bench`, or pass --experiment with one of: {store.experiment_names}."
        ).replace("  ", " ")
    values: dict[str, set[str]] = {}
    for run in store.search(""):
        for key, value in run.data.params.items():
            values.setdefault(key, set()).add(value)
    menu = "; ".join(f"{k}: {', '.join(sorted(v)[:8])}" for k, v in values.items() if len(v) > 1)
    return (
        f"No finished run of {store.experiment!r} matches {where!r}. Its runs differ in "
        f"{menu or 'no parameter'}."
    )
