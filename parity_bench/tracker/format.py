"""The stored form of a run: its tags and its artifacts. docs/results.md describes it."""

import io
import json
from collections.abc import Mapping
from dataclasses import asdict
from math import isfinite
from typing import Any

import pyarrow as pa
from pyarrow import csv

from parity_bench.errors import StoreError
from parity_bench.model.clusterers import Vote
from parity_bench.result.evaluation import Confusion, Evaluation, Predictions, Result
from parity_bench.result.run import Identity
from parity_bench.tracker.picture import confusion_png

VERSION = "1"
PREFIX = "parity_bench."
FORMAT_TAG = f"{PREFIX}format"
EVALUATIONS = "evaluations.json"

_IDENTITY_TAGS = ("command", "config_id", "data_id", "reuse_id")
_PREDICTION_TYPES = {"integer": "uint64", "label": "bool", "score": "float64", "predicted": "bool"}


def identity_tags(identity: Identity) -> dict[str, str]:
    tags = {PREFIX + key: getattr(identity, key) for key in _IDENTITY_TAGS} | {FORMAT_TAG: VERSION}
    if identity.notes:
        # The UI shows the description, which people may edit. Reports read the other copy.
        tags[f"{PREFIX}notes"] = tags["mlflow.note.content"] = "\n".join(identity.notes)
    return tags


def read_identity(name: str, params: Mapping[str, str], tags: Mapping[str, str]) -> Identity:
    notes = tags.get(f"{PREFIX}notes", "").splitlines()
    return Identity(
        name, params, **{key: tags[PREFIX + key] for key in _IDENTITY_TAGS}, notes=notes
    )


def check_version(version: str, where: object) -> None:
    if version != VERSION:
        raise StoreError(
            f"{where} holds results in format {version}, from a newer release; this one reads "
            f"format {VERSION}. Upgrade parity-bench."
        )


def predictions_file(evaluation: str) -> str:
    return f"predictions_{evaluation}.csv"


def artifacts(result: Result) -> dict[str, bytes]:
    """The files of a result, by name."""
    records = {
        name: asdict(e.confusion)
        | {"training_rows": e.training_rows, "threshold": e.threshold, "roc_auc": e.roc_auc}
        for name, e in result.evaluations.items()
    }
    shown = {n: result[n] for n in ("val", "test") if n in result}
    files = {
        EVALUATIONS: json.dumps(records, indent=1).encode(),
        "confusion.png": confusion_png(shown or dict(list(result.evaluations.items())[:20])),
    }
    if clusters := {
        name: {feature: _vote_record(vote) for feature, vote in e.votes.items()}
        for name, e in result.evaluations.items()
        if e.votes
    }:
        files["clusters.json"] = json.dumps(clusters).encode()
    for name, evaluation in result.evaluations.items():
        if evaluation.predictions:
            buffer = io.BytesIO()
            csv.write_csv(pa.table(vars(evaluation.predictions)), buffer)
            files[predictions_file(name)] = buffer.getvalue()
    return files


def read_result(content: bytes) -> Result:
    return Result(
        {
            name: Evaluation(
                Confusion(*(int(record[count]) for count in ("tn", "fp", "fn", "tp"))),
                record["training_rows"],
                record["threshold"],
                record["roc_auc"],
            )
            for name, record in json.loads(content).items()
        }
    )


def read_predictions(content: bytes) -> Predictions:
    types = csv.ConvertOptions(column_types=_PREDICTION_TYPES)
    table = csv.read_csv(io.BytesIO(content), convert_options=types)
    return Predictions(**{name: table[name].to_numpy() for name in _PREDICTION_TYPES})


def _vote_record(vote: Vote) -> dict[str, Any]:
    """JSON has no infinity, so an open end is null."""
    ends = [end if isfinite(end) else None for end in (vote.split.low, vote.split.high)]
    return {
        "centres": vote.split.centres,
        "shares": vote.shares,
        "weight": vote.weight,
        "second_cluster": ends,
    }
