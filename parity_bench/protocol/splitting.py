"""Stratified splits and folds. Groups, and signals that are linked, never cross one."""

from collections.abc import Iterator

import numpy as np

from parity_bench.compute.arrays import Rows
from parity_bench.errors import InputError
from parity_bench.task.dataset import Dataset, Origin

Split = tuple[Rows, Rows]  # the rows to train on, and those to score
_ATTEMPTS = 20


def all_rows(data: Dataset) -> Rows:
    return np.arange(len(data), dtype=np.int32)


def split(data: Dataset, rows: Rows, size: float, seed: int) -> Split:
    """Set aside `size` of the rows, or of their groups: a share, or as an int a number of rows."""
    pinned, free = _pinned(data, rows)
    usable = []
    for train, scored in _attempts(data, free, size, seed):
        train = without_links(data, np.append(train, pinned), scored)
        if _has_every_class(data, train):
            if _has_every_class(data, scored):
                return train, scored
            usable += [(train, scored)] if len(np.unique(data.labels[scored])) > 1 else []
    if usable and data.test_rows:  # its sizes may leave a rare class no row to score
        return usable[0]
    raise _too_few(data, rows, "change protocol.test_size")


def split_before_cutting(data: Dataset, origin: Origin, size: float, seed: int) -> Split:
    """The same groups are set aside at every length of window, so none is chosen on another's."""
    aside = np.isin(origin.row, split(origin.whole, all_rows(origin.whole), size, seed)[1])
    scored = all_rows(data)[aside]
    train = without_links(data, all_rows(data)[~aside], scored)
    if len(np.unique(data.labels[scored])) < 2 or not _has_every_class(data, train):
        raise InputError(
            f"Too few groups to split: {len(np.unique(np.asarray(data.groups))):,} have a window "
            "that no other group shares, which leaves the training or the test groups without a "
            "class. Shorten task.window, raise protocol.test_size, or use protocol=kfold."
        )
    return train, scored


def _pinned(data: Dataset, rows: Rows) -> Split:
    """The rows that must always train, and the others.

    Beside a given test file, a class may have a single row or group, which cannot be spared.
    """
    if not data.test_rows:
        return rows[:0], rows
    single = _class_sizes(data, rows) == 1
    if np.count_nonzero(~single) < 2:
        return rows[:0], rows
    pinned = single[data.labels[rows]]
    if data.units is not None:
        pinned = np.isin(data.units[rows], data.units[rows[pinned]])
    return rows[pinned], rows[~pinned]


def _attempts(data: Dataset, rows: Rows, size: float, seed: int) -> Iterator[Split]:
    if data.units is None:
        from sklearn.model_selection import train_test_split

        try:  # both parts keep scikit-learn's row order, since k-means seeding depends on it
            yield train_test_split(
                rows, test_size=size, stratify=data.labels[rows], random_state=seed
            )
        except ValueError:
            return
        return
    share = size / len(rows) if size >= 1 else size
    generator = np.random.default_rng(seed)
    for _ in range(_ATTEMPTS if len(rows) else 0):
        along = _ranks(data, rows, generator) * share + generator.random()
        aside = np.floor(along + share) > np.floor(along)
        yield rows[~aside], rows[aside]


def folds(data: Dataset, rows: Rows, count: int, seed: int) -> list[Split]:
    """Every row is scored once, but for the only row or group of a class."""
    pinned, free = _pinned(data, rows)
    if data.groups is not None and 2 <= (groups := len(np.unique(data.groups[rows]))) < count:
        raise InputError(
            f"Too few groups for {count} folds: there are {groups}. Lower protocol.n_splits, or "
            "use "
            "protocol=leave_group_out."
        )
    for attempt in _fold_attempts(data, free, count, seed):
        parts = [(without_links(data, np.append(a, pinned), b), b) for a, b in attempt]
        if all(len(scored) and _has_every_class(data, train) for train, scored in parts):
            return parts
    raise _too_few(data, rows, "lower protocol.n_splits")


def _fold_attempts(data: Dataset, rows: Rows, count: int, seed: int) -> Iterator[list[Split]]:
    if data.units is None:
        from sklearn.model_selection import StratifiedKFold

        if count <= smallest_class(data, rows):
            splitter = StratifiedKFold(count, shuffle=True, random_state=seed)
            yield [(rows[a], rows[b]) for a, b in splitter.split(rows, data.labels[rows])]
        return
    generator = np.random.default_rng(seed)
    for _ in range(_ATTEMPTS if len(rows) else 0):
        fold = _ranks(data, rows, generator) % count
        yield [(rows[fold != index], rows[fold == index]) for index in range(count)]


def check_groups(data: Dataset, fewest: int, what: str) -> None:
    sizes = _class_sizes(data, all_rows(data))
    unit = "rows" if data.units is None else "groups"
    if sizes.min() < fewest:
        raise InputError(
            f"{what} needs each class in {fewest} {unit}, and the class "
            f"{data.classes.names[sizes.argmin()]!r} is in {sizes.min()}. Add {unit}, or leave the "
            "class out with task.classes."
        )


def smallest_class(data: Dataset, rows: Rows) -> int:
    """Of the classes that can be scored."""
    sizes = _class_sizes(data, _pinned(data, rows)[1])
    return int(sizes[sizes > 0].min(initial=len(rows)))


def _class_sizes(data: Dataset, rows: Rows) -> Rows:
    """In rows, or where there are groups, in the groups that have the class."""
    labels = data.labels[rows].astype(np.intp)
    classes = len(data.classes)
    if data.units is not None:
        labels = np.unique(data.units[rows].astype(np.intp) * classes + labels) % classes
    return np.bincount(labels, minlength=classes).astype(np.int32)


def _ranks(data: Dataset, rows: Rows, generator: np.random.Generator) -> Rows:
    """Each row's group in a random order that runs class by class: every nth is then stratified.

    A group counts for its rarest class. scikit-learn's StratifiedGroupKFold does much the same,
    but in a loop over the groups, and with no choice of the share.
    """
    units = np.unique(np.asarray(data.units)[rows], return_inverse=True)[1]
    rarity = _class_sizes(data, rows).argsort(kind="stable").argsort()
    stratum = np.full(units.max() + 1, len(rarity))
    np.minimum.at(stratum, units, rarity[data.labels[rows]])
    order = np.lexsort([generator.random(len(stratum)), stratum])
    return np.asarray(order.argsort()[units], dtype=np.int32)


def without_links(data: Dataset, train: Rows, scored: Rows) -> Rows:
    """Rows of different groups may be linked. Merging the groups could leave nothing to split."""
    return train if data.links is None else train[~data.links.among(train, scored)]


def _has_every_class(data: Dataset, rows: Rows) -> bool:
    return bool(np.bincount(data.labels[rows], minlength=len(data.classes)).all())


def _too_few(data: Dataset, rows: Rows, cure: str) -> InputError:
    sizes = _class_sizes(data, rows)
    what = "rows" if data.units is None else "groups"
    advice = ""
    if data.groups is None and data.links:
        what = "distinct rows"
        advice = (
            " Rows that are copies or share samples count as one. If they are windows of a few "
            "long recordings, name stretches of time in task.group."
        )
    elif data.links:
        advice = " Training rows that are copies of scored rows, or share samples, are left out."
    return InputError(
        f"Too few {what} to split: the class {data.classes.names[sizes.argmin()]!r} has "
        f"{sizes.min():,}, and every part that the protocol makes needs each class: 3 "
        f"{what} or more to train, validate and test. Use more "
        f"{what}, or {cure}.{advice}"
    )
