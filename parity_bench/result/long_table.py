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
from parity_bench.result.evaluation import SPLIT_METRICS, Result
from parity_bench.result.kinds import Key, Kind
from parity_bench.result.run import CUT_KEYS, FINGERPRINT, PATH_KEYS, Identity

DATA_SET = "data set"
_UNSAID = (
    "task.fields",
    "task.rate",
    "task.events",
    "task.classes",
    "task.channels",
)  # in a short name


@dataclass(frozen=True)
class Figure:
    """A figure's words, and the columns that go with it."""

    words: str
    low: str = ""
    high: str = ""
    std: str = ""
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
    "unseen_accuracy": Figure("accuracy on unseen rows", std="unseen_std"),
    "unseen_balanced_accuracy": Figure(
        "balanced accuracy on unseen rows", std="unseen_balanced_std", chance="guess"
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
    names = short_names(
        {group.latest.identity.data_name: data_words(group.latest.identity) for group in groups}
    )
    rows = []
    for number, group in enumerate(groups, start=1):
        own = {
            "group": number,
            DATA_SET: names[group.latest.identity.data_name],
            "source": _source(group.latest.identity),
            "current": not any(_replaces(other, group) for other in groups),
        }
        for entry in group.entries:
            about = _settings(entry) | own | {"entry": entry, "leaks": entry.run.result.leaks}
            rows += [about | found for found in _evaluations(entry.run.result)]
    table = pd.DataFrame(rows).assign(half=0.5)
    table["kind"] = pd.Series([row["kind"] for row in rows], dtype=object)  # not as plain text
    return table.reindex(columns=list(dict.fromkeys([*table.columns, *FIGURES])))


def view(table: pd.DataFrame, figure: str) -> pd.DataFrame:
    """The rows with this figure as `value`, beside `low`, `high`, `spread`, `unseen`, `chance`."""
    own = FIGURES[figure]
    found = table[table[figure].notna()]
    sources = {
        "low": own.low,
        "high": own.high,
        "spread": own.std,
        "unseen": own.unseen,
        "chance": own.chance,
    }
    columns = {name: found.get(source, np.nan) for name, source in sources.items()}
    return found.assign(
        value=found[figure], share=found.unseen_share if own.unseen else np.nan, **columns
    )


def records(table: pd.DataFrame) -> list[Any]:
    """Its rows, with the columns as attributes."""
    return list(table.itertuples())


def metrics_in(table: pd.DataFrame) -> dict[str, tuple[str, str]]:
    """For each stored metric's name, its evaluation and its figure."""
    having = table.groupby(["evaluation", "kind"], sort=False)[list(FIGURES)].count()
    return {
        SPLIT_METRICS.get(figure, "") if kind == Kind.SPLIT else f"{name}_{figure}": (name, figure)
        for (name, kind), counts in zip(having.index, having.to_dict("records"), strict=True)
        for figure in FIGURES
        if counts[figure] and (kind != Kind.SPLIT or figure in SPLIT_METRICS)
    }


def _evaluations(result: Result) -> Iterator[dict[str, Any]]:
    guess = 1 / len(result.classes)
    for e in result.singles:
        counts, figures = e.confusion, dict(e.figures)
        if e.kind.exact:
            del figures["ci_low"], figures["ci_high"]
        elif "balanced_accuracy" in figures:
            figures["balanced_low"], figures["balanced_high"] = counts.balanced_interval
        if e.recordings:
            figures["recording_low"], figures["recording_high"] = e.recordings.interval
        about = {"evaluation": e.name, "kind": e.kind, "key": e.key, "rows": counts.rows}
        yield about | figures | {"guess": guess, "unbalanced": counts.unbalanced}
    if splits := result.of(Kind.SPLIT):
        about = {
            "evaluation": "splits",
            "kind": Kind.SPLIT,
            "key": (len(splits),),
            "rows": splits[0].confusion.rows,
        }
        yield about | result.split_figures | {"guess": guess, "unbalanced": result.unbalanced}


def _settings(entry: Entry) -> dict[str, Any]:
    """With the user's tags, and the wavelet's family."""
    identity = entry.run.identity
    settings = dict(identity.params) | {
        f"tags.{name}": value for name, value in identity.tags.items()
    }
    if "wavelet" in settings:
        settings["family"] = settings["wavelet"].rstrip("0123456789.")
    return settings


def _replaces(later: Group, earlier: Group) -> bool:
    """The same settings give other data after a file or a plug-in was edited."""
    new, old = later.latest.identity, earlier.latest.identity
    if later.latest.started <= earlier.latest.started or new.data_name != old.data_name:
        return False
    if new.rows_id and old.rows_id and new.rows_id != old.rows_id:
        return True
    if later.latest.is_nested != earlier.latest.is_nested:
        return False
    splits = [
        {k: v for k, v in own.params.items() if k.startswith("protocol")} for own in (new, old)
    ]
    return splits[0] == splits[1]


def _source(identity: Identity) -> str:
    """A file's columns, or ranges of one rule, are views of the same rows."""
    own = {key: value for key, value in identity.params.items() if key.startswith("task")}
    return own.get("task.path") or repr(
        {k: v for k, v in own.items() if not k.endswith(FINGERPRINT)}
    )


def data_words(identity: Identity) -> str:
    """A data set's name without folders."""
    params = identity.params
    if "task.path" not in params:
        return identity.data_name
    own = [
        k
        for k in params
        if k.startswith("task.")
        and k not in (*PATH_KEYS, *CUT_KEYS, *_UNSAID)
        and not k.endswith(FINGERPRINT)
    ]
    return " ".join([file_name(params["task.path"]), *(f"{k[5:]}={params[k]}" for k in own)])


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
    return [
        *dict.fromkeys(key for entry in table.entry.unique() for key in _settings(entry)),
        DATA_SET,
    ]


def evaluations_in(table: pd.DataFrame) -> list[pd.DataFrame]:
    """The rows of each evaluation, by kind and then by key."""

    def order(rows: pd.DataFrame) -> tuple[int, Key]:
        kind, key = rows.kind.iloc[0], rows.key.iloc[0]
        return list(Kind).index(kind), () if kind is Kind.SHIFT else key

    return sorted((rows for _, rows in table.groupby("evaluation", sort=False)), key=order)
