"""What does a representation make easy for a simple model?

The names below load on first use, so importing the package costs nothing.
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from parity_bench.api import evaluate as evaluate
    from parity_bench.api import load_runs as load_runs
    from parity_bench.features.representation import Representation as Representation
    from parity_bench.model.vote import VoteClassifier as VoteClassifier
    from parity_bench.transform.bank import linear as linear

_HOMES = {
    "Representation": "features.representation",
    "VoteClassifier": "model.vote",
    "evaluate": "api",
    "linear": "transform.bank",
    "load_runs": "api",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> object:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
