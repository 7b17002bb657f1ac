"""The files of `parity-bench reproduce`."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import cast

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from parity_bench.pages import class_plots, frames, grids, page, plots
from parity_bench.pages.leaderboard import runs_table
from parity_bench.pages.page import Block, Heading, Plot
from parity_bench.pages.plots import Estimate, Scale
from parity_bench.pages.table import ABSENT, UNSEEN, Cell, Table, interval, percent, title
from parity_bench.result.evaluation import Predictions, Spread
from parity_bench.result.kinds import Kind
from parity_bench.result.run import Run
from parity_bench.studies.claims import Verdict

_FAMILIES = "wavelet=haar,db2,db4,sym4,coif1,bior2.2 level=1,2,3,4"
# The runs that the page shows beside those of the published figures, as their overrides.
SHOWN = {
    "main": "experiment=paper_v2",
    "bands": "experiment=bands",
    "masked": "experiment=masked_bit",
    "padding": "experiment=padding",
    "representations": "experiment=representations",
    "positions": "experiment=bit_position",
    "boundaries": "experiment=boundaries",
    "bit_bands": "experiment=bit_bands",
    "curve": "experiment=learning_curve",
    "first": "experiment=paper_v1",
    "first_held_out": "experiment=paper_v1 protocol=repeated",
    "first_seeds": "-m experiment=paper_v1 seed=0,1,2,3,4,5,6,7,8,9",
    "first_exact": "experiment=paper_v1 clusterer=exact",
    "first_named_range": "experiment=paper_v1 data.min=0 data.max=10000",
    "families": f"-m experiment=paper_v1 {_FAMILIES}",
    "families_held_out": f"-m experiment=paper_v1 protocol=repeated {_FAMILIES}",
}

Shown = Mapping[str, Sequence[Run]]
_VALIDATION = Scale("Validation accuracy")
_TEST = Scale("Test accuracy")


def reproduce_files(
    verdicts: Sequence[Verdict], runs: Shown, predictions: Callable[[Run, str], Predictions]
) -> dict[str, bytes]:
    sources = dict.fromkeys(f"{v.claim.study.lower()}: {v.claim.source}" for v in verdicts)
    blocks: list[Block] = [
        f"Two studies by Ertuğrul Mutlu ({'; '.join(sources)}), recomputed.",
        summary(verdicts),
        verdict_table(verdicts),
        Heading("The revised study"),
        *_main_result(runs),
        Heading("Its ablations"),
        *_ablations(runs),
        Heading("The first study"),
        *_first_study(runs, predictions),
    ]
    files = page.render("reproduce", "Both studies, recomputed", blocks)
    return files | {"reproduce.csv": frames.to_csv(_frame(verdicts))}


def summary(verdicts: Sequence[Verdict]) -> list[str]:
    return [f"{sum(v.matches for v in verdicts)} of {len(verdicts)} figures match."] + [
        f"Differs: {v.claim.figure}. Published {v.claim.published}, recomputed {v.value:.2f}."
        + (f" Inferred: {v.claim.inferred}." if v.claim.inferred and not v.claim.binding else "")
        for v in verdicts
        if not v.matches
    ]


def verdict_table(verdicts: Sequence[Verdict], brief: bool = False) -> Table:
    headers = ["Study", "Figure", "Published", "Recomputed", "95% interval", "Difference", "Status"]
    rows = [
        [
            Cell(v.claim.study.split()[0]),
            Cell(v.claim.figure),
            Cell(v.claim.published, v.value - (v.difference or 0)),
            Cell(
                f"{v.value:.2f}" + ("" if v.unseen is None else f" ({percent(v.unseen).text})"),
                v.value,
            ),
            Cell(interval(*v.interval), v.value)
            if v.interval
            else Cell("exact" if v.exact else ABSENT),
            Cell(ABSENT) if v.difference is None else Cell(f"{v.difference:+.2f}", v.difference),
            Cell(v.status + v.remark, bold=not v.matches),
        ]
        + (
            []
            if brief
            else [Cell(v.claim.inferred), Cell(f"parity-bench {v.claim.run}", code=True)]
        )
        for v in verdicts
    ]
    caption = "In percent. A status is judged at the precision that the study gives."
    caption += f"\nIn parentheses: unseen rows. {UNSEEN}"
    differing = [at for at, verdict in enumerate(verdicts) if not verdict.matches]
    return Table(
        headers if brief else [*headers, "Inferred", "Command"], rows, caption, 2, differing
    )


def _frame(verdicts: Sequence[Verdict]) -> pd.DataFrame:
    return pd.DataFrame(
        {
            "study": v.claim.study,
            "figure": v.claim.figure,
            "published": v.claim.published,
            "recomputed": round(v.value, 2),
            "ci_low": v.interval and round(100 * v.interval[0], 2),
            "ci_high": v.interval and round(100 * v.interval[1], 2),
            "difference": v.difference and round(v.difference, 2),
            "status": v.status,
            "beaten_by": " ".join(v.beaten_by),
            "inferred": v.claim.inferred,
            "command": f"parity-bench {v.claim.run}",
            "source": v.claim.source,
        }
        for v in verdicts
    )


def _plot(name: str, caption: str, shown: str, figure: Figure) -> Plot:
    return Plot(name, f"{caption} From: parity-bench {SHOWN[shown]}", figure)


def _validation(runs: Sequence[Run], key: str) -> dict[str, Estimate]:
    return {
        run.identity.params[key]: Estimate.of(run.result[Kind.VALIDATION].confusion) for run in runs
    }


def _splits(run: Run) -> Spread:
    return cast("Spread", run.result.splits())


def _main_result(runs: Shown) -> Iterator[Block]:
    (run,) = runs["main"]
    figure = grids.confusions(
        {"Test rows": run.result[Kind.TEST].confusion}, run.result.classes.names
    )
    yield _plot("confusion", "Odd is positive.", "main", figure)
    splits = _by_key(run, Kind.SPLIT)
    figure = plots.lines({"db2": splits}, list(splits), "Seed of the split", _TEST)
    yield _plot("splits", "Twenty stratified splits.", "main", figure)
    shown = run.result.of(Kind.TEST, Kind.RANGE, Kind.WIDE)
    points = {title(e.kind, e.key): Estimate.of(e.confusion, exact=e.kind.exact) for e in shown}
    figure = plots.lines({"frozen model": points}, list(points), "Integers", Scale("Accuracy"))
    caption = (
        "A range is scored whole, so it is exact. The draw from all 32 bits is not the study's."
    )
    yield _plot("ranges", caption, "main", figure)


def _by_key(run: Run, kind: Kind) -> dict[int, Estimate]:
    return {int(e.key[0]): Estimate.of(e.confusion) for e in run.result.of(kind)}


def _ablations(runs: Shown) -> Iterator[Block]:
    figure = plots.dots(_validation(runs["bands"], "bands"), "Band", _VALIDATION)
    yield _plot("bands", "Each band alone. Bars are 95% Wilson intervals.", "bands", figure)

    changed = {
        "db2 (defaults)": runs["main"][0],
        "db2, lowest bit masked": runs["masked"][-1],
        "db2, right padding": runs["padding"][-1],
    }
    for run in runs["representations"]:
        changed[run.identity.params["transform"].replace("dwt", "Haar A3")] = run
    estimates = {
        name + suffix: replace(
            Estimate.of(counts), baseline=counts.baseline if counts.unbalanced else None
        )
        for name, run in changed.items()
        for found in run.result.of(Kind.VALIDATION)
        for suffix, counts in (("", found.confusion), (": unseen rows", found.unseen))
        if counts
    }
    caption = f"Masking is experiment=masked_bit, and right padding experiment=padding. {UNSEEN}"
    figure = plots.dots(estimates, "Representation", _VALIDATION)
    yield _plot("representations", caption, "representations", figure)

    moved = _validation(runs["positions"], "encoding.lsb_position")
    series = {"lowest bit moved": {int(index): estimate for index, estimate in moved.items()}}
    figure = plots.lines(
        series, range(len(moved)), "Signal index that the lowest bit is swapped with", _VALIDATION
    )
    yield _plot("bit-positions", "The bit's own index is 31.", "positions", figure)

    modes = _validation(runs["boundaries"], "boundary")
    modes = dict(sorted(modes.items(), key=lambda item: -item[1].value))
    better = [
        f"{m} ({e.value:.2%})" for m, e in modes.items() if e.value > modes["symmetric"].value
    ]
    yield f"Modes that beat symmetric, the published best: {' and '.join(better) or 'none'}."
    figure = plots.dots(modes, "Boundary mode", _VALIDATION)
    yield _plot("boundaries", "The nine boundary modes.", "boundaries", figure)

    for name, shown, kind, what in (
        ("bit-lengths", "bit_bands", Kind.BITS, "Bit length, trained and tested inside it"),
        ("training-sizes", "curve", Kind.SIZE, "Training rows, from 0 to 100,000"),
    ):
        points = _by_key(runs[shown][0], kind)
        figure = plots.lines({"db2": points}, list(points), what, _TEST, log=kind is Kind.SIZE)
        yield _plot(name, f"{what}.", shown, figure)


def _first_study(runs: Shown, predictions: Callable[[Run, str], Predictions]) -> Iterator[Block]:
    def in_sample(run: Run) -> float:
        return run.result[Kind.IN_SAMPLE].confusion.accuracy

    (run,) = runs["first"]
    held_out = _splits(runs["first_held_out"][0])
    seeds = list(map(in_sample, runs["first_seeds"]))
    findings = {
        "first": f"Scored on its own training rows, it gives {in_sample(run):.2%}.",
        "first_held_out": f"On twenty held-out splits it gives {held_out.mean:.2%} ± "
        f"{100 * held_out.std:.2f}.",
        "first_seeds": f"In sample, k-means seeds 0 to 9 give {min(seeds):.2%} to "
        f"{max(seeds):.2%}.",
        "first_exact": "In sample, the optimal clustering gives "
        f"{in_sample(runs['first_exact'][0]):.2%}.",
        "first_named_range": "In sample on 0 to 10,000, the range that the paper names, it gives "
        f"{in_sample(runs['first_named_range'][0]):.2%}.",
    }
    yield [f"{text} From: parity-bench {SHOWN[shown]}" for shown, text in findings.items()]
    note = "In sample: scored on its own training rows"
    threshold = run.result[Kind.IN_SAMPLE].threshold or 0
    names = run.result.classes.names
    figure = class_plots.scores(predictions(run, Kind.IN_SAMPLE), threshold, names, note)
    yield _plot("first-study-scores", f"Score against integer. {note}.", "first", figure)
    rows = {"in sample, ten k-means seeds": seeds, "held out, twenty splits": held_out.values}
    caption = "The in-sample row is scored on its own training rows."
    yield Plot("first-study-spread", caption, plots.spreads(rows, "Scored", Scale("Accuracy")))

    yield Heading("Is Haar at level 3 the best choice?", 3)
    for shown, measure, score in (
        ("families", "Accuracy on its own training rows", in_sample),
        ("families_held_out", "Mean held-out accuracy", lambda run: _splits(run).mean),
    ):
        yield from _families(runs[shown], shown, measure, score)


def _families(
    runs: Sequence[Run], shown: str, measure: str, score: Callable[[Run], float]
) -> Iterator[Block]:
    scores = {
        (run.identity.params["wavelet"], run.identity.params["level"]): score(run) for run in runs
    }
    wavelets, levels = (list(dict.fromkeys(axis)) for axis in zip(*scores, strict=True))
    best = max(scores, key=scores.__getitem__)
    paper = scores["haar", "3"]
    place = 1 + sum(value > paper for value in scores.values())
    yield (
        f"{measure}: Haar at level 3 gives {paper:.2%}, place {place} of {len(scores)}. The "
        f"highest is {best[0]} at level {best[1]}, with {scores[best]:.2%}."
    )
    grid = np.array([[scores[wavelet, level] for level in levels] for wavelet in wavelets])
    figure = grids.heat_maps(
        {"": grids.Grid(grid, wavelets, levels)}, ("Wavelet", "Level, at most"), measure, (0.5, 1)
    )
    name = shown.replace("_", "-")
    yield _plot(f"first-study-{name}", f"{measure}; levels are clamped per signal.", shown, figure)
    if Kind.IN_SAMPLE not in runs[0].result:
        yield runs_table(runs)
