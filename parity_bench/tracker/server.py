"""MLflow's own server, with a start page that sets up the table of runs.

The keys of the browser's storage are MLflow 3.19's. tests/cli/test_ui.py fails if they change.
"""

import logging
import sys
import warnings
from importlib import import_module
from typing import Any

_AUTH = "mlflow.server.auth"
# MLflow applies a saved view only to an address that has no sort order, and then adds one itself,
# so a reload or Back falls back on the browser's own storage. No link, tag or server setting fills
# that storage, or stops the Assistant's panel from opening over the table. This page does both.
_START_PAGE = """<!doctype html>
<title>MLflow</title>
<script type="module">
const [path, search] = location.hash.split("?");
const query = new URLSearchParams(search);
try {
  localStorage.setItem("mlflow.workflowType_v1", '"machine_learning"');
  localStorage.setItem("mlflow.assistant.fab.autoOpenedOnFirstLoad_v1", "true");
  localStorage.setItem("mlflow.assistant.panelOpen_v1", "false");
  if (query.has("viewStateShareKey")) {
    const id = path.split("/")[2];
    const answer = await fetch(`ajax-api/2.0/mlflow/experiments/get?experiment_id=${id}`);
    const name = `mlflow.sharedViewState.${query.get("viewStateShareKey")}`;
    const tag = (await answer.json()).experiment.tags.find((tag) => tag.key === name);
    const view = JSON.parse(JSON.parse(tag.value).state);
    const key = `MLflowLocalStorage-1.1-ExperimentPage-["${id}"]-ReactComponentState`;
    const earlier = JSON.parse(localStorage.getItem(key));  // such as the user's charts
    localStorage.setItem(key, JSON.stringify({...earlier, ...view}));
    query.delete("viewStateShareKey");
    query.set("orderByKey", view.orderByKey);  // with this, no earlier filter hides runs
  }
} finally {
  location.replace(`./${path}?${query}`);
}
</script>
"""


def create_app() -> Any:
    """`mlflow server --app-name` finds this by its entry point in pyproject.toml."""
    with warnings.catch_warnings(action="ignore"):  # they are for MLflow's developers
        from mlflow.server import app, fastapi_app
    # MLflow tries this optional import anew for each search. A request that meanwhile finds the
    # half-made module fails with a traceback, so the matter is settled before the first request.
    try:
        import_module(_AUTH)
    except ImportError:
        sys.modules[_AUTH] = None  # type: ignore[assignment]
    # The UI asks for a presigned link to each artifact, and fetches it itself when refused.
    logging.getLogger("mlflow.server.handlers").addFilter(
        lambda record: "Presigned download is not supported" not in record.getMessage()
    )
    app.add_url_rule("/start", "parity_bench_start", lambda: _START_PAGE)
    return fastapi_app.app
