"""What does a representation make easy for a simple model?

The names below load on first use, so importing the package costs nothing.
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from parity_bench.api.explaining import explain as explain
    from parity_bench.api.loading import load_model as load_model
    from parity_bench.api.loading import load_predictions as load_predictions
    from parity_bench.api.loading import load_runs as load_runs
    from parity_bench.api.reporting import report as report
    from parity_bench.api.running import evaluate as evaluate
    from parity_bench.api.running import pipeline as pipeline
    from parity_bench.api.running import search as search
    from parity_bench.api.running import sweep as sweep
    from parity_bench.features.representation import Representation as Representation
    from parity_bench.model.vote import VoteClassifier as VoteClassifier
    from parity_bench.protocol.trial import Trial as Trial
    from parity_bench.result.kinds import Kind as Kind
    from parity_bench.task.classes import class_names as class_names
    from parity_bench.transform.bands import linear as linear

_HOMES = {
    "Kind": "result.kinds",
    "Representation": "features.representation",
    "Trial": "protocol.trial",
    "VoteClassifier": "model.vote",
    "class_names": "task.classes",
    "evaluate": "api.running",
    "explain": "api.explaining",
    "linear": "transform.bands",
    "load_model": "api.loading",
    "load_predictions": "api.loading",
    "load_runs": "api.loading",
    "pipeline": "api.running",
    "report": "api.reporting",
    "search": "api.running",
    "sweep": "api.running",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> object:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
