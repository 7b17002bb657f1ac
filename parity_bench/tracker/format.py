"""The stored form of a run: its tags and its artifacts. docs/results.md describes it."""

import io
import json
import re
from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import pyarrow as pa
from pyarrow import csv

from parity_bench.result.confusion import Confusion
from parity_bench.result.evaluation import Clusters, Evaluation, Predictions, Result
from parity_bench.result.kinds import Kind
from parity_bench.result.run import Identity
from parity_bench.task.classes import Classes
from parity_bench.tracker.picture import confusion_png

VERSION = "3"
PREFIX = "parity_bench."
FORMAT_TAG = f"{PREFIX}format"
LAUNCH_TAG = f"{PREFIX}launch"
DATA_TAG = f"{PREFIX}data_id"
ROWS_TAG = f"{PREFIX}rows_id"
FOLDER_TAG = f"{PREFIX}folder"
WINNER_TAG = f"{PREFIX}winner"
DESCRIPTION_TAG = "mlflow.note.content"
EVALUATIONS = "evaluations.json"
CLASSES = "classes.json"
EXPERIMENT_KIND = "custom_model_development"  # or the UI takes the runs for a language model's
NOTE_TAG = "note"
PROVENANCE = ("version.", "git.")

Read = Callable[[str], bytes]  # a run's artifact by its name
_NAMED_GROUPS = 1_000
_LONGEST_TAG = 8_000
# Markup anywhere; the start of a list, a rule or a block of code; an ellipsis.
_MARKUP = re.compile(r"[\\`*_\[\]<>&#~|:]|^[-+=\d \t]|\.(?=\.)", re.MULTILINE)
_IDENTITY_TAGS = ("command", "config_id", "data_id", "reuse_id")


def reused_tag(launch: str) -> str:
    """Marks a run as part of a later command, which found it finished."""
    return f"{PREFIX}reused.{launch}"


def users_tags(identity: Identity) -> dict[str, str]:
    return dict(identity.tags) | ({NOTE_TAG: identity.remark} if identity.remark else {})


def identity_tags(identity: Identity) -> dict[str, str]:
    tags = {PREFIX + key: getattr(identity, key) for key in _IDENTITY_TAGS} | {FORMAT_TAG: VERSION}
    if identity.rows_id:
        tags[ROWS_TAG] = identity.rows_id
    if identity.notes:
        tags[f"{PREFIX}notes"] = "\n".join(identity.notes)
    if identity.chosen_from:
        tags[WINNER_TAG] = f"of a search over {identity.chosen_from:,} configurations"
    return tags | users_tags(identity)


def description(identity: Identity, run_id: str, has_model: bool) -> str:
    """For the UI, which renders it as Markdown and lets people edit it. Reports read the tags."""
    paragraphs = [_as_typed(identity.remark)]
    if identity.chosen_from:
        paragraphs.append(f"The winner of a search over {identity.chosen_from:,} configurations.")
    if has_model:  # before the notes, since the UI folds all but the first lines away
        paragraphs.append(f'Its model: `parity_bench.load_model("{run_id[:8]}")`.')
    paragraphs += map(_as_typed, identity.notes)
    text = "\n\n".join(filter(None, paragraphs))
    if len(text) > _LONGEST_TAG:
        return text[: _LONGEST_TAG - 1].rstrip("&#0123456789") + "…"  # never half an entity
    return text


def _as_typed(text: str) -> str:
    """Markdown that shows this text. With entities, since the UI would show most backslashes."""
    return _MARKUP.sub(lambda found: f"&#{ord(found[0])};", text)


def read_identity(name: str, params: Mapping[str, str], tags: Mapping[str, str]) -> Identity:
    own = {k: v for k, v in tags.items() if not k.startswith((PREFIX, "mlflow.", *PROVENANCE))}
    command, config_id, data_id, reuse_id = (tags[PREFIX + key] for key in _IDENTITY_TAGS)
    return Identity(
        name,
        params,
        command,
        config_id,
        data_id,
        reuse_id,
        notes=tags.get(f"{PREFIX}notes", "").splitlines(),
        remark=own.pop(NOTE_TAG, ""),
        tags=own,
        rows_id=tags.get(ROWS_TAG),
    )


def predictions_file(evaluation: str) -> str:
    return f"predictions_{evaluation}.csv"


def artifacts(result: Result) -> dict[str, bytes]:
    """The files of a result, by name."""
    shown = result.of(Kind.VALIDATION, Kind.TEST) or result.evaluations[:20]
    classes = {"labels": result.classes.values, "names": result.classes.names}
    if 0 < len(result.group_names) <= _NAMED_GROUPS:
        classes["groups"] = result.group_names
    files = {
        EVALUATIONS: json.dumps({e.name: _record(e) for e in result.evaluations}).encode(),
        CLASSES: json.dumps(classes).encode(),
        "confusion.png": confusion_png(shown, result.classes.names),
    }
    if clusters := {
        e.name: {feature: _cluster_record(found) for feature, found in e.clusters.items()}
        for e in result.evaluations
        if e.clusters
    }:
        files["clusters.json"] = json.dumps(clusters).encode()
    for evaluation in result.evaluations:
        if evaluation.predictions:
            files[predictions_file(evaluation.name)] = _predictions_csv(evaluation.predictions)
    return files


def read_result(read: Read) -> Result:
    def confusion(record: Any) -> Confusion:
        return Confusion(np.array(record["matrix"], dtype=np.int64), float(record["worth"]))

    classes = json.loads(read(CLASSES))
    evaluations = (
        Evaluation(
            Kind(record["kind"]),
            tuple(record["key"]),
            confusion(record),
            record["training_rows"],
            record["threshold"],
            record["roc_auc"],
            confusion(record["unseen"]) if record["unseen"] else None,
            recordings=confusion(record["recordings"]) if record.get("recordings") else None,
        )
        for record in json.loads(read(EVALUATIONS)).values()
    )
    result = Result(tuple(evaluations), Classes(tuple(classes["labels"]), tuple(classes["names"])))
    result = replace(result, group_names=tuple(classes.get("groups", ())))
    # Signals, which are stored by row, have no twins: whatever is not unseen has leaked.
    seen = [e.name for e in result.evaluations if e.unseen and e.kind.keeps_rows]
    return replace(
        result, leaks=bool(seen) and read(predictions_file(seen[0])).startswith(b'"row"')
    )


def read_predictions(read: Read, evaluation: Evaluation, scores: bool = True) -> Predictions:
    """Raises ValueError unless the rows add up to the evaluation's counts."""
    classes = len(evaluation.confusion.counts)
    kind = "bool" if classes == 2 else "uint16"
    types = {"integer": "uint64", "row": "int32", "label": kind, "predicted": kind}
    options = csv.ConvertOptions(column_types=types | {"group": "int32", "unseen": "bool"})
    content = io.BytesIO(read(predictions_file(evaluation.name)))
    table = csv.read_csv(content, csv.ReadOptions(use_threads=False), convert_options=options)
    if any(column.null_count for column in table.columns):
        raise ValueError("a cell is empty")
    columns = {name: table[name].to_numpy() for name in table.column_names}
    names = ["score"] if classes == 2 else [f"score_{place}" for place in range(classes)]
    score = np.column_stack([columns[name] for name in names]).astype(np.float64)
    if classes == 2:
        score = score[:, 0]
    item = columns["integer" if "integer" in columns else "row"]
    if not scores:
        item = item[:0]
        score = score[:0]
    found = Predictions(
        item.copy(),
        columns["label"].astype(np.min_scalar_type(classes - 1)),
        score.copy(),
        columns["predicted"].astype(np.min_scalar_type(classes - 1)),
        columns.get("group"),
        columns.get("unseen"),
    )
    if Confusion.count(found.label, found.predicted, classes).matrix != evaluation.confusion.matrix:
        raise ValueError("rows are missing")
    return found


def _record(evaluation: Evaluation) -> dict[str, Any]:
    def counts(confusion: Confusion) -> dict[str, Any]:
        return {"matrix": confusion.matrix, "worth": confusion.effective}

    cells = evaluation.confusion.counts.ravel().tolist()
    return {
        "kind": evaluation.kind,
        "key": evaluation.key,
        **counts(evaluation.confusion),
        **(dict(zip(("tn", "fp", "fn", "tp"), cells, strict=True)) if len(cells) == 4 else {}),
        "training_rows": evaluation.training_rows,
        "threshold": evaluation.threshold,
        "roc_auc": evaluation.roc_auc,
        "unseen": evaluation.unseen and counts(evaluation.unseen),
        "recordings": evaluation.recordings and counts(evaluation.recordings),
    }


def _predictions_csv(rows: Predictions) -> bytes:
    two = rows.score.ndim == 1
    scores = {"score": rows.score} if two else {f"score_{i}": s for i, s in enumerate(rows.score.T)}
    columns = {
        "integer" if rows.item.dtype == np.uint64 else "row": rows.item,
        "label": rows.label > 0 if two else rows.label,
        **scores,
        "predicted": rows.predicted > 0 if two else rows.predicted,
        "group": rows.group,
        "unseen": rows.unseen,
    }
    buffer = io.BytesIO()
    csv.write_csv(pa.table({k: v for k, v in columns.items() if v is not None}), buffer)
    return buffer.getvalue()


def _cluster_record(clusters: Clusters) -> dict[str, Any]:
    """Of two classes, a cluster's share is that of the positive one."""
    record = vars(clusters).copy()
    record["shares"] = [shares[1] if len(shares) == 2 else shares for shares in clusters.shares]
    if len(clusters.centres) <= 2:
        record["second_cluster"] = [*clusters.boundaries, None, None][:2]
    return record
