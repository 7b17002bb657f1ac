"""The files of `parity-bench explain`."""

from collections.abc import Iterator, Mapping
from itertools import islice
from typing import TypeVar

import numpy as np

from parity_bench.report import page, plots
from parity_bench.report.page import Block, Heading, Plot
from parity_bench.report.plots import Estimate
from parity_bench.report.table import Cell, Table, count, interval, percent
from parity_bench.result.evaluation import Confusion
from parity_bench.result.explanation import Explanation
from parity_bench.result.run import Identity

Key = TypeVar("Key")

_HISTOGRAMS = 12
_CHANCE = 0.5


def explain_files(identity: Identity, found: Explanation) -> dict[str, bytes]:
    settings = [f"{k}={v}" for k, v in identity.params.items() if k != "protocol"]
    blocks: list[Block] = [
        f"Every figure comes from the {found.base.training_rows:,} training and "
        f"{found.base.confusion.rows:,} validation rows. Each variant is fitted anew, and bars "
        "are 95% intervals.",
        f"Settings: {', '.join(settings)}.",
        *_sections(found),
        Heading("Where the accuracy comes from"),
        [*conclusions(found), *identity.notes],
    ]
    return page.render("explain", f"Explanation: {identity.name}", blocks)


def conclusions(found: Explanation) -> list[str]:
    """A part carries the result if its loss clearly takes over half the margin above chance."""
    base, control = _estimate(found, found.base.confusion), _estimate(found, found.shuffled)
    sentences = [
        f"{_measure(found)} is {base.value:.2%} {interval(base.low, base.high)}. With shuffled "
        f"labels it is {control.value:.2%}."
    ]
    if base.low <= _CHANCE:
        return [*sentences, "That is not clearly above chance, so there is nothing to attribute."]
    half = (base.value + _CHANCE) / 2

    def needed(losses: Mapping[Key, Confusion]) -> list[Key] | None:
        """None where a loss looks large but lies within the intervals."""
        large = {k: e for k, c in losses.items() if (e := _estimate(found, c)).value < half}
        return list(large) if all(e.high < base.low for e in large.values()) else None

    sentences.append(_bits(_values(found, found.masked), needed(found.masked)))
    if alone := _values(found, found.alone):
        without, best = _values(found, found.without), max(alone, key=alone.__getitem__)
        if (bands := needed(found.without)) is None:
            verdict = "The intervals are too wide to say which bands are needed"
        else:
            verdict = f"It rests on {' and '.join(bands)}" if bands else "No single band is needed"
        sentences.append(
            f"{verdict}: the best band alone, {best}, gives {alone[best]:.2%}, and the others "
            f"without it {without[best]:.2%}."
        )
    if moved := _values(found, found.moved):
        low, high = min(moved, key=moved.__getitem__), max(moved, key=moved.__getitem__)
        sentences.append(
            f"With the lowest bit elsewhere in the signal, it ranges from {moved[low]:.2%} "
            f"(index {low}) to {moved[high]:.2%} (index {high})."
        )
    return sentences


def _bits(masked: Mapping[int, float], needed: list[int] | None) -> str:
    if needed is None:
        return (
            "The intervals are too wide to say which bits are needed: masking one leaves "
            f"{min(masked.values()):.2%} to {max(masked.values()):.2%}."
        )
    others = [value for bit, value in masked.items() if bit not in needed]
    if not needed:
        return f"No single bit is needed: masking any one leaves at least {min(others):.2%}."
    rest = f", while masking any other leaves at least {min(others):.2%}" if others else ""
    if len(needed) == 1:
        return f"It rests on one bit: masking bit {needed[0]} leaves {masked[needed[0]]:.2%}{rest}."
    return (
        f"It rests on {len(needed)} bits ({', '.join(map(str, needed))}): masking any of them "
        f"leaves at most {max(masked[bit] for bit in needed):.2%}{rest}."
    )


def _sections(found: Explanation) -> Iterator[Block]:
    measure = _measure(found)

    def estimates(counts: Mapping[Key, Confusion]) -> dict[Key, Estimate]:
        return {key: _estimate(found, value) for key, value in counts.items()}

    yield Heading("Bits")
    figure = plots.lines({"one bit masked": estimates(found.masked)}, "Masked bit", measure)
    yield Plot("masked-bits", "Each bit set to zero. Bit 0 is the lowest.", figure)
    if found.moved:
        figure = plots.lines({"lowest bit moved": estimates(found.moved)}, "Signal index", measure)
        yield Plot("bit-positions", "The lowest bit swapped with each sample.", figure)
    else:
        yield "The lowest bit can be moved only under encoding=left_pad."
    weights, bits = np.array(list(found.bit_weights.values())), list(map(str, found.masked))
    figure = plots.heat_map(weights, list(found.bit_weights), bits, ("Band", "Bit"), "Share")
    caption = "How far flipping a bit moves a band's features, as a share of that band's total."
    yield Plot("bit-weights", caption, figure)

    yield Heading("Bands and features")
    variants = {"as configured": found.base.confusion}
    variants |= {f"{band} alone": counts for band, counts in islice(found.alone.items(), 32)}
    variants |= {f"without {band}": counts for band, counts in islice(found.without.items(), 32)}
    variants["shuffled labels"] = found.shuffled
    caption = "Each band alone and left out (up to 32 bands), and a control with shuffled labels."
    yield Plot("bands", caption, plots.dots(estimates(variants), "Variant", measure))
    features = dict(islice(found.training_features.items(), _HISTOGRAMS))
    caption = f"{len(features)} of {len(found.training_features)} features, on the training rows."
    yield Plot(
        "features", caption, plots.histograms(features, found.training_labels, found.base.votes)
    )

    yield Heading("Errors")
    yield _errors("Bit length", {str(bits): c for bits, c in found.by_bit_length.items()})
    yield _errors("Distance from the threshold", found.by_distance)


def _errors(what: str, groups: Mapping[str, Confusion]) -> Table:
    rows = [
        [
            Cell(name),
            *map(count, (c.rows, c.fp, c.fn)),
            percent(1 - c.accuracy),
            Cell(interval(1 - c.interval[1], 1 - c.interval[0]), 1 - c.accuracy),
        ]
        for name, c in groups.items()
    ]
    headers = [what, "Rows", "False positives", "False negatives", "Errors %", "95% interval"]
    return Table(headers, rows, f"Validation errors by {what.lower()}.")


def _measure(found: Explanation) -> str:
    return f"Validation {'balanced ' * found.base.confusion.unbalanced}accuracy"


def _estimate(found: Explanation, counts: Confusion) -> Estimate:
    return Estimate.of(counts, balanced=found.base.confusion.unbalanced)


def _values(found: Explanation, counts: Mapping[Key, Confusion]) -> dict[Key, float]:
    return {key: _estimate(found, value).value for key, value in counts.items()}
