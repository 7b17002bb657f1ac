"""Raw recordings as a task: list the files, read them, decide the roles, and cut windows."""

from typing import Any

from parity_bench.errors import InputError
from parity_bench.task.dataset import Dataset


def read_recordings(
    path: str | None,
    fields: list[str] | None = None,
    label: object = None,
    group: object = None,
    classes: object = None,
    channels: object = None,
    rate: float | None = None,
    events: str | None = None,
    window: int | str | None = None,
    hop: int | str | None = None,
    offset: int | str | None = None,
    memo: dict[str, Any] | None = None,
) -> Dataset:
    """`memo` keeps what was read, so that a sweep over the window reads the files once."""
    from parity_bench.task.recordings.collection import read_collection
    from parity_bench.task.recordings.labelled import Labelled
    from parity_bench.task.recordings.reading import Reading
    from parity_bench.task.recordings.windows import Cut

    if path is None:
        raise InputError("task=recordings needs files. Add task.path=FOLDER, or a pattern with *.")
    cut = Cut.of(window, hop, offset, events)
    reading = Reading.of(path, fields, label, group, channels, rate, events)
    memo = {} if memo is None else memo
    key = repr((reading, classes))
    if key not in memo:
        memo.clear()
        memo[key] = Labelled.of(read_collection(reading), group, classes)
    data: Dataset = memo[key].cut(cut)
    return data
