"""Which files task.path names, and what their names, their folders or their list say of each."""

import glob
import os
import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product
from pathlib import Path

import pandas as pd

from parity_bench.compute import limits
from parity_bench.errors import InputError, listed
from parity_bench.task.names import find, fold, group_word
from parity_bench.task.read.table import Table
from parity_bench.task.recordings.formats import READERS, is_table, open_table
from parity_bench.task.source import Keys, naming

_DOCUMENT = re.compile(
    r"(readme|licen[cs]e|copying|citation|sha[0-9]*sums|md5sums)\b.*", re.IGNORECASE
)
_BIDS = re.compile(r"(?:^|[/_])sub-([A-Za-z0-9]+)")
_PARTS = {"train", "training", "test", "testing", "val", "valid", "validation", "dev"}
_WILDCARDS = {"**/": "(?:.*/)?", "*": "([^/]*?)"}


@dataclass(frozen=True, eq=False)
class Listing:
    """`facts` has a row for each file. `table` is the one file, if it was read to tell its kind."""

    files: list[Path]
    facts: pd.DataFrame
    notes: tuple[str, ...] = ()
    table: Table | None = None
    is_list: bool = False
    separators: tuple[str, ...] = ()  # what stands between the stars of a pattern


def list_files(path: str, fields: Sequence[str], as_text: Sequence[str]) -> Listing:
    """`as_text` names the columns of a table that are no samples."""
    place = Path(path).expanduser()
    if "*" in path:
        return _from_pattern(str(place), fields)
    if fields:
        raise InputError("task.fields names the parts of a pattern. Put a * in task.path for each.")
    with naming(place):
        if place.is_dir():
            return _from_folder(place)
        place.stat()
        table = open_table(place, as_text) if is_table(place) else None
        if table and "path" in map(fold, table.names):
            return _from_list(place, table)
    return Listing([place], pd.DataFrame(index=[0]), table=table)


def _from_pattern(pattern: str, fields: Sequence[str]) -> Listing:
    parts = re.split(r"(\*\*/|\*)", pattern)
    if fields and len(fields) != parts.count("*"):
        raise InputError(
            f"task.path has {parts.count('*')} of *, and task.fields names {len(fields)}. Give a "
            "name for each, or _ to skip one."
        )
    escaped = "".join(part if part in _WILDCARDS else glob.escape(part) for part in parts)
    found = glob.glob(escaped, recursive=True)  # noqa: PTH207 (it leaves out hidden files)
    files, notes = _recordings_among([Path(name) for name in found if os.path.isfile(name)])  # noqa: PTH113
    if not files:
        raise InputError(f"No recording matches {pattern}. Check task.path. {_formats()}")
    if not fields:
        return Listing(files, _folders(files, Path(os.path.commonpath(files))), notes)
    regex = re.compile("".join(_WILDCARDS.get(part, re.escape(part)) for part in parts), re.DOTALL)
    matched = [match.groups() for file in files if (match := regex.fullmatch(str(file)))]
    facts = pd.DataFrame(matched, columns=list(fields)).drop(columns="_", errors="ignore")
    if facts.columns.duplicated().any():
        raise InputError("task.fields has a name twice. Use _ for the parts to skip.")
    between = [part for part in parts[2:-1:2] if part and "/" not in part]
    return Listing(files, facts, notes, separators=tuple(between))


def _from_folder(folder: Path) -> Listing:
    found = glob.glob(f"{glob.escape(str(folder))}/**", recursive=True)  # noqa: PTH207
    files, notes = _recordings_among([Path(name) for name in found if os.path.isfile(name)])  # noqa: PTH113
    if not files:
        raise InputError(f"it holds no recording. {_formats()}")
    return Listing(files, _folders(files, folder), notes)


def _folders(files: Sequence[Path], top: Path) -> pd.DataFrame:
    """The first folder below `top` is the class, unless the files bring labels of their own."""
    depth = len(top.parts)
    below = pd.DataFrame([file.parts[depth:-1] for file in files], index=range(len(files))).fillna(
        ""
    )
    below = below.set_axis([f"folder{at + 1}" for at in range(below.shape[1])], axis=1)
    subjects = [match[1] for file in files if (match := _BIDS.search("/".join(file.parts[depth:])))]
    return below.assign(subject=subjects) if len(subjects) == len(files) else below


def refuse_joined_groups(listing: Listing, group: object) -> None:
    """With a * too few, `ann_1` and `ann_2` would count as two people."""
    asked = set(map(fold, Keys(group=group).groups))
    for name, separator in product(listing.facts, listing.separators):
        is_group = fold(name) in asked or (group is None and group_word(str(name)))
        pieces = listing.facts[name].drop_duplicates().str.partition(separator)
        firsts = pieces[0].value_counts()
        if is_group and (pieces[1] == separator).all() and (firsts > 1).sum() > 1:
            raise InputError(
                f"The values of {name} have two parts each: {listed(list(pieces.sum(axis=1)))}. "
                f"Give each part a * in task.path and a name in task.fields. If only both together "
                f"name a group, add task.group=[{name},NAME]."
            )


def refuse_unclear_folders(listing: Listing, group: object) -> None:
    """The first folder is taken as the class only where nothing speaks against that."""
    folders = listing.facts.filter(like="folder")
    parts = set(folders.folder1.str.casefold()) <= _PARTS
    shared = folders.shape[1] > 1 and folders.duplicated().any() and "subject" not in listing.facts
    if parts or (shared and group is None):
        each = "; ".join(f"{name} ({listed(list(own.unique()))})" for name, own in folders.items())
        raise InputError(
            f"The files lie in the folders {each}. Name the classes' with task.label, and the "
            "subjects' with task.group, or say task.group=none. Every split is made anew."
        )


def _recordings_among(found: Sequence[Path]) -> tuple[list[Path], tuple[str, ...]]:
    """Beside recordings in other formats, a table is a list or a note."""
    headers = {file.with_suffix("") for file in found if file.suffix.casefold() == ".hea"}
    files = [
        file
        for file in sorted(found, key=str)
        if not _DOCUMENT.fullmatch(file.name)
        and not (headers and file.suffix != ".hea" and file.with_suffix("") in headers)
    ]
    kept = [file for file in files if file.suffix.casefold() in READERS]
    kept = kept or [file for file in files if is_table(file)]
    limits.check_size("files", len(kept), limits.RECORDING_FILES, "Use fewer.")
    others = [file.name for file in sorted(set(files).difference(kept))]
    return kept, (f"Files passed over: {listed(others)}.",) if others else ()


def _from_list(file: Path, table: Table) -> Listing:
    """Paths count from the list's own folder."""
    at = find(table.names, "path", "its header")
    facts = table.text([other for other in range(len(table.names)) if other != at])
    names = table.text([at]).iloc[:, 0].str.strip().str.replace("\\", "/")
    limits.check_size("files", len(names), limits.RECORDING_FILES, "Use fewer.")
    files: dict[Path, object] = {}
    for line, name in names.items():
        own = file.parent / Path(name).expanduser()
        own = own if own.is_file() else own.with_name(f"{own.name}.hea")  # a WFDB record's name
        if not name or not own.is_file():
            raise InputError(
                f"line {line} has the path {name!r}, which is no file. Write it from the list's "
                "own folder."
            )
        if (first := files.setdefault(Path(os.path.normpath(own)), line)) != line:
            raise InputError(f"lines {first} and {line} both list {name}. Keep one of them.")
    order = sorted(range(len(files)), key=list(map(str, files)).__getitem__)
    return Listing(
        sorted(files, key=str), facts.iloc[order].reset_index(drop=True), table.notes, is_list=True
    )


def _formats() -> str:
    return f"Recordings end in {', '.join(READERS)}, or are tables."
