"""The part of a report that sets its tasks or data sets side by side."""

from collections.abc import Iterator
from pathlib import PurePath

import numpy as np

from parity_bench.report import grids, plots
from parity_bench.report.page import Block, Heading, Plot
from parity_bench.report.table import (
    ABSENT,
    Cell,
    Table,
    header,
    listing,
    p_value,
    percent,
    with_unseen,
)
from parity_bench.result import paired
from parity_bench.result.across import TESTED_UP_TO, Across
from parity_bench.result.kinds import Kind
from parity_bench.result.run import Run, varying

_DRAWN_CELLS = 600


def set_names(found: Across) -> list[str]:
    """By what tells the data sets apart. A path stands for its last part."""
    settings = [
        {k: v for k, v in group.runs[0].identity.params.items() if k.startswith(("task", "data"))}
        for group in found.sets
    ]
    keys = list(dict.fromkeys([*varying(settings), "task.path"]))

    def word(key: str, value: str) -> str:
        if key == "task.path":
            return PurePath(value).stem
        return value if key == "task" else f"{key.removeprefix('task.')}={value}"

    names = [" ".join(word(key, own[key]) for key in keys if key in own) for own in settings]
    full = [group.runs[0].identity.data_name for group in found.sets]
    return names if len(set(names)) == len(names) else full


def measure(found: Across) -> str:
    kind = "balanced accuracy" if found.balanced else "accuracy"
    return f"Test {kind}" if found.kind is Kind.TEST else f"Mean {kind} over the splits"


def _mean(found: Across, label: str) -> str:
    unseen = found.unseen_mean(label)
    return f"{found.complete[label].mean():.2%}" + (
        "" if unseen is None else f" ({unseen:.2%} on unseen rows)"
    )


def across_findings(found: Across) -> list[str]:
    sets, complete = len(found.sets), found.complete
    if len(complete) < 2:
        return []
    if not found.mean_ranks and found.kind is not Kind.TEST:
        return []  # nothing could choose a leader honestly
    if not found.mean_ranks:
        first = next(iter(complete))
        return [
            f"Averaged over the {sets} data sets, {first} leads on validation. Its "
            f"{measure(found).lower()} averages {_mean(found, first)}."
        ]
    best, rank = next(iter(found.mean_ranks.items()))
    sentence = (
        f"Over {sets} data sets, {best} has the best mean rank in {measure(found).lower()}: "
        f"{rank:.2f} of {len(complete)}, with a mean of {_mean(found, best)}."
    )
    if not found.tests:
        if len(complete) > TESTED_UP_TO:
            return [f"{sentence} Ranks are tested for up to {TESTED_UP_TO} configurations."]
        return [f"{sentence} A test could find a difference from {found.sets_needed} sets on."]
    beaten = [b for (a, b), p in found.tests.items() if a == best and p < paired.ALPHA]
    verdict = f"ahead of {listing(beaten, 4)}" if beaten else "ahead of no other"
    return [f"{sentence} Wilcoxon tests with Holm's correction find it {verdict}."]


def across_table(found: Across) -> Table:
    """The longer side runs down the page."""

    def cell(run: Run | None) -> Cell:
        if run is None:
            return Cell(ABSENT)
        return with_unseen(percent(found.score(run)), found.score(run, unseen=True))

    def summary(label: str) -> list[Cell]:
        mean = percent(found.complete[label].mean() if label in found.complete else None)
        mean = with_unseen(mean, found.unseen_mean(label) if label in found.complete else None)
        rank = found.mean_ranks.get(label)
        return [mean, Cell(f"{rank:.2f}" if rank else ABSENT, rank)][: 1 + bool(found.mean_ranks)]

    names = [*set_names(found), *["Mean", "Mean rank"][: 1 + bool(found.mean_ranks)]]
    cells = {
        key: [*map(cell, runs), *summary(found.label(key))] for key, runs in found.runs.items()
    }
    caption = f"{measure(found)} in %."
    caption += " Configurations are in the order of their mean validation score." * (
        found.kind is Kind.TEST
    )
    if found.left_out:
        caption += f" Runs on other splits or earlier data are left out: {found.left_out:,}."
    if any("(" in one.text for row in cells.values() for one in row):
        caption += " In parentheses: rows without a twin in training."
    if len(cells) > len(found.sets) and found.keys:
        rows = [[*(Cell(value or ABSENT) for value in key), *row] for key, row in cells.items()]
        return Table([*found.keys, *names], rows, caption, len(found.keys))
    headers = [header([value or ABSENT for value in key], found.keys) or "Score" for key in cells]
    rows = [[Cell(name), *row] for name, *row in zip(names, *cells.values(), strict=True)]
    return Table(["Data set", *headers], rows, caption, marked=range(len(found.sets), len(rows)))


def across_blocks(found: Across) -> Iterator[Block]:
    yield Heading("Across data sets")
    yield across_table(found)
    if found.tests:
        caption = (
            f"Mean rank in {measure(found).lower()} over {len(found.sets)} data sets. A bar joins "
            "configurations that Wilcoxon tests with Holm's correction do not tell apart at 5%."
        )
        yield Plot("ranks", caption, plots.critical_difference(found.mean_ranks, found.cliques))
        rows = [
            [
                Cell(a),
                Cell(b),
                p_value(p),
                Cell("difference found" if p < paired.ALPHA else "none found"),
            ]
            for (a, b), p in found.tests.items()
        ]
        caption = "Wilcoxon's signed-rank test over the data sets."
        yield Table(["First", "Second", "Holm p", "At 5%"], rows, caption, 2)
    elif 1 < len(found.runs) <= _DRAWN_CELLS / len(found.sets):
        yield _heat_map(found)


def _heat_map(found: Across) -> Plot:
    scores, unseen = (
        np.array(
            [[run and found.score(run, own) for run in runs] for runs in found.runs.values()], float
        )
        for own in (False, True)
    )
    labels = [" ".join(filter(None, key)) for key in found.runs]
    grid = grids.Grid(scores, labels, set_names(found), None if np.isnan(unseen).all() else unseen)
    chance = min(1 / len(group.class_names) for group in found.sets)
    figure = grids.heat_maps({"": grid}, (", ".join(found.keys), ""), measure(found), (chance, 1))
    return Plot("across", f"{measure(found)}, from chance (white) to 100.", figure)
