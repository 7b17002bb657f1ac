"""What an explanation says, in sentences."""

from collections.abc import Iterator, Mapping
from typing import TypeVar

from parity_bench.report.plots import Estimate
from parity_bench.report.table import interval, listing, p_value
from parity_bench.result.explanation import CONTROL_LEVEL, Ablation, Explanation, Variant

Key = TypeVar("Key")
PLURALS = {"bit": "bits", "band": "bands", "channel": "channels", "stretch": "stretches"}


def is_balanced(found: Explanation) -> bool:
    """Leaving out the rows that have twins may unbalance the classes."""
    counts = [found.counts, *(v.counts for part in found.all_parts for v in part.without.values())]
    return any(one.rows and one.unbalanced for one in counts)


def measure(found: Explanation) -> str:
    return f"Validation {'balanced ' * is_balanced(found)}accuracy"


def estimates(found: Explanation, variants: Mapping[Key, Variant]) -> dict[Key, Estimate]:
    balanced = is_balanced(found)
    return {key: Estimate.of(v.counts, balanced) for key, v in variants.items() if v.loss}


def conclusions(found: Explanation) -> list[str]:
    control, counts = found.control, found.counts
    if not counts.balanced_accuracy >= 0:
        return ["Too few validation rows lack a twin in training, so nothing can be attributed."]
    base = Estimate.of(counts, is_balanced(found))
    rows = f" on the {counts.rows:,} rows without a twin in training" * bool(found.base.unseen)
    sentences = [
        f"{measure(found)} is {base.value:.2%} {interval(base.low, base.high)}{rows}. "
        f"{control.shuffles:,} shuffles of the labels give {control.mean:.2%} "
        f"{interval(control.low, control.high)}, and p = {p_value(control.p).text}."
    ]
    if control.p >= CONTROL_LEVEL:
        limit = f"That is not clearly above chance (p under {CONTROL_LEVEL})"
        return [*sentences, f"{limit}, so there is nothing to attribute."]
    sentences += [" ".join(_about(found, parts)) for parts in found.all_parts]
    if found.bits and (moved := estimates(found, found.bits.moved)):
        low, high = (pick(moved, key=lambda index: moved[index].value) for pick in (min, max))
        sentences.append(
            f"With the lowest bit elsewhere in the signal, it ranges from {moved[low].value:.2%} "
            f"(index {low}) to {moved[high].value:.2%} (index {high})."
        )
    return [sentence.replace("p = <", "p < ") for sentence in sentences]


def _about(found: Explanation, parts: Ablation) -> Iterator[str]:
    """A result rests on a part whose loss clearly takes over half of its margin above chance."""
    noun, nouns, losses = parts.noun, PLURALS[parts.noun], parts.losses
    without, alone = estimates(found, parts.without), estimates(found, parts.alone)
    verb = "masking" if noun == "bit" else "leaving out"

    def called(name: str) -> str:
        return name if noun == "band" else f"{'samples' if noun == 'stretch' else noun} {name}"

    margin = found.counts.balanced_accuracy - found.counts.chance
    if needed := [name for name, loss in losses.items() if loss > margin / 2]:
        which = (
            f"one {noun}" if len(needed) == 1 else f"{len(needed)} {nouns} ({', '.join(needed)})"
        )
        which = listing(needed) if noun == "band" else which
        left = without[needed[0]].value
        yield f"It rests on {which}: {verb} {called(needed[0])} leaves {left:.2%}."
    if len(losses) > len(needed) or len(losses) > 1:
        costs = [f"{called(name)} ({100 * loss:.1f})" for name, loss in losses.items()]
        yield f"The {nouns} that matter, by the points that {verb} each costs: {listing(costs, 8)}."
    if others := [
        v.loss.high for name, v in parts.without.items() if v.loss and name not in losses
    ]:
        yield (
            f"No {'other' if losses else 'single'} {noun} is clearly needed, though {verb} one may "
            f"cost up to {100 * max(0, *others):.1f} points."
        )
    if unknown := [called(name) for name in parts.without if name not in without]:
        yield f"Without {listing(unknown)}, too few rows lack a twin in training to give a figure."
    if alone:
        best = max(alone, key=lambda name: alone[name].value)
        yield f"The best {noun} alone, {called(best)}, gives {alone[best].value:.2%}."
