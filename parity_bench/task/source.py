"""What every reader gives: the inputs, and a table of facts about each."""

from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from dataclasses import dataclass
from pathlib import Path
from typing import cast

import pandas as pd

from parity_bench.compute.arrays import Places
from parity_bench.errors import InputError
from parity_bench.task.inputs import Inputs, Signals
from parity_bench.task.names import as_list, fold
from parity_bench.task.shape import Layout


@dataclass(frozen=True)
class Keys:
    """The user's settings for a file of signals."""

    label: object = None
    group: object = None
    columns: object = None
    time_axis: object = None

    @property
    def groups(self) -> list[object]:
        """The columns that task.group names."""
        if self.group is None or fold(self.group) == "none":
            return []
        return as_list(self.group)


@dataclass(frozen=True, eq=False)
class Source:
    """One file, a training and a test file, or a caller's arrays.

    Attributes
    ----------
    facts
        A row for each input: its label, its subject, its id and so on. The index says where the
        user finds the row, and is named `line`, `row` or `file`.
    label
        The column of `facts` that holds the labels. New inputs need none.
    filled
        How many missing samples were interpolated.
    any_case
        Whether letter case is an accident, as in a table. In a `.ts` file, `a` is not `A`.
    files
        The training file, and the test file, whose rows are the last `test_rows`.
    hint
        What to try if the labels make no sense.
    fewest_rows
        Of a class: one each to train, validate and test. A recording may give many.
    recordings
        For new windows, the number of each one's recording.
    """

    inputs: Inputs
    facts: pd.DataFrame
    label: str | None
    notes: tuple[str, ...] = ()
    filled: int = 0
    any_case: bool = False
    files: tuple[Path, ...] = ()
    test_rows: int = 0
    hint: str = ""
    layout: Layout | None = None
    fewest_rows: int = 3
    recordings: Places | None = None

    @property
    def signals(self) -> Signals:
        return cast("Signals", self.inputs)

    @property
    def training_rows(self) -> int:
        return len(self.facts) - self.test_rows

    def place(self, row: int) -> str:
        return place(self.facts.index, row)

    def naming(self) -> AbstractContextManager[None]:
        return naming(self.files[0]) if self.files else nullcontext()

    def error(self, message: str, row: int | None = None) -> InputError:
        """An error that names the file, and starts with the row's place if there is a row."""
        if row is not None:
            message = f"{self.place(row)} {message}"
        if not self.files:
            return InputError(message[0].upper() + message[1:])
        in_test = row is not None and row >= self.training_rows
        return InputError(f"{self.files[-1] if in_test else self.files[0]}: {message}")


def place(index: "pd.Index[int]", row: int) -> str:
    if index.name == "row":
        return f"row {index[row]} (counted from 0)"
    return f"{index.name} {index[row]}"


@contextmanager
def naming(file: Path, key: str = "task.path") -> Iterator[None]:
    """Errors in this block name the file. `key` is the setting that it came from."""
    try:
        yield
    except OSError as error:
        raise InputError(f"Cannot read {file}: {error.strerror or error}. Check {key}.") from None
    except InputError as error:
        raise InputError(f"{file}: {error}") from None
