"""How much each setting matters, from configurations that differ in that setting alone."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from statistics import fmean

import numpy as np

from parity_bench.result.run import FINGERPRINT, follows

Params = Mapping[str, str]
UNSET = "none"


@dataclass(frozen=True)
class Effect:
    """`sets` hold the scores of configurations that differ in `key` alone, by its value.

    `values` counts the values that the key has in all the configurations.
    """

    key: str
    sets: Sequence[Mapping[str, float]]
    values: int

    @property
    def span(self) -> float:
        """The mean distance from a set's worst value to its best."""
        return fmean(max(one.values()) - min(one.values()) for one in self.sets)

    def leads(self) -> dict[str, list[float]]:
        """For each value, best first, how far it lies above the level of each set that has it.

        A set's level allows for which values it has, so that incomplete sets favour none.
        """
        values = {value: at for at, value in enumerate({v: 0 for one in self.sets for v in one})}
        normal = np.zeros((len(values), len(values)))  # the normal equations of least squares
        right = np.zeros(len(values))
        for one in self.sets:
            places = [values[value] for value in one]
            scores = np.array(list(one.values()))
            normal[np.ix_(places, places)] += np.eye(len(one)) - 1 / len(one)
            right[places] += scores - scores.mean()
        effects = dict(zip(values, np.linalg.lstsq(normal, right)[0].tolist(), strict=True))
        leads = defaultdict(list)
        for one in self.sets:
            level = fmean(score - effects[value] for value, score in one.items())
            for value, score in one.items():
                leads[value].append(score - level)
        return dict(sorted(leads.items(), key=lambda item: -round(effects[item[0]], 12)))


def effects(
    settings: Sequence[Params], scores: Sequence[float], keys: Sequence[str]
) -> list[Effect]:
    """Those of the keys that some configurations differ in alone, the largest effect first."""
    found = []
    for key in keys:
        # A setting that only some values of this key have, like a wavelet, cannot be held equal.
        others = [k for k in keys if k != key and not _comes_with(k, key, settings)]
        sets: dict[tuple[str | None, ...], dict[str, list[float]]] = {}
        for one, score in zip(settings, scores, strict=True):
            members = sets.setdefault(tuple(map(one.get, others)), {})
            members.setdefault(one.get(key, UNSET), []).append(score)
        matched = [{v: fmean(s) for v, s in one.items()} for one in sets.values() if len(one) > 1]
        if matched:
            found.append(Effect(key, matched, len({one.get(key) for one in settings})))
    return sorted(found, key=lambda effect: -effect.span)


def _comes_with(other: str, key: str, settings: Sequence[Params]) -> bool:
    if key not in follows(other) or other.endswith(FINGERPRINT):
        return False
    having = {one.get(key) for one in settings if other in one}
    return any(one.get(key) not in having for one in settings)
