"""The sentences of captions: what a table measures, and what its terms and marks mean."""

from collections.abc import Collection, Iterator

import pandas as pd

from parity_bench.pages.table import DIFFERS, LEAKS, UNSEEN, listing, one_line, title
from parity_bench.result.kinds import Kind
from parity_bench.result.long_table import FIGURES
from parity_bench.task.dataset import ONE_RECORDING

GROUPS = (
    "The test rows come from {:,} groups. The intervals allow for that, and are widest where "
    "groups are few or unlike each other."
)
PARENTHESES = f"In parentheses: unseen rows. {UNSEEN}"
FROM_BASELINE = (
    f"{DIFFERS} Differs from the baseline in paired tests at 5%, with Holm's correction."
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


def measure_of(rows: pd.DataFrame, figure: str) -> str:
    """The name of this figure of the rows' evaluation, such as "Test accuracy"."""
    kind = rows.kind.iloc[0]
    words = FIGURES[figure].words
    if kind is Kind.SPLIT:
        return f"{words[0].upper()}{words[1:]} over the splits"
    return f"{one_line(title(kind, rows.key.iloc[0]))} {words}"


def protocol_of(rows: pd.DataFrame) -> Iterator[str]:
    """How these figures were scored, for a reader who has only the table."""
    kind = rows.kind.iloc[0]
    scored = f"{rows.rows.iloc[0]:,} rows" if rows.rows.nunique() == 1 else "rows"
    if kind is Kind.SPLIT:
        counts = listing([str(key[0]) for key in rows.key.unique()])
        yield f"Each of {counts} splits scores {scored} that its model was not trained on."
    elif kind is Kind.TEST and any(entry.run.is_nested for entry in rows.entry):
        yield (
            "A nested search scores each row once, by a winner that was chosen and fitted "
            "without it."
        )
    elif kind is Kind.TEST and rows.leaks.any():
        yield f"Each model is scored on {scored} of a given test file."
    elif kind is not Kind.IN_SAMPLE:
        yield f"Each model is scored on {scored} held out from its training."
    held_out = [e for entry in rows.entry for e in entry.run.result.of(Kind.TEST, Kind.VALIDATION)]
    if not rows.leaks.any() and any(e.groups is not None for e in held_out):
        yield "Rows of one group are never on both sides of a split."
    yield from of_kinds([kind])


def cautions(rows: pd.DataFrame) -> Iterator[str]:
    """What must stand beside any figure from these rows of the long table."""
    if rows.unseen_share.notna().any():
        yield PARENTHESES
    if warning := leak_warning(rows):
        yield f"{LEAKS} {warning}"
    if (rows.kind == Kind.IN_SAMPLE).any():
        yield "In sample: scored on the training rows themselves, so no held-out result."
    if any(ONE_RECORDING in entry.run.identity.notes for entry in rows.entry):
        yield ONE_RECORDING
    if "task.group" in rows and (rows["task.group"].astype(str).str.lower() == "none").any():
        yield "Rows were declared independent (task.group=none), so no subject was held out."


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
