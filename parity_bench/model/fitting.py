"""What it takes to fit any scikit-learn estimator reproducibly, and within the memory."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from typing import Any

import numpy as np

from parity_bench.compute.parallel import one_native_thread

_SHARED_GENERATOR = threading.RLock()


def nested_parameters(estimator: Any, name: str) -> dict[str, Any]:
    """Every parameter called `name`, in the estimator or in those inside it."""
    settings = estimator.get_params()
    return {key: value for key, value in settings.items() if key.rpartition("__")[2] == name}


@contextmanager
def reproducibly(estimator: Any) -> Iterator[None]:
    """Fit one at a time what may seed a generator that the whole process shares.

    LIBLINEAR and LIBSVM do, and of other libraries it is not known.
    """
    parts = [estimator, *estimator.get_params().values()]
    modules = [type(part).__module__ for part in parts if hasattr(part, "fit")]
    shares = "liblinear" in (part for part in parts if isinstance(part, str)) or any(
        module.startswith("sklearn.svm") or not module.startswith(("sklearn.", "parity_bench."))
        for module in modules
    )
    with _SHARED_GENERATOR if shares else nullcontext(), one_native_thread():
        yield


def working_values(estimator: Any, rows: int, columns: int) -> int:
    """Roughly how many floats a fit holds, with the scaled copy of its input."""
    widths = [
        int(np.sum(width))
        for name in ("n_components", "hidden_layer_sizes")
        for width in nested_parameters(estimator, name).values()
        if isinstance(width, int | list | tuple)
    ]
    # LAPACK's eigensolver holds a covariance matrix several times over.
    square = (
        5 * columns**2 * ("covariance_eigh" in nested_parameters(estimator, "svd_solver").values())
    )
    return rows * (2 * columns + 4 * sum(widths)) + square
