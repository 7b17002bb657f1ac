"""A task's classes: its own labels, and their names."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

from parity_bench.compute import limits
from parity_bench.compute.arrays import Labels
from parity_bench.errors import InputError

Marked = TypeVar("Marked", bound=Callable[..., Any])
Value = int | str


@dataclass(frozen=True)
class Classes:
    """`values` are the labels as the task gives them. Of two, the second is the positive one."""

    values: tuple[Value, ...]
    names: tuple[str, ...]

    @classmethod
    def of(cls, labels: NDArray[Any], names: Sequence[str] = ()) -> "Classes":
        """The classes among these labels, in ascending order."""
        values = np.unique(labels).tolist()
        limits.check_size("classes", len(values), limits.CLASSES, "Give each row a class's label.")
        if names and set(values) <= set(range(len(names))):
            return cls(tuple(map(int, values)), tuple(names[value] for value in values))
        own = tuple(value if isinstance(value, str) else int(value) for value in values)
        return cls(own, tuple(str(v).lower() if isinstance(v, bool) else str(v) for v in values))

    def __len__(self) -> int:
        return len(self.values)

    @cached_property
    def array(self) -> NDArray[Any]:
        return np.array(self.values)

    def index(self, labels: NDArray[Any]) -> Labels:
        """Each label's place among the classes."""
        if labels.dtype == bool and self.values == (0, 1):
            return labels.view(np.uint8)
        order = self.array.argsort()
        places = order.take(self.array.searchsorted(labels, sorter=order), mode="clip")
        if unknown := labels[self.array[places] != labels][:1].tolist():
            raise InputError(
                f"The task gives the class {unknown[0]!r} only outside its data, so no model can "
                "learn it. Widen data.min and data.max, or use protocol=holdout."
            )
        return places.astype(np.min_scalar_type(len(self) - 1))


def class_names(*names: str) -> Callable[[Marked], Marked]:
    """Name the classes of a task whose labels are 0, 1, 2, ... or false and true."""

    def mark(rule: Marked) -> Marked:
        rule.__dict__["class_names"] = names
        return rule

    return mark


def as_labels(answers: ArrayLike, rows: int) -> NDArray[Any]:
    """One truth value, whole number or text for each row."""
    labels = np.asarray(answers)
    if labels.shape != (rows,):
        raise InputError(
            f"A task must give one label per row. For {rows:,} rows it gave shape {labels.shape}."
        )
    if labels.dtype == object and len({isinstance(label, str) for label in labels}) == 1:
        labels = np.array(labels.tolist())
    if labels.dtype.kind == "f" and np.isfinite(labels).all() and not (labels % 1).any():
        return labels.astype(np.int64)
    if labels.dtype.kind not in "biuUS":
        raise InputError(
            "Labels must all be truth values, whole numbers or text, with none missing. These "
            f"begin {labels[:5]}."
        )
    return np.char.decode(labels, errors="backslashreplace") if labels.dtype.kind == "S" else labels
