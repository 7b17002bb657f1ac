"""What the terms and marks of a table mean."""

from collections.abc import Collection

import pandas as pd

from parity_bench.report.table import LEAKS, UNSEEN
from parity_bench.result.kinds import Kind
from parity_bench.task.dataset import ONE_RECORDING

GROUPS = (
    "The test rows come from {:,} groups. The intervals allow for that, and are widest where "
    "groups "
    "are few or unlike each other."
)
GLOSSARY = [
    "Validation rows are held out to choose among runs. Test rows are held out from that choice "
    "too.",
    "Balanced accuracy is the mean of the classes' accuracies, so a rare class counts as much as a "
    "common one. A point is one percent of it.",
    "Chance is what guessing gives. The baseline column is what always answering the largest "
    "class gives.",
    "Splits are repeated divisions into training and test rows, each with a model of its own.",
    "The frozen model is the one that is scored on test, and then on other integers or changed "
    "signals.",
    "Clearly means at the 5% level, with Holm's correction for the number of tests.",
]
_OF_KINDS = {
    Kind.WIDE: "Whole width: integers drawn uniformly from all that the encoding can hold.",
    Kind.SHIFT: "Time, scale and noise: the test signals delayed by a share of their length, "
    "multiplied, or given noise at a share of their deviation.",
}


def of_kinds(kinds: Collection[Kind]) -> list[str]:
    return [text for kind, text in _OF_KINDS.items() if kind in kinds]


def cautions(rows: pd.DataFrame) -> list[str]:
    """What must stand beside any figure from these rows of the long table."""
    found = [f"In parentheses: unseen rows. {UNSEEN}"] if rows.unseen_share.notna().any() else []
    found += [f"{LEAKS} {warning}"] if (warning := leak_warning(rows)) else []
    if (rows.kind == Kind.IN_SAMPLE).any():
        found.append("In sample: scored on the training rows themselves, so no held-out result.")
    if any(ONE_RECORDING in entry.run.identity.notes for entry in rows.get("entry", ())):
        found.append(ONE_RECORDING)
    if "task.group" in rows and (rows["task.group"].astype(str).str.lower() == "none").any():
        found.append(
            "Rows were declared independent (task.group=none), so no subject was held out."
        )
    return found


def leak_warning(rows: pd.DataFrame) -> str:
    shares = rows.unseen_share[rows.leaks].dropna()
    if shares.empty:
        return ""
    if not shares.min():
        return (
            "Leak: every test row shares its signal or its group with training, so this is no "
            "held-out figure, and it is not tested."
        )
    return (
        f"Leak: {1 - shares.min():.1%} of the test rows share their signal or their group with "
        "training. Tests leave them out."
    )
