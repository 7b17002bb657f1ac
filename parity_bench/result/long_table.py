"""The table that every report starts from: a row for each run and evaluation."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import PurePath
from typing import Any

import numpy as np
import pandas as pd

from parity_bench.result.comparison import Entry, Group
from parity_bench.result.confusion import Confusion
from parity_bench.result.evaluation import SPLIT_METRICS, Result
from parity_bench.result.kinds import Key, Kind
from parity_bench.result.run import CUT_KEYS, FINGERPRINT, PATH_KEYS, Identity, Run

DATA_SET = "data set"
_READING_KEYS = ("task.fields", "task.rate", "task.events", "task.classes", "task.channels")
_NOT_IN_A_NAME = (*PATH_KEYS, *CUT_KEYS, *_READING_KEYS)


@dataclass(frozen=True)
class Figure:
    """A figure's words, and the columns that go with it."""

    words: str
    low: str = ""
    high: str = ""
    spread: str = ""
    unseen: str = ""
    chance: str = ""


FIGURES = {
    "accuracy": Figure("accuracy", "ci_low", "ci_high", "std", "unseen_accuracy", "baseline"),
    "balanced_accuracy": Figure(
        "balanced accuracy",
        "balanced_low",
        "balanced_high",
        "balanced_std",
        "unseen_balanced_accuracy",
        "guess",
    ),
    "roc_auc": Figure("ROC AUC", chance="half"),
    "f1": Figure("mean F1 of the classes"),
    "recording_accuracy": Figure("accuracy on whole recordings", "recording_low", "recording_high"),
    "ci_low": Figure("lower end of the accuracy's 95% interval"),
    "ci_high": Figure("upper end of the accuracy's 95% interval"),
    "baseline": Figure("share of the largest class"),
    "std": Figure("deviation of the accuracy"),
    "balanced_std": Figure("deviation of the balanced accuracy"),
    "unseen_accuracy": Figure("accuracy on unseen rows", spread="unseen_std"),
    "unseen_balanced_accuracy": Figure(
        "balanced accuracy on unseen rows", spread="unseen_balanced_std", chance="guess"
    ),
    "unseen_std": Figure("deviation of the accuracy on unseen rows"),
    "unseen_balanced_std": Figure("deviation of the balanced accuracy on unseen rows"),
    "unseen_share": Figure("share of unseen rows"),
}


def long_table(groups: Sequence[Group]) -> pd.DataFrame:
    """Its columns are the settings, `entry`, `group`, the data set, the evaluation and its figures.

    `group` counts from 1. `current` is false for a run on earlier contents of a file, and data sets
    with one `source` are views of the same rows. The splits are one row, with their means.
    """
    identities = [group.latest.identity for group in groups]
    names = short_names({own.data_name: data_words(own) for own in identities})
    singles = [e for group in groups for run in group.runs for e in run.result.singles]
    Confusion.prepare_intervals([e.confusion for e in singles if not e.kind.exact])
    runs = []
    for number, (group, identity) in enumerate(zip(groups, identities, strict=True), start=1):
        shared = {
            "group": number,
            DATA_SET: names[identity.data_name],
            "source": _source(identity),
            "current": not any(_replaces(other.latest, group.latest) for other in groups),
        }
        for entry in group.entries:
            result = entry.run.result
            own = {"entry": entry, "standing": entry.standing, "leaks": result.leaks}
            runs.append(_settings(entry) | shared | own | {"guess": 1 / len(result.classes)})
    entries = [entry for group in groups for entry in group.entries]
    rows = [{"entry": entry} | row for entry in entries for row in _evaluations(entry.run.result)]
    table = pd.DataFrame(rows).merge(pd.DataFrame(runs), "left", on="entry").assign(half=0.5)
    table["kind"] = pd.Series([row["kind"] for row in rows], dtype=object)  # not as plain text
    return table.reindex(columns=list(dict.fromkeys([*table.columns, *FIGURES])))


def view(table: pd.DataFrame, figure: str) -> pd.DataFrame:
    """The rows with this figure as `value`, beside `low`, `high`, `spread`, `unseen`, `chance`."""
    own = FIGURES[figure]
    found = table[table[figure].notna()]
    beside = ("low", "high", "spread", "unseen", "chance")
    columns = {name: found.get(getattr(own, name), np.nan) for name in beside}
    share = found.unseen_share if own.unseen else np.nan
    return found.assign(value=found[figure], share=share, **columns)


def metrics_in(table: pd.DataFrame) -> dict[str, tuple[str, str]]:
    """For each stored metric's name, its evaluation and its figure."""
    having = table.groupby(["evaluation", "kind"], sort=False)[list(FIGURES)].count()
    found = {}
    for (name, kind), counts in zip(having.index, having.to_dict("records"), strict=True):
        for figure in filter(counts.get, FIGURES):
            if kind != Kind.SPLIT:
                found[f"{name}_{figure}"] = name, figure
            elif figure in SPLIT_METRICS:
                found[SPLIT_METRICS[figure]] = name, figure
    return found


def _evaluations(result: Result) -> Iterator[dict[str, Any]]:
    for e in result.singles:
        counts = e.confusion
        row = {"evaluation": e.name, "kind": e.kind, "key": e.key, "rows": counts.rows}
        if "balanced_accuracy" in e.reported and not e.kind.exact:
            row["balanced_low"], row["balanced_high"] = counts.balanced_interval
        if e.recordings:
            row["recording_low"], row["recording_high"] = e.recordings.interval
        yield row | e.reported | {"unbalanced": counts.unbalanced}
    if splits := result.of(Kind.SPLIT):
        row = {"evaluation": "splits", "kind": Kind.SPLIT, "key": (len(splits),)}
        row |= {"rows": splits[0].confusion.rows, "unbalanced": result.unbalanced}
        yield row | result.split_figures


def _settings(entry: Entry) -> dict[str, Any]:
    """With the run's name, the user's tags, and the wavelet's family."""
    identity = entry.run.identity
    settings = dict(identity.params) | {f"tags.{k}": v for k, v in identity.tags.items()}
    settings["name"] = identity.name.removeprefix("experiment=")
    if "wavelet" in settings:
        settings["family"] = settings["wavelet"].rstrip("0123456789.")
    return settings


def _replaces(later: Run, earlier: Run) -> bool:
    """Whether the same settings gave other data, as they do after a file or a plug-in is edited."""
    new = later.identity
    old = earlier.identity
    if later.started <= earlier.started or new.data_name != old.data_name:
        return False
    if new.rows_id and old.rows_id and new.rows_id != old.rows_id:
        return True
    same_protocol = settings_of(new.params, "protocol") == settings_of(old.params, "protocol")
    return same_protocol and later.is_nested == earlier.is_nested


def settings_of(params: Mapping[str, str], start: str) -> dict[str, str]:
    """The parameters whose keys start like this."""
    return {key: value for key, value in params.items() if key.startswith(start)}


def _source(identity: Identity) -> str:
    """The file or the rule behind a data set. Its columns or its ranges are views of it."""
    own = settings_of(identity.params, "task")
    rule = {key: value for key, value in own.items() if not key.endswith(FINGERPRINT)}
    return own.get("task.path") or repr(rule)


def data_words(identity: Identity) -> str:
    """A data set's name without folders."""
    if "task.path" not in identity.params:
        return identity.data_name
    words = [file_name(identity.params["task.path"])]
    for key, value in settings_of(identity.params, "task.").items():
        if key not in _NOT_IN_A_NAME and not key.endswith(FINGERPRINT):
            words.append(f"{key.removeprefix('task.')}={value}")
    return " ".join(words)


def file_name(path: str) -> str:
    """Without its folders and its suffix. A pattern or a list is named after its folder."""
    parts = [part for part in PurePath(path).parts if "*" not in part] or [path]
    name = re.sub(r"(?i)(_train)?(\.[a-z]\w{0,6})*$", "", parts[-1]) or parts[-1]
    return parts[-2] if name in ("files", "list") and len(parts) > 1 else name


def short_names(short: Mapping[str, str]) -> dict[str, str]:
    """Each name's short form, unless that is another's too."""
    counts = Counter(short.values())
    return {name: own if counts[own] == 1 else name for name, own in short.items()}


def shown_values(table: pd.DataFrame, key: str) -> dict[str, str]:
    """How each value of a setting is written in a table: a path without its folders."""
    values = table[key].dropna().unique()
    short = file_name if key in PATH_KEYS else lambda path: PurePath(path).name
    return short_names({value: short(value) if key.endswith("path") else value for value in values})


def settings_in(table: pd.DataFrame) -> list[str]:
    keys = dict.fromkeys(key for entry in table.entry.unique() for key in _settings(entry))
    return [*keys, DATA_SET]


def evaluations_in(table: pd.DataFrame) -> list[pd.DataFrame]:
    """The rows of each evaluation, by kind and then by key."""

    def order(rows: pd.DataFrame) -> tuple[int, Key]:
        kind = rows.kind.iloc[0]
        key = rows.key.iloc[0]
        return list(Kind).index(kind), () if kind is Kind.SHIFT else key

    return sorted((rows for _, rows in table.groupby("evaluation", sort=False)), key=order)
