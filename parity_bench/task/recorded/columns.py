"""Which of a table's columns are the samples, the label and the group."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase

from parity_bench.errors import InputError

LABEL_NAMES = ("label", "class", "target", "y")
_GROUP_NAMES = ("subject", "patient", "participant", "recording")  # in order of choice
_GROUP = re.compile(rf"({'|'.join(_GROUP_NAMES)})(?:[ _.-]?(?:id|no|nr|num|number|name|code))?")
_NUMBERED = re.compile(r"(.*?)(?<![0-9])([0-9]{1,18})([^0-9]*)")
_SIGNED_OR_FRACTIONAL = re.compile(r"-[0-9]+|-?[0-9]*[.,][0-9]+")
# With the names that pandas and R give to an index that they read back.
_INDEX = re.compile(r"|x|(.*[ _.])?(id|idx|index)[ _.]?[0-9]*|unnamed: .*|level_0|\.\.\.[0-9]+")


@dataclass(frozen=True)
class Keys:
    """The user's task.label, task.group and task.columns."""

    label: object = None
    group: object = None
    columns: object = None
    labelled: bool = True  # False for new signals, whose file may or may not have a label

    @property
    def grouped(self) -> bool:
        return self.group is None or fold(self.group) != "none"


def fold(name: object) -> str:
    return str(name).strip().casefold()


def is_no_sample(name: object) -> bool:
    """Whether a column's name says that it holds an index, a label or a group."""
    name = fold(name)
    named = _INDEX.fullmatch(name) or _GROUP.fullmatch(name) or name in LABEL_NAMES
    return bool(named) and name not in ("x", "y")  # these may be coordinates


def listed(names: Sequence[str]) -> str:
    shown = names if len(names) <= 8 else [*names[:4], "...", *names[-2:]]
    return ", ".join(name[:40] or "an unnamed column" for name in shown)


class Roles:
    """The positions of each role. Without a header, the names are the positions themselves."""

    def __init__(self, names: list[str], has_header: bool, keys: Keys) -> None:
        self.names, self.has_header = names, has_header
        self._folded = [fold(name) for name in names]
        self._positions = defaultdict(list)
        for at, name in enumerate(self._folded):
            self._positions[name].append(at)
        self.label = self._label(keys.label) if keys.labelled else self._ignored(keys.label)
        find_group = self._group if keys.labelled else self._ignored
        self.group = find_group(keys.group) if keys.grouped else None
        if self.label is not None and self.label == self.group:
            raise InputError("the label and the group are one column. Set task.group to another.")
        self._free = [at for at in range(len(names)) if at not in (self.label, self.group)]
        self.channels = [self._unasked()] if keys.columns is None else self._asked(keys.columns)
        # Without a header, a later row may be longer than any that has been seen.
        to_the_end = keys.columns is None or str(keys.columns).endswith(":")
        self.open_ended = not has_header and to_the_end and self.channels[0][-1] == len(names) - 1

    def note(self) -> str:
        used = {self.label, self.group}.union(*self.channels)
        left_out = [name for at, name in enumerate(self.names) if at not in used]
        while left_out and not left_out[-1] and not self.names[-1]:  # trailing separators
            left_out.pop()
        spans = [
            f"{self.names[channel[0]]} to {self.names[channel[-1]]}" for channel in self.channels
        ]
        return (
            ("" if self.has_header else "There is no header, so columns are counted from 0. ")
            + f"Samples: {f'{self.channels[0][0]} onwards' if self.open_ended else listed(spans)}. "
            + f"Label: {'none' if self.label is None else self.names[self.label]}. "
            + f"Group: {'none' if self.group is None else self.names[self.group]}."
            + (f" Left out: {listed(left_out)}." if left_out else "")
        )

    def used(self) -> tuple[str, ...]:
        roles = [self.label, self.group, *(at for channel in self.channels for at in channel)]
        return tuple(self._folded[at] for at in roles if at is not None)

    def _find(self, key: str, name: object) -> int:
        if not self.has_header and re.fullmatch(r"-[0-9]{1,9}", fold(name)):
            name = len(self.names) + int(fold(name))
        found = self._positions.get(fold(name), [])
        if len(found) > 1:
            raise InputError(f"{len(found)} columns are named {name!r}. Rename all but one.")
        if not found:
            how = "its columns" if self.has_header else "its columns' numbers, as it has no header"
            raise InputError(
                f"it has no column {name!r}. Set {key} from {how}: {listed(self.names)}."
            )
        return found[0]

    def _label(self, name: object) -> int:
        if name is not None or not self.has_header:
            return self._find("task.label", 0 if name is None else name)
        found = [name for name in LABEL_NAMES if name in self._positions]
        if len(found) != 1:
            raise InputError(
                f"its header ({listed(self.names)}) needs exactly one column named label, class, "
                "target or y. Set task.label to the name of the one that holds the classes."
            )
        return self._find("task.label", found[0])

    def _ignored(self, name: object) -> int | None:
        """New signals may lack a column that the training file had."""
        known = name is not None and (not self.has_header or fold(name) in self._positions)
        return self._find("task.label", name) if known else None

    def _group(self, name: object) -> int | None:
        if name is None:
            others = (name for name, at in self._positions.items() if at != [self.label])
            usual = filter(None, map(_GROUP.fullmatch, others))
            best = min(usual, key=lambda m: (_GROUP_NAMES.index(m[1]), len(m[0])), default=None)
            name = best and best[0]
        return None if name is None else self._find("task.group", name)

    def _runs(self, positions: Iterable[int]) -> list[list[tuple[int, int]]]:
        """Columns whose names differ only in a number, as (number, position). Longest run first."""
        runs = defaultdict(list)
        for at in positions:
            match = _NUMBERED.fullmatch(self._folded[at])
            if match and not _INDEX.fullmatch(match[0]):
                runs[match[1], match[3]].append((int(match[2]), at))
        return sorted(map(sorted, runs.values()), key=len, reverse=True)

    def _unasked(self) -> list[int]:
        runs = [run for run in self._runs(self._free) if len(run) > 1]
        spans = listed([f"{self.names[run[0][1]]} to {self.names[run[-1][1]]}" for run in runs])
        if not runs or any(map(_SIGNED_OR_FRACTIONAL.fullmatch, self._folded)):
            raise InputError(
                f"its columns ({listed(self.names)}) are not numbered like X1, X2, X3. Name the "
                "samples, as in task.columns=FIRST:LAST."
            )
        if 2 * sum(map(len, runs[1:])) >= len(runs[0]):
            raise InputError(
                f"it has several runs of numbered columns: {spans}. Choose one, as in "
                "task.columns='ax*', or make them channels, as in task.columns='[ax*,ay*]'."
            )
        numbers, positions = zip(*runs[0], strict=True)
        step = (numbers[1] - numbers[0] or 1) if self.has_header else 1
        if numbers != tuple(range(numbers[0], numbers[-1] + 1, step)):
            raise InputError(
                f"columns {spans} are not all samples in a row: a number is skipped or repeated. "
                "Name the samples, as in task.columns=FIRST:LAST."
            )
        return list(positions)

    def _asked(self, columns: object) -> list[list[int]]:
        several = isinstance(columns, Iterable) and not isinstance(columns, str)
        items = list(columns) if several else [columns]  # type: ignore[call-overload]
        channels = [self._span(fold(item)) for item in items]
        if all(len(channel) == 1 for channel in channels):
            channels = [[channel[0] for channel in channels]]
        lengths = [len(channel) for channel in channels]
        if min(lengths) < 2 or len(set(lengths)) > 1:
            raise InputError(
                f"task.columns={columns} selects {listed([str(n) for n in lengths])} columns. A "
                "signal needs two or more, and channels need equally many. Choose from: "
                f"{listed(self.names)}."
            )
        if len(set(self._free) & set().union(*channels)) < sum(lengths):
            raise InputError(
                "task.columns includes the label, the group or a column twice. Narrow it."
            )
        return channels

    def _span(self, item: str) -> list[int]:
        if item in self._positions or not re.search(r"[:*?]", item):
            return [self._find("task.columns", item)]
        if ":" not in item:
            matches = (at for at in self._free if fnmatchcase(self._folded[at], item))
            found = [at for at in matches if not _INDEX.fullmatch(self._folded[at])]
            runs = self._runs(found)
            # A tool that sorts names puts X10 before X2.
            return [at for _, at in runs[0]] if runs and len(runs[0]) == len(found) else found
        start, end = item.split(":", 1)
        first = self._find("task.columns", start)
        last = self._find("task.columns", end) if end else len(self.names) - 1
        for run in self._runs(range(len(self.names))):
            order = [at for _, at in run]
            if first in order and last in order:
                return order[order.index(first) : order.index(last) + 1]
        return list(range(first, last + 1))
