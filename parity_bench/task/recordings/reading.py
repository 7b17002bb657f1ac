"""The settings that say how recordings are read, before any is cut."""

from collections.abc import Sequence
from dataclasses import dataclass

from parity_bench.errors import check_rate
from parity_bench.task.names import LABELS, as_list, fold
from parity_bench.task.source import Keys


@dataclass(frozen=True)
class Reading:
    """The user's settings. `like` are the channels that a fitted model needs."""

    path: str
    fields: tuple[str, ...]
    keys: Keys
    channels: tuple[str, ...]
    rate: float | None
    events: str | None
    like: tuple[str, ...] = ()

    @classmethod
    def of(
        cls,
        path: object,
        fields: object,
        label: object,
        group: object,
        channels: object,
        rate: object,
        events: object,
    ) -> "Reading":
        events = None if events is None else str(events)
        return cls(
            str(path),
            _texts(fields),
            Keys(label, group),
            _texts(channels),
            check_rate(rate),
            events,
        )

    @property
    def roles(self) -> list[str]:
        """The columns that task.label and task.group name."""
        return [fold(name) for name in (self.keys.label, *self.keys.groups) if name is not None]

    def label_among(self, names: Sequence[str]) -> str | None:
        wanted = LABELS[:-1] if self.keys.label is None else [fold(self.keys.label)]
        return next((name for own in wanted for name in names if fold(name) == own), None)


def _texts(value: object) -> tuple[str, ...]:
    if value is None:
        return ()
    return tuple(map(str, as_list(value)))
