"""The tables as data: full precision, as fractions, under the stored metrics' names."""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import astuple
from typing import Any

import numpy as np
import pandas as pd

from parity_bench.compute.arrays import Floats, blocks
from parity_bench.result.candidate import Ranking
from parity_bench.result.comparison import Group
from parity_bench.result.evaluation import Predictions, Result, mean_scores
from parity_bench.result.run import Run, varying_in
from parity_bench.task.classes import Classes
from parity_bench.task.inputs import Signals
from parity_bench.task.source import Source

_BLOCK_VALUES = 2**24
_PAIR_COLUMNS = ["test", "difference", "ci_low", "ci_high", "p", "p_holm", "found"]


def runs_frame(runs: Sequence[Run]) -> pd.DataFrame:
    """A row per run: the settings that vary, the metrics, the other settings, and its origin."""
    params = _numbers(pd.DataFrame([run.identity.params for run in runs]))
    varied = varying_in(runs)
    metrics = pd.DataFrame([_metrics(run.result) for run in runs])
    origins = [
        {
            "in_sample": "in_sample" in run.result,
            "notes": " ".join(run.identity.notes),
            "command": run.identity.command,
            "run_id": run.run_id,
            "sweep": run.launch,
            **({"note": run.identity.remark} if run.identity.remark else {}),
            **{f"tags.{name}": value for name, value in sorted(run.identity.tags.items())},
            **dict(sorted(run.provenance.items())),
        }
        for run in runs
    ]
    names = pd.DataFrame({"name": [run.identity.name for run in runs]})
    constant = params.drop(columns=varied)
    return pd.concat([names, params[varied], metrics, constant, pd.DataFrame(origins)], axis=1)


def _metrics(result: Result) -> dict[str, float]:
    """As they are stored, but for the intervals of ranges, which are exact."""
    singles = {f"{e.name}_{key}": v for e in result.singles for key, v in e.reported.items()}
    return singles | result.split_metrics


def ranked_frame(groups: Sequence[Group]) -> pd.DataFrame:
    """The same for a report: a row per configuration, with its group and its rank there."""
    entries = [entry for group in groups for entry in group.entries]
    frame = runs_frame([entry.run for entry in entries])
    frame.insert(0, "group", [n for n, own in enumerate(groups, start=1) for _ in own.entries])
    frame.insert(1, "rank", pd.Series([entry.rank for entry in entries], dtype="Int64"))
    return frame.assign(against_chance=[e.standing.value if e.standing else "" for e in entries])


def pairs_frame(groups: Sequence[Group]) -> pd.DataFrame:
    """A row per pair and test. The last two columns are the pair's one verdict."""
    rows = []
    for number, group in enumerate(groups, start=1):
        for pair in group.pairs:
            sides = number, pair.first[0].label, pair.second[0].label
            rows += [(*sides, *astuple(one), pair.p_holm, pair.found) for one in pair.differences]
    return pd.DataFrame(rows, columns=["group", "first", "second", *_PAIR_COLUMNS])


def search_frame(ranking: Ranking) -> pd.DataFrame:
    """Every point of a search, winner first."""
    frame = pd.DataFrame(
        {key: candidate.params.get(key) for key in ranking.keys}
        | {
            "val_balanced_accuracy": candidate.validation.balanced_accuracy,
            "val_accuracy": candidate.validation.accuracy,
            "val_roc_auc": np.nan if candidate.roc_auc is None else candidate.roc_auc,
            "val_baseline": candidate.validation.baseline,
            "features": candidate.features,
            "behind_winner": behind,
        }
        for candidate, behind in zip(ranking.candidates, ranking.behind, strict=True)
    )
    frame["winner_against_chance"] = ranking.standing.value
    if ranking.chosen:
        frame["folds_won"] = [ranking.chosen.count(one.config_id) for one in ranking.candidates]
    if ranking.left_out:
        frame["groups_left_out"] = ranking.left_out
    if any(candidate.unseen for candidate in ranking.candidates):
        shares = [c.unseen and c.unseen.rows / c.validation.rows for c in ranking.candidates]
        frame["val_unseen_share"] = pd.Series(shares, dtype=float)
        unseen = [c.unseen and c.unseen.balanced_accuracy for c in ranking.candidates]
        frame["val_unseen_balanced_accuracy"] = pd.Series(unseen, dtype=float)
    frame[ranking.keys] = _numbers(frame[ranking.keys].copy())
    return frame


def predictions_frame(rows: Predictions, classes: Classes) -> pd.DataFrame:
    """A row per scored row, with the task's own labels."""
    columns = {
        "integer" if rows.item.dtype == np.uint64 else "row": rows.item,
        "label": classes.array[rows.label],
        **_scores(rows.score, classes),
        "predicted": classes.array[rows.predicted],
        "group": rows.group,
        "unseen": rows.unseen,
    }
    return pd.DataFrame({name: values for name, values in columns.items() if values is not None})


def new_predictions_frame(model: Any, new: Source, classes: Classes) -> pd.DataFrame:
    """What a fitted pipeline says of new inputs, in their order, beside their file's id columns."""
    from parity_bench.model.learner import predictions_of

    inputs: Any = new.inputs
    if isinstance(inputs, Signals):
        item = pd.DataFrame({"row": np.arange(len(inputs))})
    else:
        item = pd.DataFrame({"integer": inputs})
        inputs = inputs[:, None]
    cut = blocks(len(inputs), model[0].extractor_.width, _BLOCK_VALUES)
    found = [predictions_of(model, inputs[rows]) for rows in cut]
    scores, predicted = map(np.concatenate, zip(*found, strict=True))
    said = {"predicted": classes.array[predicted], "class": np.array(classes.names)[predicted]}
    if new.recordings is not None:
        verdicts = model[-1].decide(mean_scores(scores, new.recordings)[1])
        places = np.unique(new.recordings, return_inverse=True)[1]
        said["recording_predicted"] = classes.array[verdicts[places]]
        item = item.iloc[:, :0]  # the facts name each window
    answers = pd.DataFrame(said | _scores(scores, classes))
    ids = new.facts.drop(columns=[new.label] if new.label else []).reset_index(drop=True)
    ids = ids.rename(columns=lambda name: f"input_{name}" if name in (*item, *answers) else name)
    return pd.concat([item, ids.rename(columns={"": "index"}), answers], axis=1)


def _scores(scores: Floats, classes: Classes) -> dict[str, Floats]:
    if scores.ndim == 1:
        return {"score": scores}
    return {f"score_{name}": own for name, own in zip(classes.names, scores.T, strict=True)}


def _numbers(params: pd.DataFrame) -> pd.DataFrame:
    """Settings are stored as text. A fingerprint stays text, though it may look like a number."""
    for key in (key for key in params.columns if not key.endswith(".fingerprint")):
        with suppress(ValueError):
            params[key] = pd.to_numeric(params[key], dtype_backend="numpy_nullable")
    return params


def to_csv(frame: pd.DataFrame) -> bytes:
    """CSV for a spreadsheet: marked as UTF-8, with an apostrophe before text that could compute."""
    risky = r"^(?!-[0-9.]+$)(\s*[=+\-@]|[\t\r])"  # a negative number is safe
    defused = frame.replace(risky, r"'\1", regex=True)
    defused.columns = pd.Index([re.sub(risky, r"'\1", str(name)) for name in frame.columns])
    return defused.to_csv(index=False).encode("utf-8-sig")
