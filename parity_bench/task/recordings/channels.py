"""Which of a file's columns are channels, and which say something about each instant."""

from collections.abc import Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from parity_bench.errors import InputError, listed
from parity_bench.task.names import fold, is_clock, is_marker, is_no_sample, is_time
from parity_bench.task.recordings.formats import Contents

_SLOW = 50  # instants: a column of a table that holds its value so long on average is no channel


@dataclass(frozen=True)
class Choice:
    """`channels` maps the key that matches a channel across files to its name in this file."""

    channels: dict[str, str]
    facts: list[str]
    clock: str | None


def choose(
    contents: Contents, asked: Sequence[str], roles: Sequence[str], like: Sequence[str]
) -> Choice:
    """`asked` is task.channels, and `roles` the columns of task.label and task.group.

    `like` are the keys of the channels that the other files have, which keep their order.
    """
    columns = contents.columns
    free = [name for name in columns if _may_be_channel(name, columns[name], roles)]
    if asked:
        channels = _asked(list(columns), free, asked, roles)
    else:
        channels = _unasked(contents, free, like)
    if like and set(channels) != set(like):
        if len(channels) == len(like) == 1 and not asked and not contents.rates:
            channels = {like[0]: next(iter(channels.values()))}  # MATLAB names each after its file
        else:
            raise InputError(
                f"it has the channels {listed(list(channels.values()))}, and the others have "
                f"{listed(like)}. Name those that all files have in task.channels."
            )
    channels = {key: channels[key] for key in like or channels}
    if len(sizes := {len(columns[name]) for name in channels.values()}) > 1:
        each = [f"{name} ({len(columns[name]):,})" for name in channels.values()]
        raise InputError(
            f"its channels differ in length or rate: {listed(each)}. Choose with task.channels."
        )
    rest = [n for n in columns if n not in channels.values() and len(columns[n]) in sizes]
    clocks = [name for name in rest if is_clock(name) and columns[name].dtype != object]
    facts = [
        name
        for name in rest
        if fold(name) in roles
        or (
            not is_time(name)
            and (name not in free or (contents.is_table and _is_slow(columns[name])))
        )
    ]
    return Choice(channels, facts, next(iter(clocks), None))


def _may_be_channel(name: str, values: NDArray[Any], roles: Sequence[str]) -> bool:
    return values.dtype != object and fold(name) not in roles and not _names_a_fact(name)


@lru_cache(maxsize=4096)  # thousands of files have the same few names
def _names_a_fact(name: str) -> bool:
    own = name.rpartition(".")[2] if name.rpartition(".")[2].isalpha() else name  # in a struct
    return is_no_sample(own) or is_time(own) or is_marker(own)


def _asked(
    names: list[str], free: list[str], asked: Sequence[str], roles: Sequence[str]
) -> dict[str, str]:
    """A pattern that fits one name is its key, since that name may differ between files."""
    channels: dict[str, str] = {}
    for item in asked:
        found = [name for name in names if name == item]
        found = found or [name for name in names if fold(name) == fold(item)]
        found = found or [name for name in free if fold(name).rpartition(".")[0] == fold(item)]
        found = found or [name for name in free if fnmatchcase(fold(name), fold(item))]
        if not found:
            raise InputError(
                f"it has no channel {item!r}. Set task.channels from: {listed(free or names)}."
            )
        if any(fold(name) in roles or (name not in free and is_no_sample(name)) for name in found):
            raise InputError(f"{item!r} is a label, a group or an id. Drop it from task.channels.")
        channels |= {fold(item if len(found) == 1 else name): name for name in found}
    if len(set(channels.values())) < len(channels):
        raise InputError("task.channels names a channel twice. Narrow it.")
    return channels


def _unasked(contents: Contents, free: list[str], like: Sequence[str]) -> dict[str, str]:
    columns = contents.columns
    idle = []
    if contents.is_table:
        counting = [name for name in free if _counts(columns[name])]
        idle = [name for name in free if _is_slow(columns[name])]
        idle += counting if len(counting) + len(idle) < len(free) else []
    free = [name for name in free if name not in idle or fold(name) in like] or free
    if not free:
        raise InputError(
            f"it has no channel among {listed(list(columns)) or 'its contents'}. A channel holds "
            "real numbers, and task.channels names it. A list of files needs a column path."
        )
    return {fold(name): name for name in free}


def _counts(values: NDArray[Any]) -> bool:
    """A time or a counter under any name. It may start again, and would then tell the label."""
    steps = np.diff(values.astype(float))
    return len(steps) > 1 and bool((steps >= 0).mean() > 0.97 and (steps > 0).mean() > 0.3)


def _is_slow(values: NDArray[Any]) -> bool:
    """Such as an age, a weight or the number of an animal."""
    known = values[values == values]
    return _SLOW * (1 + int(np.count_nonzero(known[1:] != known[:-1]))) <= len(values)
