"""The table that `--rows`, `--columns` and `--metric` ask for, and its figure."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import compress
from math import isnan, nan
from pathlib import PurePath
from statistics import fmean

import numpy as np
import pandas as pd

from parity_bench.arrays import Floats
from parity_bench.errors import InputError, check_choice
from parity_bench.report import frames, grids, page
from parity_bench.report.page import Block, Heading, Plot
from parity_bench.report.table import ABSENT, Cell, Table, header, listing, percent, with_unseen
from parity_bench.result.comparison import natural
from parity_bench.result.kinds import Kind
from parity_bench.result.run import Run, varying_in

Values = tuple[str, ...]
# A paper may include these, so a report that asks for no table leaves them.
TABLE_FILES = ("table.csv", "table.md", "table.tex", "figures/table.png", "figures/table.pdf")
_USUAL = ("test_accuracy", "splits_mean", "in_sample_accuracy")
_KEY_NAMES = {"task.path": "data set"}
_WORDS = {
    "val": "validation",
    "ci": "95% interval,",
    "low": "lower end",
    "high": "upper end",
    "roc": "ROC",
    "auc": "AUC",
    "std": "deviation",
    "wide": "whole-width",
    "unseen": "unseen-row",
}


@dataclass(frozen=True)
class Request:
    """Of several runs in a cell, `combine` takes the "mean", or the best on "validation"."""

    rows: Sequence[str] = ()
    columns: Sequence[str] = ()
    metric: str | None = None
    combine: str = "mean"

    @property
    def asked(self) -> bool:
        return bool(self.rows or self.columns or self.metric)


def keys_of(run: Run) -> dict[str, str]:
    """A run's settings and tags, and its wavelet's family."""
    params = dict(run.identity.params)
    family = {"family": re.sub("[0-9.]+$", "", params["wavelet"])} if "wavelet" in params else {}
    return params | family | {f"tags.{name}": value for name, value in run.identity.tags.items()}


class Pivot:
    """The runs that have the metric, sorted into cells."""

    def __init__(self, runs: Sequence[Run], request: Request) -> None:
        self.metric, self.along = _metric(runs, request.metric), list(request.columns)
        having = [run for run in runs if self.metric in run.result.metrics]
        # The same settings give other data after a file was edited. The latest is the one meant.
        latest = {run.identity.config_id: run for run in sorted(having, key=lambda r: r.started)}
        self.runs = [run for run in having if latest[run.identity.config_id] is run]
        unnamed = [key for key in varying_in(self.runs) if key not in self.along]
        self.down = list(request.rows or unnamed or ["task"])
        keys = [keys_of(run) for run in self.runs]
        known = list(dict.fromkeys(key for own in keys for key in own))
        for key in (*self.down, *self.along):
            if check_choice("key", key, known) in self.down and key in self.along:
                raise InputError(f"{key} cannot be both in --rows and in --columns. Choose one.")
        self.cells: dict[tuple[Values, Values], list[Run]] = {}
        for run, own in zip(self.runs, keys, strict=True):
            row, column = (
                tuple(own.get(k, ABSENT) for k in axis) for axis in (self.down, self.along)
            )
            self.cells.setdefault((row, column), []).append(run)
        self.rows, self.columns = (
            sorted(set(labels), key=lambda label: list(map(natural, label)))
            for labels in zip(*self.cells, strict=True)
        )
        self._check_alike()
        self.how = _how(list(self.cells.values()), request.combine) + self._hidden()
        self.how += " Runs on earlier versions of the data are left out." * (
            len(latest) < len(having)
        )
        if request.combine == "validation":
            self.cells = {place: _chosen(members) for place, members in self.cells.items()}

    def _check_alike(self) -> None:
        """Cells that no key tells apart by their data must hold the same data sets."""
        told = [key.startswith(("task", "data", "tags.")) for key in (*self.down, *self.along)]
        first: dict[Values, set[str]] = {}
        for (row, column), members in self.cells.items():
            own = {run.identity.data_name for run in members}
            if odd := own ^ first.setdefault(tuple(compress((*row, *column), told)), own):
                raise InputError(
                    f"Only some cells would hold runs of {listing(sorted(odd), 2)}, so they could "
                    "not be compared. Choose runs with --sweep last or --filter, or add task and "
                    "task.path to --rows."
                )

    def _hidden(self) -> str:
        """A sentence on the settings that differ between cells, though no key shows them."""
        within = {key for members in self.cells.values() for key in varying_in(members)}
        named = [*self.down, *self.along]
        shown = {*named, *within, *["wavelet"] * ("family" in named)}
        hidden = [key for key in varying_in(self.runs) if key not in shown]
        return f" The cells also differ in {listing(hidden)}." if hidden else ""

    def values(self, metric: str) -> Floats:
        """NaN for a cell none of whose runs has it. A run without twins is all unseen rows."""
        found = np.full((len(self.rows), len(self.columns)), nan)
        for (row, column), members in self.cells.items():
            metrics = [run.result.metrics for run in members]
            if any(metric in own for own in metrics):
                mean = fmean(own.get(metric, own[self.metric]) for own in metrics)
                found[self.rows.index(row), self.columns.index(column)] = mean
        return found

    @property
    def limits(self) -> tuple[float, float]:
        """Those of the figure's scale, which starts at chance."""
        if self.metric.endswith(("_std", "_share")):
            return 0, float(np.nanmax(self.values(self.metric))) or 1
        chance = min(1 / len(run.result.classes) for run in self.runs)
        return 0.5 if self.metric.endswith("_auc") else chance, 1

    @property
    def frame(self) -> pd.DataFrame:
        names = [" ".join(column) or self.metric for column in self.columns]
        keys = pd.DataFrame(self.rows, columns=self.down)
        return pd.concat([keys, pd.DataFrame(self.values(self.metric), columns=names)], axis=1)


def pivot_files(runs: Sequence[Run], request: Request) -> tuple[list[Block], dict[str, bytes]]:
    """The blocks for the report's page, and table.csv, table.md and table.tex."""
    pivot = Pivot(runs, request)
    values, unseen = pivot.values(pivot.metric), pivot.values(_unseen_of(pivot.metric))
    twins, measure = not np.isnan(unseen).all(), _in_words(pivot.metric)
    down, along = ([_KEY_NAMES.get(key, key) for key in keys] for keys in (pivot.down, pivot.along))
    keys = listing([*down, *along])
    caption = f"{measure} in %, by {keys}.{pivot.how}"
    caption += " In parentheses: rows without a twin in training." * twins
    caption += " Scored on the training rows themselves." * pivot.metric.startswith(Kind.IN_SAMPLE)
    rows = _shown(pivot.rows, pivot.down)
    headers = [
        header(column, pivot.along) or measure for column in _shown(pivot.columns, pivot.along)
    ]
    body = [
        [*map(Cell, row), *map(_cell, own, others)]
        for row, own, others in zip(rows, values.tolist(), unseen.tolist(), strict=True)
    ]
    table = Table([*down, *headers], body, caption, len(pivot.down))
    grid = grids.Grid(values, list(map(" ".join, rows)), headers, unseen if twins else None)
    axis_names = ", ".join(down), ", ".join(along)
    figure = grids.heat_maps({"": grid}, axis_names, measure, pivot.limits)
    files = {
        "table.csv": frames.to_csv(pivot.frame),
        "table.md": page.render_markdown([table]),
        "table.tex": page.render_latex([table]),
    }
    return [Heading(f"{measure} by {keys}"), table, Plot("table", caption, figure)], files


def _cell(value: float, unseen: float) -> Cell:
    return with_unseen(percent(value), None if isnan(unseen) else unseen)


def _metric(runs: Sequence[Run], asked: str | None) -> str:
    known = list(dict.fromkeys(name for run in runs for name in run.result.metrics))
    if asked:
        if asked not in known:
            main = [name for name in known if name.endswith(("_accuracy", "_mean"))]
            check_choice("metric", asked, main[:16])
        return asked
    usual = next((name for name in _USUAL if name in known), known[0])
    fair = usual.replace("_accuracy", "_balanced_accuracy").replace("_mean", "_balanced_mean")
    return fair if fair in known and any(run.result.unbalanced for run in runs) else usual


def _unseen_of(metric: str) -> str:
    found, count = re.subn("(_balanced)?_(accuracy|mean)$", r"_unseen\g<0>", metric)
    return found if count else ""


def _in_words(metric: str) -> str:
    metric = re.sub("^splits(.*)_(mean|std)$", r"\2\1_accuracy_over_the_splits", metric)
    metric = re.sub(
        "^shift_([0-9]+)_([0-9]+)_(.*)",
        lambda m: f"{m[3]}_on_{int(m[1]):,}_to_{int(m[2]):,}",
        metric,
    )
    text = " ".join(_WORDS.get(word, word) for word in metric.split("_"))
    return text[0].upper() + text[1:]


def _chosen(runs: Sequence[Run]) -> list[Run]:
    """The best on validation of each data set. Figures of different ones cannot compete."""
    best: dict[str, Run] = {}
    for run in sorted(runs, key=lambda run: -(run.result.validation_score or 0)):
        if run.result.validation_score is None:
            raise InputError("Some runs have no validation rows. Use --combine mean, or --filter.")
        best.setdefault(run.identity.data_id, run)
    return list(best.values())


def _how(cells: Sequence[Sequence[Run]], combine: str) -> str:
    sizes = sorted({len(cell) for cell in cells})
    if sizes == [1]:
        return ""
    count = f"{sizes[0]} to {sizes[-1]}" if len(sizes) > 1 else sizes[0]
    over = listing(list(dict.fromkeys(key for cell in cells for key in varying_in(cell))))
    if combine == "validation":
        several = any(len(_chosen(cell)) > 1 for cell in cells)
        end = "; several data sets are then averaged" if several else ""
        return f" Each cell is the best on validation of {count} runs that differ in {over}{end}."
    uneven = " So the cells do not all average the same settings." * (len(sizes) > 1)
    return f" Each cell is the mean of {count} runs, which differ in {over}.{uneven}"


def _shown(labels: Sequence[Values], keys: Sequence[str]) -> Sequence[Values]:
    """A path stands for its last part, unless two would then look alike."""
    paths = [key.endswith("path") for key in keys]
    brief = [
        tuple(PurePath(v).stem if path else v for v, path in zip(label, paths, strict=True))
        for label in labels
    ]
    return brief if len(set(brief)) == len(labels) else labels
