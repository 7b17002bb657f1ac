"""Labels and groups: one value for each, however it is spelt, and classes that can be split."""

import re
import unicodedata
from collections import Counter
from decimal import Decimal
from typing import Any

import numpy as np
from numpy.typing import NDArray

from parity_bench.errors import InputError
from parity_bench.limits import CLASSES, check_size
from parity_bench.task.recorded.part import Part

_NUMBER = re.compile(r"[-+]?([0-9]+[.,]?[0-9]*|[.,][0-9]+)(e[-+]?[0-9]{1,3})?")
_OTHER_COLUMN = "If a table's classes are in another column, set task.label."


def unify(cells: list[str], typed: bool) -> NDArray[Any]:
    """Whole numbers if all of them are, or else the commonest spelling of each name.

    Letter case makes another name only in files that programs write, which are not `typed`.
    """
    meanings = {cell: _meaning(cell) for cell, _ in Counter(cells).most_common()}
    whole = {cell: value for cell, value in meanings.items() if isinstance(value, int)}
    if len(whole) == len(meanings):
        return np.array([whole[cell] for cell in cells], dtype=np.int64)
    if not typed:
        return np.array([cell.strip() for cell in cells])
    votes = Counter(map(str.strip, cells)).most_common()
    spelling = {_meaning(cell): cell for cell, _ in reversed(votes)}
    return np.array([spelling[meanings[cell]] for cell in cells])


def check_training(part: Part, labels: NDArray[Any], needed: int) -> None:
    values = labels.tolist()
    counts = Counter(values)
    if all(_NUMBER.fullmatch(str(label).casefold()) for label in counts):
        for label in (label for label in counts if isinstance(_meaning(str(label)), Decimal)):
            raise InputError(
                f"{part.place(values.index(label))} has the label {label}, like a regression "
                f"target. Give each class a name or a whole number. {_OTHER_COLUMN}"
            )
    if len(values) > 3 and len(counts) > 0.8 * len(values):
        raise InputError(
            f"its {len(values):,} rows have {len(counts):,} different labels, like an index or a "
            f"regression target. {_OTHER_COLUMN} Set task.columns too if it has no header."
        )
    check_size("classes", len(counts), CLASSES, f"Merge some. {_OTHER_COLUMN}")
    if len(counts) < 2:
        raise InputError(f"every label is {values[0]!r}. Add a second class. {_OTHER_COLUMN}")
    label, count = counts.most_common()[-1]
    if count < needed:
        raise InputError(
            f"{part.place(values.index(label))} has the class {label!r}, which has {count} of the "
            f"{needed} rows that splitting needs. Correct the label, add rows or remove the class."
        )


def check_test(part: Part, labels: NDArray[Any], training: NDArray[Any]) -> None:
    for row in np.flatnonzero(~np.isin(labels, training))[:1]:
        raise InputError(
            f"{part.place(row)} has the class {labels[row].item()!r}, which no training row has. "
            "Correct the label, add training rows or remove the class."
        )


def _meaning(cell: str) -> int | Decimal | str:
    text = unicodedata.normalize("NFKC", cell).strip().casefold().replace("−", "-")
    if not _NUMBER.fullmatch(text):
        return text
    value = Decimal(text.replace(",", "."))  # a float would merge long ids
    if value != int(value):
        return value
    return int(value) if abs(value) < 2**63 else str(int(value))
