"""What an explanation says, in sentences."""

from collections.abc import Iterator, Mapping
from typing import TypeVar

from parity_bench.pages.plots import Estimate
from parity_bench.pages.table import interval, listing, p_value, unseen_text
from parity_bench.result.confusion import Confusion
from parity_bench.result.explanation import CONTROL_LEVEL, Ablation, Explanation, Variant

Key = TypeVar("Key")
NO_BETTER = "no better than chance"
PLURALS = {
    "bit": "bits",
    "block": "blocks",
    "band": "bands",
    "channel": "channels",
    "stretch": "stretches",
}


def measure(found: Explanation) -> str:
    return f"Validation {'balanced ' if found.base.confusion.unbalanced else ''}accuracy"


def estimates(found: Explanation, variants: Mapping[Key, Variant]) -> dict[Key, Estimate]:
    """One that is below chance stands at chance, with no interval."""
    counts = found.base.confusion
    at_chance = Estimate(counts.chance, counts.chance, counts.chance, NO_BETTER)
    return {
        k: at_chance if v.below_chance else Estimate.of(v.counts, counts.unbalanced)
        for k, v in variants.items()
    }


def conclusions(found: Explanation) -> list[str]:
    control = found.control
    counts = found.base.confusion
    base = Estimate.of(counts, counts.unbalanced)
    p = p_value(control.p).text.replace("<", "under ")
    sentences = [
        f"{measure(found)} is {base.value:.2%} "
        f"{interval(base.low, base.high)}{_on_unseen(found, found.base.unseen)}. "
        f"{control.shuffles:,} shuffles of the labels give {control.mean:.2%} "
        f"{interval(control.low, control.high)}, and p is {p}."
    ]
    if control.p >= CONTROL_LEVEL:
        limit = f"That is not clearly above chance (p under {CONTROL_LEVEL})"
        return [*sentences, f"{limit}, so there is nothing to attribute."]
    for parts in found.all_parts:
        said = _about_blocks if parts.noun == "block" else _about
        sentences.append(" ".join(said(found, parts)))
    if found.bits and (moved := estimates(found, found.bits.moved)):
        low, high = (pick(moved, key=lambda index: moved[index].value) for pick in (min, max))
        sentences.append(
            f"With the lowest bit elsewhere in the signal, it ranges from {_said(moved[low])} "
            f"(index {low}) to {_said(moved[high])} (index {high})."
        )
    return sentences


def _said(estimate: Estimate) -> str:
    return estimate.text or f"{estimate.value:.2%}"


def _on_unseen(found: Explanation, unseen: Confusion | None) -> str:
    if unseen is None:
        return ""
    score = unseen.score(found.base.confusion.unbalanced)
    return f" ({unseen_text(score, unseen.rows, '% on rows without a twin in training')})"


def _about_blocks(found: Explanation, blocks: Ablation) -> Iterator[str]:
    """Blocks are few, so each gets a sentence."""
    alone = estimates(found, blocks.alone)
    for name, without in blocks.without.items():
        said = (
            f"The block {name} alone {'is' if alone[name].text else 'gives'} {_said(alone[name])}"
        )
        if loss := without.loss:
            points = (
                f"{100 * loss.value:+.1f} points [{100 * loss.low:+.1f}, {100 * loss.high:+.1f}]"
            )
            said += f", and adds {points} to the others"
        yield f"{said}."
    if not blocks.losses:
        yield "No single block is clearly needed."


def _about(found: Explanation, parts: Ablation) -> Iterator[str]:
    """A result rests on a part whose loss clearly takes over half of its margin above chance."""
    noun = parts.noun
    nouns = PLURALS[parts.noun]
    losses = parts.losses
    verb = "masking" if noun == "bit" else "leaving out"

    def called(name: str) -> str:
        word = {"band": "", "stretch": "samples " if " to " in name else "sample "}.get(
            noun, f"{noun} "
        )
        return word + name + (f" ({parts.meanings[name]})" if name in parts.meanings else "")

    margin = found.base.confusion.balanced_accuracy - found.base.confusion.chance
    if needed := [name for name, loss in losses.items() if loss > margin / 2]:
        which = (
            f"one {noun}" if len(needed) == 1 else f"{len(needed)} {nouns} ({', '.join(needed)})"
        )
        left = estimates(found, parts.without)[needed[0]]
        leaves = (
            f"it {NO_BETTER}"
            if left.text
            else _said(left) + _on_unseen(found, parts.without[needed[0]].unseen)
        )
        yield (
            f"It rests on {listing(needed) if noun == 'band' else which}: {verb} "
            f"{called(needed[0])} leaves {leaves}."
        )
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
    if parts.alone:
        best = estimates(found, parts.alone)[parts.best_alone]
        yield (
            f"The best {noun} alone, {called(parts.best_alone)}, {'is' if best.text else 'gives'} "
            f"{_said(best)}."
        )
    if noun == "channel" and next(iter(parts.without)).split()[0] == "0":
        yield "Channels are counted from 0."
