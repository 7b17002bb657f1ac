"""The tables as data: full precision, as fractions, under the stored metrics' names."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import astuple

import pandas as pd

from parity_bench.result.candidate import Candidate, searched_keys
from parity_bench.result.comparison import Group, Pair
from parity_bench.result.evaluation import is_exact
from parity_bench.result.run import varying_in

_PAIR_COLUMNS = [
    "group",
    "first",
    "second",
    "test",
    "difference",
    "ci_low",
    "ci_high",
    "p",
    "p_holm",
]


def runs_frame(groups: Sequence[Group]) -> pd.DataFrame:
    """A row per configuration."""
    numbered = [(n, entry) for n, group in enumerate(groups, start=1) for entry in group.entries]
    runs = [entry.run for _, entry in numbered]
    settings = [run.identity.params for run in runs]
    place = {
        "group": [number for number, _ in numbered],
        "rank": pd.array([entry.rank for _, entry in numbered], dtype="Int64"),
        "name": [run.identity.name for run in runs],
    }
    params = pd.DataFrame(settings)[varying_in(runs)]
    for key in params:
        with suppress(ValueError):
            params[key] = pd.to_numeric(params[key], dtype_backend="numpy_nullable")
    metrics = pd.DataFrame([run.result.metrics for run in runs])
    exact = [name for name in metrics.columns if is_exact(name) and "_ci_" in name]
    origins = [
        {
            "in_sample": "in_sample" in run.result,
            "notes": " ".join(run.identity.notes),
            "command": run.identity.command,
            "run_id": run.run_id,
            **dict(sorted(run.provenance.items())),
        }
        for run in runs
    ]
    parts = [pd.DataFrame(place), params, metrics.drop(columns=exact), pd.DataFrame(origins)]
    return pd.concat(parts, axis=1)


def pairs_frame(pairs_by_group: Sequence[Sequence[Pair]]) -> pd.DataFrame:
    """A row per pair and test."""
    rows = [
        (number, p.first.label, p.second.label, p.test, *astuple(p.difference), p.p_holm)
        for number, pairs in enumerate(pairs_by_group, start=1)
        for p in pairs
    ]
    return pd.DataFrame(rows, columns=_PAIR_COLUMNS)


def search_frame(ranking: Sequence[Candidate]) -> pd.DataFrame:
    """Every point of a search, winner first."""
    keys = searched_keys(ranking)
    return pd.DataFrame(
        {key: candidate.params.get(key) for key in keys}
        | {
            "val_balanced_accuracy": candidate.validation.balanced_accuracy,
            "val_accuracy": candidate.validation.accuracy,
            "val_roc_auc": candidate.roc_auc,
            "val_baseline": candidate.validation.baseline,
            "features": candidate.features,
        }
        for candidate in ranking
    )


def to_csv(frame: pd.DataFrame) -> bytes:
    """CSV for a spreadsheet: marked as UTF-8, with an apostrophe before text that could compute."""
    defused = frame.replace(r"^(\s*[=+\-@]|[\t\r])", r"'\1", regex=True)
    return defused.to_csv(index=False).encode("utf-8-sig")
