"""Features computed from the integer itself, beside those of its signal."""

from collections.abc import Callable, Iterator, Sequence

import numpy as np

from parity_bench.compute.arrays import Floats, Integers
from parity_bench.errors import InputError, check_int
from parity_bench.task.dataset import Dataset

Symbolic = Callable[[Integers], dict[str, Floats]]


def answers_among(symbolic: Symbolic, data: Dataset) -> Iterator[str]:
    """A note for each of these features whose few values give the label away."""
    for name, feature in symbolic(data.integers).items():
        values, places = np.unique(feature, return_inverse=True)
        pairs = np.unique(places * len(data.classes) + data.labels)
        if len(pairs) == len(values) < len(data) / 10:
            yield f"The feature {name!r} alone decides the label: it is the answer to this task."


def residues(integers: Integers, moduli: Sequence[int] = (2, 3, 5, 7)) -> dict[str, Floats]:
    """The remainder under each modulus. The remainder modulo 2 is the answer to parity."""
    if not isinstance(moduli, list | tuple) or not moduli:
        raise InputError(f"symbolic.moduli must be a list, such as [2,3,5,7], not {moduli!r}.")
    divisors = [np.uint64(check_int("Each of symbolic.moduli", m, 2, 2**32)) for m in moduli]
    return {f"mod {m}": (integers - integers // m * m).astype(np.float64) for m in divisors}
