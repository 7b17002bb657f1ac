"""Log a frozen model as MLflow's `model`. No command of ours ever loads one."""

import pickle
import sys
import tempfile
from collections.abc import Sequence
from importlib.metadata import version
from pathlib import Path
from typing import Any

import numpy as np

from parity_bench.result.run import Frozen
from parity_bench.tracker.sqlite import locate_model
from parity_bench.tracker.store import Store

# isort: split
# connect.py switches telemetry off, so it comes before MLflow.
import mlflow.sklearn
from mlflow.models import Model, ModelSignature
from mlflow.types import ColSpec, Schema, TensorSpec

NAME = "model"
# What predicting imports. parity-bench is on no index, so its code goes along instead.
_NEEDED = (
    *("cachetools", "cloudpickle", "joblib", "numba", "numpy", "pandas", "psutil", "pyarrow"),
    *("pywavelets", "pyyaml", "scikit-learn", "scipy", "threadpoolctl", "tqdm"),
)


def log_model(store: Store, experiment_id: str, run_id: str, frozen: Frozen) -> None:
    client = store.client
    logged = client.create_logged_model(experiment_id, NAME, run_id)
    try:
        with tempfile.TemporaryDirectory() as scratch:
            saved = Path(scratch, NAME)
            _save(frozen, saved, Model(run_id=run_id, model_id=logged.model_id))
            folder = store.artifact_folder(logged.artifact_location)
            if folder and store.location.path:  # so that it loads from any working directory
                locate_model(store.location.path, logged.model_id, folder)
            client.log_model_artifacts(logged.model_id, str(saved))
    except BaseException:
        client.delete_logged_model(logged.model_id)
        raise
    client.finalize_logged_model(logged.model_id, "READY")
    client.log_outputs(run_id, [mlflow.entities.LoggedModelOutput(logged.model_id, 0)])


def _save(frozen: Frozen, folder: Path, record: Model) -> None:
    model = _unpickled(frozen.pickled, frozen.code)
    mlflow.sklearn.save_model(
        model,
        folder,
        code_paths=[str(Path(__file__).parents[1]), *frozen.code],
        mlflow_model=record,
        serialization_format="cloudpickle",
        signature=_signature(model),
        pip_requirements=[f"{name}=={version(name)}" for name in {*_NEEDED, *frozen.packages}],
    )


def _unpickled(pickled: bytes, code: Sequence[str]) -> Any:
    """The command has just fitted this model. A plug-in may have been edited since the last one."""
    for name in list(sys.modules):
        if name.partition(".")[0] in {Path(path).stem for path in code}:
            del sys.modules[name]
    # This process may have served another folder, with a module of the same name.
    folders = sorted({str(Path(path).parent) for path in code})
    sys.path[:] = dict.fromkeys([*folders, *sys.path])
    return pickle.loads(pickled)


def _signature(model: Any) -> ModelSignature:
    """A column of integers, or an array of signals; and the task's own labels."""
    labels = Schema([TensorSpec(np.dtype(model.classes_.dtype.type), (-1,))])
    if not (shape := model[0].shape_):
        return ModelSignature(Schema([ColSpec("long")]), labels)
    axes = [shape.channels, shape.length or -1]
    if shape.channels == 1:
        axes = axes[1:]
    elif shape.time_axis == 1:
        axes.reverse()
    return ModelSignature(Schema([TensorSpec(np.dtype(np.float64), (-1, *axes))]), labels)
