"""What a model keeps of the signals that it was fitted on, and holds new ones to."""

from collections.abc import Sequence
from dataclasses import dataclass

from parity_bench.errors import InputError, listed
from parity_bench.task.inputs import Signals
from parity_bench.task.names import fold


@dataclass(frozen=True)
class Layout:
    """Where a table had its label and each channel's samples, for new tables without a header."""

    width: int
    label: int
    channels: list[list[int]]


@dataclass(frozen=True)
class Shape:
    """`length` is None where the signals differed in length. `Signals` explains the others."""

    channels: int
    length: int | None
    channel_names: tuple[str, ...] = ()
    columns: tuple[str, ...] = ()
    time_axis: int = 2

    @classmethod
    def of(cls, signals: Signals) -> "Shape":
        names = signals.channel_names, signals.columns
        return cls(signals.channels, signals.length, *names, signals.time_axis)

    def check(self, signals: Signals) -> None:
        if signals.channels != self.channels:
            raise InputError(
                f"These signals have {signals.channels:,} channels, and the training signals had "
                f"{self.channels:,}. Give the same channels."
            )
        if self.length and signals.length != self.length:
            others = signals.lengths[signals.lengths != self.length]
            raise InputError(
                f"{len(others):,} of the {len(signals):,} signals have another length, such as "
                f"{others[0]:,} samples, and the training signals all had {self.length:,}. Cut or "
                "resample them to that length."
            )

    def order(self, names: Sequence[str]) -> list[int]:
        """The places of these sample columns, in the order that the training columns had."""
        known = list(map(fold, self.columns or self.channel_names))
        new = list(map(fold, names))
        shared = min(len(known), len(new))
        open_ended = self.length is None and self.channels == 1
        if not known or new == known or (open_ended and new[:shared] == known[:shared]):
            return list(range(len(new)))
        if sorted(new) != sorted(set(known)):
            faults = {"missing": set(known) - set(new), "new": set(new) - set(known)}
            said = [f"{word}: {listed(sorted(own))}" for word, own in faults.items() if own]
            raise InputError(
                f"The columns differ from the training columns ({'; '.join(said) or 'repeated'}). "
                f"Give the same ones: {listed(self.columns or self.channel_names)}."
            )
        places = {name: at for at, name in enumerate(new)}
        return [places[name] for name in known]
