"""From any source to a data set: which rows have which class, and which belong together."""

from dataclasses import replace
from decimal import Decimal

import numpy as np
import pandas as pd

from parity_bench.compute import limits
from parity_bench.compute.arrays import Labels, Rows, numbered
from parity_bench.errors import check_rate, listed
from parity_bench.task import leaks, links
from parity_bench.task.classes import Classes, Value
from parity_bench.task.dataset import Dataset
from parity_bench.task.inputs import Signals
from parity_bench.task.names import PEOPLE, as_list, find, fold, group_word, usual_groups
from parity_bench.task.selection import select
from parity_bench.task.source import Source
from parity_bench.task.spelling import TRUTH, Values


def dataset_of(
    source: Source, group: object = None, classes: object = None, rate: object = None
) -> Dataset:
    """The other arguments are the user's task.group, task.classes and task.rate."""
    source, _ = select(source, classes)
    data = roles_of(source, group)
    if isinstance(source.inputs, Signals):
        signals = replace(source.inputs, rate=check_rate(rate))
        data = replace(data, inputs=signals, links=links.find(signals))
        leaks.refuse_label_among_samples(source, data)
        if group is None:
            leaks.refuse_alike_neighbours(source, data)
    else:
        data = _each_integer_once(source, data)
    return replace(data, notes=(data.summary, *data.notes, *link_notes(data)), layout=source.layout)


def roles_of(source: Source, group: object, otherwise: str = "none") -> Dataset:
    """`group` is a column, a list of them, `none`, or None if the user has not given it.

    `otherwise` is what the notes call the group where no column names one.
    """
    labels, classes, notes = _labels(source)
    declined = group is not None and fold(group) == "none"
    chosen = [] if declined else _group_columns(source, group, labels)
    others = [str(name) for name in source.facts if name not in (source.label, *chosen)]
    people = any(group_word(name) in PEOPLE for name in chosen)
    if isinstance(source.inputs, Signals) and group is None and not people:
        leaks.refuse_unnamed_groups(source, others, chosen, labels)
    roles = f"Label: {source.label}. Group: {', '.join(chosen) or otherwise}."
    roles += f" Left out: {listed(others)}." if others else ""
    if declined:
        notes.append("task.group=none was given, so rows are not kept together by any column.")
    if source.filled:
        notes.append(f"Missing values interpolated, each from its own signal: {source.filled:,}.")
    groups = _groups(source, chosen)
    names = names_of(groups, source.facts[chosen])
    return Dataset(
        source.inputs,
        labels,
        classes,
        groups,
        group_names=names,
        test_rows=source.test_rows,
        notes=(roles, *source.notes, *notes),
    )


def names_of(groups: Rows | None, facts: pd.DataFrame) -> tuple[str, ...]:
    """For each group's number, these facts of its first row."""
    if groups is None:
        return ()
    firsts = facts.iloc[np.unique(groups, return_index=True)[1]]
    return tuple(", ".join(map(str, row)) for row in firsts.itertuples(index=False))


def link_notes(data: Dataset) -> list[str]:
    if not data.links:
        return []
    return [
        f"{data.links.rows:,} rows are copies of other rows or share samples with them. No split "
        "that parity-bench makes has such rows on both sides."
    ]


def _values(source: Source, column: str, role: str) -> Values:
    """The values of a column that no row may lack."""
    values = Values.of(source.facts[column], source.any_case)
    for code, (meant, text) in enumerate(zip(values.meanings, values.spellings, strict=True)):
        if meant is None:
            mark = f" ({text!r} marks a missing value)" if text else ""
            cure = ", or set task.group to another column or none" if role == "group" else ""
            message = f"has no {role}{mark}. Add one, or remove the row{cure}."
            raise source.error(message, values.first_row(code))
        if len(text) > limits.LABEL_CHARACTERS:
            message = f"has a {role} of over {limits.LABEL_CHARACTERS} characters. Shorten it."
            raise source.error(message, values.first_row(code))
    return values


def _labels(source: Source) -> tuple[Labels, Classes, list[str]]:
    values = _values(source, str(source.label), "label")
    notes = _check_classes(source, values) if source.files else []
    limits.check_size("classes", len(values.meanings), limits.CLASSES, "Merge some.")
    own: list[Value] = list(values.spellings)
    column = source.facts[str(source.label)]
    from_text = not source.files and isinstance(column.iloc[0], str)
    if from_text:  # text that a caller in Python gave comes back from `predict` as it was
        own = list(column.groupby(values.codes).agg(lambda cells: cells.mode()[0]))
    numbers = [meant for meant in values.meanings if isinstance(meant, int) and abs(meant) < 2**63]
    if len(numbers) == len(own) and not from_text:
        truths = all(fold(text) in TRUTH for text in values.spellings)
        own = [bool(number) if truths else number for number in numbers]
    elif values.merged:
        notes.append(f"Taken as other spellings of a class: {listed(sorted(values.merged))}.")
    classes = Classes.of(np.array(own))
    return classes.index(np.array(own))[values.codes], classes, notes


def _check_classes(source: Source, values: Values) -> list[str]:
    """Refuse a file's labels if they look like a slip. Returns a note on classes with one row."""
    rows = source.training_rows
    count = len(values.meanings)
    hint = source.hint
    fractions = [at for at, meant in enumerate(values.meanings) if isinstance(meant, Decimal)]
    if fractions and not any(isinstance(meant, str) for meant in values.meanings):
        raise source.error(
            f"has the label {values.spellings[fractions[0]]}, like a regression target. Give each "
            f"class a name or a whole number.{hint}",
            values.first_row(fractions[0]),
        )
    sizes = np.bincount(values.codes[:rows], minlength=count)
    if rows > 4 and np.count_nonzero(sizes) > 0.8 * rows:
        raise source.error(
            f"its {rows:,} rows have {np.count_nonzero(sizes):,} different labels, like an index "
            f"or a regression target.{hint}"
        )
    if count < 2:
        raise source.error(f"every label is {values.spellings[0]}. Add a second class.{hint}")
    rarest = int(np.flatnonzero(sizes == sizes.min())[-1])
    rare = f"has the class {values.spellings[rarest]!r}, which"
    row = values.first_row(rarest)
    cure = f"Correct the label, add training rows or remove the class.{hint}"
    if sizes[rarest] == 0:
        raise source.error(f"{rare} no training row has. {cure}", row)
    if sizes[rarest] < source.fewest_rows and count > 2 and not source.test_rows:
        lack = f"{sizes[rarest]} of the {source.fewest_rows} rows that splitting needs"
        raise source.error(f"{rare} has {lack}. {cure}", row)
    single = [values.spellings[code] for code in np.flatnonzero(sizes == 1)]
    if single and source.test_rows:
        return [f"Classes with one training row, which validation never scores: {listed(single)}."]
    return []


def _group_columns(source: Source, asked: object, labels: Labels) -> list[str]:
    names = list(map(str, source.facts))
    if asked is not None:
        with source.naming():
            found = [names[find(names, item, "task.group")] for item in as_list(asked)]
        if found == [source.label]:
            raise source.error("the label and the group are one column. Set task.group to another.")
        return found
    return [name for name in usual_groups(names) if leaks.could_be_group(source, name, labels)][:1]


def _groups(source: Source, columns: list[str]) -> Rows | None:
    """A number for each combination of these columns' values."""
    groups = None
    for column in columns:
        codes = _values(source, column, "group").codes
        groups = numbered(codes if groups is None else codes * len(codes) + groups)
    return groups


def _each_integer_once(source: Source, data: Dataset) -> Dataset:
    """The distinct integers in ascending order, so that neither order nor repeats matter."""
    integers = data.integers
    labels = data.labels
    groups = data.groups
    _, first, places = np.unique(integers, return_index=True, return_inverse=True)
    for role, values in (("label", labels), ("group", groups)):
        if values is not None and (clashes := values[first][places] != values).any():
            row = int(clashes.argmax())
            earlier = source.place(first[places[row]])
            raise source.error(
                f"has {integers[row]}, but {earlier} has it with another {role}. Keep one of them.",
                row,
            )
    data = replace(data, inputs=integers[first], labels=labels[first])
    if groups is None:
        return data
    names = tuple(data.group_names[group] for group in pd.unique(groups[first]))
    return replace(data, groups=numbered(groups[first]), group_names=names)
