"""The files of `parity-bench explain`."""

from collections.abc import Iterator, Mapping

import numpy as np

from parity_bench.pages import class_plots, grids, page, plots
from parity_bench.pages.canvas import MOST_SERIES
from parity_bench.pages.conclusions import PLURALS, conclusions, estimates, measure
from parity_bench.pages.page import Block, Heading, Plot
from parity_bench.pages.plots import Estimate, Scale
from parity_bench.pages.table import Cell, Table, count, interval, percent
from parity_bench.result.confusion import Confusion
from parity_bench.result.explanation import Ablation, BitDetails, Explanation
from parity_bench.result.run import Identity

_HOW = {
    "block": "Each block of features alone, and left out. The top-level keys make the first.",
    "band": (
        "Each band's features alone, and left out. A built-in transform's bands run from low to "
        "high frequency. Of several blocks, these are the bands of the first."
    ),
    "channel": "Each channel's features alone, and left out. Without names, channels count from 0.",
    "stretch": "Each stretch of samples alone, and left out. What is left out becomes the mean of "
    "the rest. A shorter signal is cut at the same shares of its own length.",
}


def explain_files(identity: Identity, found: Explanation) -> dict[str, bytes]:
    settings = [f"{k}={v}" for k, v in identity.params.items() if k != "protocol"]
    counts = found.base.confusion
    scale = Scale(measure(found), counts.chance, counts.score(counts.unbalanced))
    blocks: list[Block] = [
        Heading("Where the accuracy comes from"),
        [*conclusions(found), *identity.notes],
        f"Every figure comes from {found.base.confusion.rows:,} validation rows, after training on "
        f"{found.base.training_rows:,}. Each variant is fitted anew. One that falls below chance "
        "is "
        "drawn at chance, and its cost stops there. Bars are 95% intervals. A twin is a row whose "
        "signal a training row has too, as happens when a part is left out.",
        f"Settings: {', '.join(settings)}.",
        *(_bits(found, found.bits, scale) if found.bits else ()),
        *(block for parts in found.parts for block in _parts(found, parts, scale)),
        *_classes(found),
        *_errors(found),
    ]
    return page.render("explain", f"Explanation: {identity.name}", blocks)


def _bits(found: Explanation, bits: BitDetails, scale: Scale) -> Iterator[Block]:
    yield Heading("Bits")
    masked = {int(bit): e for bit, e in estimates(found, bits.masked.without).items()}
    ticks = list(map(int, bits.masked.without))
    figure = plots.lines({"one bit masked": masked}, ticks, "Masked bit", scale)
    yield Plot("masked-bits", "Each bit set to zero. Bit 0 is the lowest.", figure)
    if bits.moved:
        series = {"lowest bit moved": estimates(found, bits.moved)}
        figure = plots.lines(series, list(bits.moved), "Signal index", scale)
        yield Plot("bit-positions", "The lowest bit swapped with each other sample.", figure)
    weights = np.array(list(bits.weights.values()))
    grid = grids.Grid(weights, list(bits.weights), list(bits.masked.without))
    figure = grids.heat_maps({"": grid}, ("Band", "Bit"), "Share", (0, weights.max() or 1))
    caption = "How far flipping a bit moves a band's features, as a share of that band's total."
    yield Plot("bit-weights", caption, figure)


def _parts(found: Explanation, parts: Ablation, scale: Scale) -> Iterator[Block]:
    nouns = PLURALS[parts.noun]
    control = found.control
    yield Heading(nouns.capitalize())
    rows = {"as configured": Estimate.of(found.base.confusion, found.base.confusion.unbalanced)}
    rows |= {f"{name} alone": e for name, e in estimates(found, parts.alone).items()}
    rows |= {f"without {name}": e for name, e in estimates(found, parts.without).items()}
    rows["shuffled labels"] = Estimate(control.mean, control.low, control.high)
    yield Plot(nouns, _HOW[parts.noun], plots.dots(rows, parts.noun.capitalize(), scale))
    if parts.meanings:
        meanings = [[Cell(name), Cell(meaning)] for name, meaning in parts.meanings.items()]
        yield Table([parts.noun.capitalize(), "Holds"], meanings, f"What the {nouns} above hold.")


def _classes(found: Explanation) -> Iterator[Block]:
    yield Heading("The classes")
    some = ""
    if len(found.classes) > MOST_SERIES:
        some = f" The first {MOST_SERIES} classes are shown."
    if found.typical:
        caption = "Each class's median signal and bands, with the middle half of its rows shaded."
        yield Plot("typical", caption + some, class_plots.typical(found.typical, found.classes))
    figure = class_plots.histograms(
        found.features, found.labels, found.classes, found.base.clusters
    )
    yield Plot(
        "features", f"{len(found.features)} of the features, on training rows.{some}", figure
    )


def _errors(found: Explanation) -> Iterator[Block]:
    yield Heading("Errors")
    figure = grids.confusions({"Validation": found.base.confusion}, found.classes)
    yield Plot("confusion", "Which classes are taken for which.", figure)
    if found.bits and found.bits.by_length:
        yield _error_table("Bit length", {str(n): c for n, c in found.bits.by_length.items()})
    if found.by_margin:
        yield _error_table("Distance from the threshold", found.by_margin)


def _error_table(what: str, groups: Mapping[str, Confusion]) -> Table:
    rows = [
        [
            Cell(name),
            *map(count, (c.rows, c.rows - int(c.counts.trace()))),
            percent(1 - c.accuracy),
            Cell(interval(1 - c.interval[1], 1 - c.interval[0]), 1 - c.accuracy),
        ]
        for name, c in groups.items()
    ]
    headers = [what, "Rows", "Errors", "Errors %", "95% interval"]
    return Table(headers, rows, f"Validation errors by {what.lower()}.")
