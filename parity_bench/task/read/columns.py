"""Which of a table's columns are the samples, by their names."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from fnmatch import fnmatchcase

from parity_bench.errors import InputError, listed
from parity_bench.task.names import as_list, find, fold, group_word, is_index

Channels = list[list[int]]  # the places of each channel's columns

# One whole number in a name. The digits after a decimal mark are no such number.
_NUMBERED = re.compile(r"(.*?)(?<![0-9])(?<![0-9][.,])([0-9]{1,18})([^0-9]*)")
_SIGNED_OR_FRACTIONAL = re.compile(r"-[0-9]+|-?[0-9]*[.,][0-9]+")


def sample_columns(names: Sequence[str], free: list[int], asked: object) -> Channels:
    """Each channel's columns. `free` are those with no other role, and `asked` is task.columns."""
    if asked is None:
        return [_unasked(names, free)]
    channels = [_named(names, free, fold(item)) for item in as_list(asked)]
    if all(len(channel) == 1 for channel in channels):
        channels = [[channel[0] for channel in channels]]
    lengths = [len(channel) for channel in channels]
    if min(lengths) < 2 or len(set(lengths)) > 1:
        raise InputError(
            f"task.columns={asked} selects {listed([str(n) for n in lengths])} columns. A signal "
            f"needs two or more, and channels need equally many. Choose from: {listed(names)}."
        )
    if len(set(free) & set().union(*channels)) < sum(lengths):
        raise InputError("task.columns includes the label, the group or a column twice. Narrow it.")
    return channels


def runs(names: Sequence[str], places: Iterable[int]) -> list[list[tuple[int, int]]]:
    """Columns whose names differ only in a number, as (number, place). The longest run is first."""
    found = defaultdict(list)
    for at in places:
        match = _NUMBERED.fullmatch(fold(names[at]))
        if match and not is_index(match[0]):
            found[match[1], match[3]].append((int(match[2]), at))
    return sorted((sorted(run) for run in found.values() if len(run) > 1), key=len, reverse=True)


def _unasked(names: Sequence[str], free: list[int]) -> list[int]:
    found = runs(names, free)
    spans = listed([f"{names[run[0][1]]} to {names[run[-1][1]]}" for run in found])
    if not found or any(map(_SIGNED_OR_FRACTIONAL.fullmatch, names)):
        raise InputError(
            f"its columns ({listed(names)}) are not numbered like X1, X2, X3. Name the samples, as "
            "in task.columns=FIRST:LAST. A table with a row for each instant needs task=recordings."
        )
    if 2 * sum(map(len, found[1:])) >= len(found[0]):
        raise InputError(
            f"it has several runs of numbered columns: {spans}. Choose one, as in "
            "task.columns='ax*', or make them channels, as in task.columns='[ax*,ay*]'."
        )
    numbers, places = zip(*found[0], strict=True)
    if numbers != tuple(range(numbers[0], numbers[-1] + 1, numbers[1] - numbers[0] or 1)):
        raise InputError(
            f"columns {spans} are not all samples in a row: a number is skipped or repeated. "
            "Name the samples, as in task.columns=FIRST:LAST."
        )
    return list(places)


def _named(names: Sequence[str], free: list[int], item: str) -> list[int]:
    if not re.search(r"[:*?]", item) or item in map(fold, names):
        return [place_of(names, item, "task.columns")]
    if ":" in item:
        first, last = (
            place_of(names, end or names[-1], "task.columns") for end in item.split(":", 1)
        )
        return [at for at in range(first, last + 1) if at in (first, last) or not _is_id(names[at])]
    found = [at for at in free if fnmatchcase(fold(names[at]), item) and not _is_id(names[at])]
    numbered = runs(names, found)
    if numbered and len(numbered[0]) == len(found):  # a tool that sorts names puts X10 before X2
        return [at for _, at in numbered[0]]
    return found


def _is_id(name: str) -> bool:
    return is_index(name) or bool(group_word(name))


def place_of(names: Sequence[str], name: object, key: str) -> int:
    """The place of this column. Where columns have only numbers, -1 is the last."""
    counted = names[0] == "0" and names[-1] == str(len(names) - 1)
    if counted and re.fullmatch(r"-[0-9]{1,9}", fold(name)):
        name = len(names) + int(fold(name))
    return find(names, name, key)
