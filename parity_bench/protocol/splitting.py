"""Stratified splits and folds. Groups, and copies of a recorded signal, never cross one."""

from collections.abc import Iterator

import numpy as np

from parity_bench.arrays import Rows
from parity_bench.errors import InputError
from parity_bench.task.dataset import Dataset

Split = tuple[Rows, Rows]  # the rows to train on, and those to score
_ATTEMPTS = 20


def all_rows(data: Dataset) -> Rows:
    return np.arange(len(data), dtype=np.int32)


def split(data: Dataset, rows: Rows, size: float, seed: int) -> Split:
    """Set aside `size` of the rows, or of their groups: a share, or as an int a number of rows."""
    for train, scored in _attempts(data, rows, size, seed):
        train = without_copies(data, train, scored)
        if _has_every_class(data, train) and _has_every_class(data, scored):
            return train, scored
    raise _too_few(data, rows, "change protocol.test_size")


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
    share, generator = size / len(rows) if size >= 1 else size, np.random.default_rng(seed)
    for _ in range(_ATTEMPTS):
        along = _ranks(data, rows, generator) * share + generator.random()
        aside = np.floor(along + share) > np.floor(along)
        yield rows[~aside], rows[aside]


def folds(data: Dataset, rows: Rows, count: int, seed: int) -> list[Split]:
    """Every row is scored once."""
    if data.units is None:
        from sklearn.model_selection import StratifiedKFold

        if count > smallest_class(data, rows):
            raise _too_few(data, rows, "lower protocol.n_splits")
        splitter = StratifiedKFold(count, shuffle=True, random_state=seed)
        return [(rows[a], rows[b]) for a, b in splitter.split(rows, data.labels[rows])]
    generator = np.random.default_rng(seed)
    for _ in range(_ATTEMPTS):
        fold = _ranks(data, rows, generator) % count
        parts = [(rows[fold != index], rows[fold == index]) for index in range(count)]
        parts = [(without_copies(data, train, scored), scored) for train, scored in parts]
        if all(len(scored) and _has_every_class(data, train) for train, scored in parts):
            return parts
    raise _too_few(data, rows, "lower protocol.n_splits")


def smallest_class(data: Dataset, rows: Rows) -> int:
    return int(_class_sizes(data, rows).min())


def _class_sizes(data: Dataset, rows: Rows) -> Rows:
    """In rows, or where there are groups, in the groups that have the class."""
    labels, classes = data.labels[rows].astype(np.intp), len(data.classes)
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


def without_copies(data: Dataset, train: Rows, scored: Rows) -> Rows:
    """Different groups may hold the same signal. Merging them could leave nothing to split."""
    if not data.has_copies:
        return train
    return np.asarray(train[~np.isin(data.keys[train], data.keys[scored])])


def _has_every_class(data: Dataset, rows: Rows) -> bool:
    return bool(np.bincount(data.labels[rows], minlength=len(data.classes)).all())


def _too_few(data: Dataset, rows: Rows, cure: str) -> InputError:
    sizes = _class_sizes(data, rows)
    what = (
        "rows" if data.units is None else "groups" if data.groups is not None else "distinct rows"
    )
    return InputError(
        f"Too few {what} to split: the class {data.classes.names[sizes.argmin()]!r} has "
        f"{sizes.min():,}, and every part that the protocol makes needs each class. Use more "
        f"{what}, or {cure}."
    )
