"""What a column's name says about it."""

import re
from collections.abc import Sequence
from functools import lru_cache

from parity_bench.errors import InputError, listed

LABELS = ("label", "class", "target", "y")
# The usual names of a group, in order of choice. Each pattern holds a word's short forms.
PEOPLE = (
    "subject|subj?|sbj|sid",
    "patient|pat|pt|pid",
    "participant|ppt",
    "speaker|spkr?",
    "user|usr|uid",
    "person",
)
GROUPS = (*PEOPLE, "recording", "record|rec", "session|sess?", "trial", "file", "group|grp")
_ID = "(id|idx|index|no|nr|num|number|name|code)?"
# With the names that pandas and R give to an index that they read back.
_INDEX = re.compile(r"|x|(.*[ _.])?(id|idx|index)[ _.]?[0-9]*|unnamed: .*|level_0|\.\.\.[0-9]+")
_UNIT = r"s?([ _.(\[].*)?"
_CLOCK = re.compile(
    rf"(t|ts|(date|elapsed|unix)?[ _]?time[ _.]?(stamp|point)?|elapsed|sec|second|ms){_UNIT}"
)
_COUNTER = re.compile(rf"(time[ _.]?step|instant|sample|frame|step|counter|date){_UNIT}")
_MARKER = re.compile(r"(status|trig(ger)?|stim(ulus)?|sti|marker|event|annotation)s?[ _]?[0-9]*")


def fold(name: object) -> str:
    return str(name).strip().casefold()


def as_list(setting: object) -> list[object]:
    """The items of a setting that takes one value or a list."""
    return list(setting) if isinstance(setting, list | tuple) else [setting]


@lru_cache(maxsize=4096)
def group_word(name: str) -> str | None:
    """Which of `GROUPS` this name spells, as in `Subject ID`, `subj_no` or `records`."""
    letters = re.sub(r"[\W_]", "", fold(name))
    if not letters.isalpha():
        return None
    return next((word for word in GROUPS if re.fullmatch(f"(id)?({word}){_ID}s?", letters)), None)


def usual_groups(names: Sequence[str]) -> list[str]:
    """The names of groups among these, best first. A short form, such as `sid`, is less sure."""

    def order(name: str) -> tuple[bool, bool, int, int]:
        word = str(group_word(name))
        short = word in PEOPLE and word.partition("|")[0] not in fold(name)
        return word not in PEOPLE, short, GROUPS.index(word), len(name)

    return sorted(filter(group_word, names), key=order)


def is_time(name: str) -> bool:
    return is_clock(name) or bool(_COUNTER.fullmatch(fold(name)))


def is_clock(name: str) -> bool:
    """Whether the column holds times. Unlike a counter of samples, they do not wrap around."""
    return bool(_CLOCK.fullmatch(fold(name)))


def is_marker(name: str) -> bool:
    """Whether this is a channel in which a recorder notes the stimuli, and so the labels."""
    return bool(_MARKER.fullmatch(fold(name)))


def is_index(name: str) -> bool:
    return bool(_INDEX.fullmatch(fold(name)))


def is_no_sample(name: str) -> bool:
    """Whether the name is that of an index, a label or a group. `x` and `y` may be coordinates."""
    named = is_index(name) or group_word(name) or fold(name) in LABELS
    return bool(named) and fold(name) not in ("x", "y")


def find(names: Sequence[str], name: object, key: str) -> int:
    """The place of the column that the setting `key` names."""
    found = [at for at, own in enumerate(names) if fold(own) == fold(name)]
    if len(found) > 1:
        raise InputError(f"{len(found)} columns are named {name!r}. Rename all but one.")
    if not found:
        cure = f"Set {key} from: {listed(names)}." if len(names) else f"Drop {key}."
        raise InputError(f"there is no column {name!r}. {cure}")
    return found[0]


def label_column(names: Sequence[str], asked: object = None) -> int:
    if asked is not None:
        return find(names, asked, "task.label")
    found = {fold(name) for name in names}.intersection(LABELS)
    if len(found) != 1:
        raise InputError(
            f"its columns ({listed(names)}) need exactly one named label, class, target or y. "
            f"Name the one that holds the classes, as in task.label={names[0] or 'NAME'}."
        )
    return find(names, found.pop(), "task.label")
