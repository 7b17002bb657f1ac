"""task.classes: keep some labels, and merge them into classes."""

from dataclasses import replace

import numpy as np
import pandas as pd

from parity_bench.compute.arrays import Places
from parity_bench.errors import InputError, listed
from parity_bench.task.names import as_list
from parity_bench.task.source import Source
from parity_bench.task.spelling import Meaning, Values, meaning


def select(
    source: Source, classes: object, drop_unlabelled: bool = False, strict: bool = True
) -> tuple[Source, Places]:
    """The rows that stay, under their new labels, and their places.

    `strict` refuses a class that no row has, which is usually a slip.
    """
    if classes is None and not drop_unlabelled:
        return source, np.arange(len(source.facts))
    values = Values.of(source.facts[str(source.label)], source.any_case)
    new: dict[Meaning, str]
    if classes is None:
        pairs = zip(values.meanings, values.spellings, strict=True)
        new = {meant: text for meant, text in pairs if meant is not None}
    else:
        new = _new_labels(classes, source.any_case)
    labels = pd.Series(list(map(new.get, values.meanings)), dtype=object).to_numpy()[values.codes]
    kept = np.flatnonzero([label is not None for label in labels])
    lacking = [name for name in dict.fromkeys(new.values()) if name not in set(labels[kept])]
    if not new:
        raise source.error(f"no row has a label in the column {source.label}. Add them.")
    if not len(kept) or (strict and lacking):
        raise source.error(
            f"no row has the class {listed(lacking)}. Set task.classes from the labels "
            f"{listed(sorted(values.spellings))}."
        )
    left = [
        text
        for meant, text in zip(values.meanings, values.spellings, strict=True)
        if meant not in new
    ]
    note = (
        f"Left out for their labels: {len(labels) - len(kept):,} "
        f"({listed([repr(own) for own in left])})."
    )
    return replace(
        source,
        inputs=source.inputs[kept],
        facts=source.facts.iloc[kept].assign(**{str(source.label): labels[kept]}),
        notes=(*source.notes, note) if left else source.notes,
        test_rows=int(np.count_nonzero(kept >= source.training_rows)),
    ), kept


def _new_labels(classes: object, any_case: bool) -> dict[Meaning, str]:
    if isinstance(classes, list | tuple):
        classes = {str(label): label for label in classes}
    if not isinstance(classes, dict) or len(classes) < 2:
        raise InputError(
            "task.classes must name two classes or more: the labels to keep, as in [a,b], or "
            "each new class with its labels, as in {ill:[a,b],well:[c]}."
        )
    new: dict[Meaning, str] = {}
    for name, labels in classes.items():
        for label in as_list(labels):
            if new.setdefault(meaning(label, any_case), str(name)) != str(name):
                raise InputError(f"task.classes puts the label {label!r} in two classes. Keep one.")
    return new
