"""The table that MLflow's UI opens on: the settings that vary and the main metrics."""

import json
from contextlib import suppress

from parity_bench.result.run import varying
from parity_bench.tracker import format as stored
from parity_bench.tracker.causes import explained
from parity_bench.tracker.sqlite import ARTIFACTS
from parity_bench.tracker.store import Store, params_of, why_not
from parity_bench.tracker.writer import MADE_TAG

# isort: split
from mlflow.exceptions import MlflowException

_VIEW = "parity-bench"
_RUNS_ONLY = "workflowType=machine_learning"  # the UI's own start page is about language models
_METRICS = (
    "val_balanced_accuracy",
    "val_accuracy",
    "test_accuracy",
    "test_unseen_accuracy",
    "splits_mean",
    "wide_accuracy",
    "in_sample_accuracy",
)
_NAME = "attributes.`Run Name`"
_SETTINGS = 8


def prepare_view(store: Store) -> str:
    """The address of the experiment with the newest run. A user's own experiment gets no view."""
    with explained(store.location):
        newest = (
            store.client.search_runs(store.experiment_ids, max_results=1)
            if store.experiment_ids
            else []
        )
        if not newest:
            return f"#/experiments?{_RUNS_ONLY}"
        found = store.client.get_experiment(newest[0].info.experiment_id)
        number = found.experiment_id
        page = f"#/experiments/{number}/runs?{_RUNS_ONLY}"
        # Release 0.1.0 left no tag on its experiments, but it alone gave them a relative folder.
        if MADE_TAG in found.tags or found.artifact_location == f"{ARTIFACTS}/{number}":
            with suppress(MlflowException):  # the store may be read-only
                tags = {f"mlflow.sharedViewState.{_VIEW}": _state(store, number)}
                for key, value in (
                    tags | {"mlflow.experimentKind": stored.EXPERIMENT_KIND}
                ).items():
                    store.client.set_experiment_tag(number, key, value)
                return f"{page}&viewStateShareKey={_VIEW}"
        return page


def _state(store: Store, experiment_id: str) -> str:
    runs = [run for run in store.client.search_runs([experiment_id]) if not why_not(run)]
    settings = varying(list(map(params_of, runs)))[:_SETTINGS] or ["task", "wavelet", "boundary"]
    metrics = [name for name in _METRICS if any(name in run.data.metrics for run in runs)]
    columns = [f"params.`{key}`" for key in settings] + [f"metrics.`{name}`" for name in metrics]
    longest = max((len(run.info.run_name) for run in runs), default=0)
    order = {"orderByKey": f"metrics.`{_METRICS[0]}`", "orderByAsc": False}
    view = {
        "selectedColumns": [*columns, "attributes.`Dataset`"],
        "columnOrder": [_NAME, *columns],  # a width counts only for a column that is listed here
        "columnWidths": {_NAME: _width(longest + 6)}
        | {column: _width(len(column.split("`")[1])) for column in columns},
    }
    return json.dumps(view | (order if _METRICS[0] in metrics else {}))


def _width(letters: int) -> int:
    return min(max(50 + 7 * letters, 120), 620)
