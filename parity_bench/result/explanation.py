"""What `explain` finds. Every figure comes from training and validation rows."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from parity_bench.compute.arrays import Floats, Labels
from parity_bench.result import paired
from parity_bench.result.confusion import Confusion
from parity_bench.result.evaluation import Evaluation

# Stricter than for one comparison, since a whole page of conclusions hangs on it.
CONTROL_LEVEL = 0.005


@dataclass(frozen=True)
class Variant:
    """The configuration with one thing changed, and fitted anew.

    `loss` is the unchanged configuration's lead. Twins with opposite labels can take a variant far
    below chance, which says nothing more, so the loss stops at chance.
    """

    counts: Confusion
    unseen: Confusion | None
    loss: paired.Difference | None

    @property
    def below_chance(self) -> bool:
        return self.counts.balanced_accuracy < self.counts.chance


@dataclass(frozen=True)
class Ablation:
    """Parts of one kind, such as bits or bands, each left out in turn and perhaps used alone.

    `meanings` says what a part is, where its name does not: its bands, frequencies or seconds.
    """

    noun: str
    without: Mapping[str, Variant]
    alone: Mapping[str, Variant]
    meanings: Mapping[str, str] = field(default_factory=dict)

    @cached_property
    def losses(self) -> dict[str, float]:
        """What leaving out a part costs, largest first, for those where that is clear."""
        tested = {name: v.loss for name, v in self.without.items() if v.loss}
        adjusted = paired.adjusted([loss.p for loss in tested.values()])
        clear = [n for n, p in zip(tested, adjusted, strict=True) if p < paired.ALPHA]
        ordered = sorted(clear, key=lambda name: -tested[name].value)
        return {name: tested[name].value for name in ordered if tested[name].value > 0}

    @property
    def best_alone(self) -> str:
        return max(self.alone, key=lambda name: self.alone[name].counts.balanced_accuracy)


@dataclass(frozen=True)
class Control:
    """Balanced accuracy under many shuffles of the scored labels: its mean and its middle 95%."""

    mean: float
    low: float
    high: float
    p: float
    shuffles: int


@dataclass(frozen=True, eq=False)
class BitDetails:
    """For integers in binary."""

    masked: Ablation
    moved: Mapping[int, Variant]  # by the other signal index that the lowest bit is swapped with
    weights: Mapping[str, Floats]  # each bit's share of a band's sensitivity
    by_length: Mapping[int, Confusion]


@dataclass(frozen=True, eq=False)
class Explanation:
    """The validation result of a configuration, and of its variants.

    `typical` holds, for the signal and some bands, the quartiles of each class's rows as classes ×
    3 × samples.
    """

    base: Evaluation
    classes: Sequence[str]
    control: Control
    parts: Sequence[Ablation]
    by_margin: Mapping[str, Confusion]
    typical: Mapping[str, Floats]
    features: Mapping[str, Floats]
    labels: Labels
    bits: BitDetails | None = None

    @property
    def all_parts(self) -> list[Ablation]:
        return [self.bits.masked, *self.parts] if self.bits else list(self.parts)
