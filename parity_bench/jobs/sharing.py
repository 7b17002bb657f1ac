"""The points of a search share the features that they have in common."""

from collections import defaultdict
from collections.abc import Hashable, Sequence
from dataclasses import replace
from threading import Condition

from cachetools import LRUCache, cached

from parity_bench.compute.arrays import Floats
from parity_bench.compute.limits import LEVEL
from parity_bench.config.job import Job
from parity_bench.config.settings import Settings
from parity_bench.features.extractor import Extractor
from parity_bench.task.inputs import Inputs

_DECIDING = ("task", "data", "encoding", "transform", "feature", "symbolic", "wavelet", "boundary")


def family_of(settings: Settings) -> str:
    """Equal for points whose features can differ by their level and their bands alone."""
    return repr([settings.given, *map(settings.values.get, _DECIDING)])


class SharedFeatures:
    """One cascade serves all the levels of a family, where the transform has `every_level`."""

    def __init__(self, grid: Sequence[Settings]) -> None:
        self._levels: dict[str, set[int]] = defaultdict(set)
        for settings in grid:
            if isinstance(level := settings.values["level"], int) and 0 < level <= LEVEL:
                self._levels[family_of(settings)].add(level)
        self._whole = cached(LRUCache(2), _key, condition=Condition())(_every_level)

    def of(self, job: Job, inputs: Inputs) -> Floats:
        """What `job.extractor(inputs)` gives."""
        own = job.extractor
        family = family_of(job.settings)
        levels = self._levels[family]
        # A plug-in that wraps a transform may have copied its marks.
        cascade = (
            hasattr(own.decomposition, "every_level") and not job.step("transform").fingerprint
        )
        clamped = not job.data.recorded and own.encoding.lengths(job.data.integers[:1]) is not None
        if not cascade or own.join or clamped or own.level not in levels or len(levels) < 2:
            return own(inputs)
        whole, features, _ = self._whole(family, inputs, own, max(levels))
        return features.T[whole.layout.places_of(own.layout.bands)].T


def _every_level(
    family: str, inputs: Inputs, own: Extractor, level: int
) -> tuple[Extractor, Floats, Inputs]:
    """The inputs are kept too, so that no others can take their id."""
    cascade = vars(own.decomposition)["every_level"]
    whole = replace(own, decomposition=cascade, level=level, bands="all")
    return whole, whole(inputs), inputs


def _key(family: str, inputs: Inputs, *_: object) -> Hashable:
    return family, id(inputs)
