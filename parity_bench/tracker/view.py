"""The table that MLflow's UI opens on: the settings that vary and the main metrics."""

import json
import time
from collections.abc import Iterable, Sequence
from contextlib import suppress

from parity_bench.options.overrides import key_of
from parity_bench.result.run import varying
from parity_bench.tracker import format as stored
from parity_bench.tracker.causes import explained
from parity_bench.tracker.sqlite import ARTIFACTS
from parity_bench.tracker.store import Store, params_of, why_not
from parity_bench.tracker.writer import MADE_TAG

# isort: split
from mlflow.entities import Experiment, Run
from mlflow.exceptions import MlflowException

_VIEW = "parity-bench"
_RUNS_ONLY = "workflowType=machine_learning"  # the UI's own start page is about language models
# A run's main accuracy is the first of these that it has.
_MAIN = ("test_accuracy", "splits_mean", "val_accuracy", "in_sample_accuracy", "wide_accuracy")
_FURTHER = (
    "val_accuracy",
    "test_unseen_accuracy",
    "splits_mean",
    "wide_accuracy",
    "in_sample_accuracy",
)
_ORDER = "val_balanced_accuracy"  # what a search chooses by, so the test rows pick no winner
_USUAL_SETTINGS = ("task", "transform", "wavelet", "model")  # shown where nothing varies
_NAME = "attributes.`Run Name`"
_CREATED = "runDateAndNestInfo"  # a column that cannot be hidden or moved
# Widths in pixels. A window of 1366 leaves the table this much, beside the side bar, the check
# boxes and a scroll bar.
_TABLE_WIDTH = 1020
_WIDEST_NAME = 320
_CUT_NAME = 180
_WIDEST_SETTING = 200
_CREATED_WIDTH = 150
_STATUS_WIDTH = 44  # the icon at the start of that column


def prepare_view(store: Store, last_resort: str = "") -> str:
    """The address of the experiment with the newest run. A user's own experiment gets no view.

    The experiment named `last_resort` is chosen only if no other has a run.
    """
    with explained(store.location):
        experiment = _choose_experiment(store, last_resort)
        if experiment is None:
            return f"#/experiments?{_RUNS_ONLY}"
        page = f"#/experiments/{experiment.experiment_id}/runs?{_RUNS_ONLY}"
        if _is_ours(experiment):
            with suppress(MlflowException):  # the store may be read-only
                _save_view(store, experiment.experiment_id)
                return f"{page}&viewStateShareKey={_VIEW}"
        return page


def _choose_experiment(store: Store, last_resort: str) -> Experiment | None:
    client = store.client
    if store.experiment is not None:
        return client.get_experiment(store.experiment_ids[0])
    last = client.get_experiment_by_name(last_resort) if last_resort else None
    preferred = [own for own in store.experiment_ids if last is None or own != last.experiment_id]
    for candidates in (preferred, store.experiment_ids):
        if candidates and (newest := client.search_runs(candidates, max_results=1)):
            return client.get_experiment(newest[0].info.experiment_id)
    return None


def _is_ours(experiment: Experiment) -> bool:
    """Release 0.1.0 left no tag on its experiments, but it alone gave them a relative folder."""
    relative = f"{ARTIFACTS}/{experiment.experiment_id}"
    return MADE_TAG in experiment.tags or experiment.artifact_location == relative


def _save_view(store: Store, experiment_id: str) -> None:
    """In the form of the UI's own saved views, so its menu of views lists this one."""
    runs = [run for run in store.client.search_runs([experiment_id]) if not why_not(run)]
    view = {"name": _VIEW, "createdAt": int(1000 * time.time()), "state": json.dumps(_state(runs))}
    set_tag = store.client.set_experiment_tag
    set_tag(experiment_id, f"mlflow.sharedViewState.{_VIEW}", json.dumps(view))
    set_tag(experiment_id, "mlflow.experimentKind", stored.EXPERIMENT_KIND)


def _state(runs: Sequence[Run]) -> dict[str, object]:
    widths = _columns(runs)
    chosen = [column for column in widths if column not in (_NAME, _CREATED)]
    can_rank = any(_ORDER in run.data.metrics for run in runs)
    return {
        "selectedColumns": [*chosen, "attributes.`Dataset`"],
        "columnOrder": list(widths),  # a width counts only for a column that is listed here
        "columnWidths": widths,
        "orderByKey": f"metrics.`{_ORDER}`" if can_rank else "attributes.start_time",
        "orderByAsc": False,
    }


def _columns(runs: Sequence[Run]) -> dict[str, int]:
    """The width of each column, from left to right.

    The main accuracies and the name get their room first, then the settings, then the date.
    Settings that do not fit come after the accuracies.
    """
    settings = _setting_widths(runs)
    main = _metric_widths(_main_metrics(runs))
    further = [name for name in _FURTHER if any(name in run.data.metrics for run in runs)]
    longest = max((len(run.info.run_name) for run in runs), default=0)
    whole_name = max(60 + 7 * longest, _CUT_NAME)
    name = whole_name if whole_name <= _WIDEST_NAME else _CUT_NAME
    room = _TABLE_WIDTH - sum(main.values()) - name - _STATUS_WIDTH
    fitting = {}
    for column, width in settings.items():
        if width <= room:
            fitting[column] = width
            room -= width
    created = _STATUS_WIDTH
    if room >= _CREATED_WIDTH - _STATUS_WIDTH:
        created = _CREATED_WIDTH
        room -= _CREATED_WIDTH - _STATUS_WIDTH
    name = min(name + room, whole_name, _WIDEST_NAME)
    return {_NAME: name, _CREATED: created} | fitting | main | _metric_widths(further) | settings


def _main_metrics(runs: Sequence[Run]) -> list[str]:
    found = set()
    for run in runs:
        own = [name for name in _MAIN if name in run.data.metrics]
        found.update(own[:1])
    return [name for name in _MAIN if name in found]


def _metric_widths(names: Iterable[str]) -> dict[str, int]:
    return {f"metrics.`{name}`": _header_width(name) for name in names}


def _setting_widths(runs: Sequence[Run]) -> dict[str, int]:
    """Of the settings that vary. First those that the user typed, then those that all runs have."""
    params = [params_of(run) for run in runs]
    commands = [run.data.tags.get(f"{stored.PREFIX}command", "") for run in runs]
    typed = {key_of(word) for command in commands for word in command.split()}
    keys = varying(params, typed)
    keys.sort(key=lambda key: (key not in typed, any(key not in own for own in params)))
    if not keys:
        keys = [key for key in _USUAL_SETTINGS if any(key in own for own in params)]
    widths = {}
    for key in keys:
        longest = max(len(own.get(key, "")) for own in params)
        widths[f"params.`{key}`"] = max(_header_width(key), min(28 + 7 * longest, _WIDEST_SETTING))
    return widths


def _header_width(name: str) -> int:
    return 40 + 7 * len(name)
