"""How a score depends on the settings: heat maps, and the effect of each setting."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from math import nan

import numpy as np

from parity_bench.report import grids, plots
from parity_bench.report.findings import settings_that_matter
from parity_bench.report.page import Plot
from parity_bench.report.table import listing
from parity_bench.result.comparison import natural
from parity_bench.result.effects import UNSET, Effect, Params, effects

_VALUES, _SETTINGS, _PANELS, _CELLS = 16, 6, 6, 1_200


@dataclass(frozen=True)
class Measure:
    """A score for each configuration, or NaN. `unseen` is that of its rows without a twin."""

    name: str
    scores: Sequence[float]
    unseen: Sequence[float] = ()


@dataclass(frozen=True)
class Landscape:
    """Configurations and their scores. The first measure is the one that they are chosen by."""

    settings: Sequence[Params]
    keys: Sequence[str]
    measures: Mapping[str, Measure]  # by the end of their figure's name
    chance: float

    @cached_property
    def effects(self) -> list[Effect]:
        return effects(self.settings, self._first.scores, self.keys)

    def findings(self, clear: bool) -> list[str]:
        return settings_that_matter(self.effects, self._first.name.lower(), clear)

    @property
    def _first(self) -> Measure:
        return next(iter(self.measures.values()))

    def plots(self, prefix: str) -> Iterator[Plot]:
        if self.effects:
            shown = {effect.key: _ends(effect.leads()) for effect in self.effects[:_SETTINGS]}
            caption = (
                "The effect of each setting. A dot is one run against the runs that differ from "
                "it in that setting alone, and a bar is the mean."
            )
            if any(len(effect.leads()) > _VALUES for effect in self.effects[:_SETTINGS]):
                caption += f" Of many values, the best and worst {_VALUES // 2} are shown."
            yield Plot(f"{prefix}-effects", caption, plots.effects(shown, self._first.name))
        if len(self.keys) > 1:
            yield from self._heat_maps(prefix)

    def _heat_maps(self, prefix: str) -> Iterator[Plot]:
        """By the two settings with the most values, in a panel for each value of a third.

        Any other setting is held at the values that most runs have, which leaves out strays.
        """
        values = {key: [one.get(key, UNSET) for one in self.settings] for key in self.keys}
        repeated = {key: sum(n > 1 for n in Counter(own).values()) for key, own in values.items()}
        down, along, *rest = sorted(self.keys, key=lambda k: (-repeated[k], -len(set(values[k]))))
        cells = len(set(values[down])) * len(set(values[along]))
        facets = [k for k in rest[:1] if 1 < repeated[k] <= min(_PANELS, _CELLS // cells)]
        held = rest[len(facets) :]
        rows = range(len(self.settings))
        usual = Counter(tuple(values[key][at] for key in held) for at in rows).most_common(1)[0][0]
        by_panel: dict[str, list[int]] = {}
        for at in (at for at in rows if tuple(values[key][at] for key in held) == usual):
            by_panel.setdefault("".join(f"{k}={values[k][at]}" for k in facets), []).append(at)
        names = sorted((n for n, own in by_panel.items() if len(own) > 1), key=natural)[:_PANELS]
        drawn = [at for name in names for at in by_panel[name]]
        axes = [sorted({values[key][at] for at in drawn}, key=natural) for key in (down, along)]
        if min(map(len, axes)) < 2:
            return

        def cells_of(scores: Sequence[float], members: Sequence[int]) -> np.ndarray:
            grid = np.full((len(axes[0]), len(axes[1])), nan)
            for at in members:
                grid[axes[0].index(values[down][at]), axes[1].index(values[along][at])] = scores[at]
            return grid

        fixed = listing([f"{key}={value}" for key, value in zip(held, usual, strict=True)])
        remark = f" At {fixed}." * bool(fixed)
        remark += f" {len(rows) - len(drawn):,} of {len(rows):,} are not drawn." * (
            len(drawn) < len(rows)
        )
        for suffix, measure in self.measures.items():
            twins = not np.isnan(measure.unseen).all()
            found = {
                name: grids.Grid(
                    cells_of(measure.scores, by_panel[name]),
                    axes[0],
                    axes[1],
                    cells_of(measure.unseen, by_panel[name]) if twins else None,
                )
                for name in names
            }
            figure = grids.heat_maps(found, (down, along), measure.name, (self.chance, 1))
            caption = f"{measure.name}, from chance (white) to 100.{remark}"
            yield Plot(
                f"{prefix}-{suffix}", caption + " In parentheses: unseen rows." * twins, figure
            )


def _ends(leads: Mapping[str, list[float]]) -> dict[str, list[float]]:
    names = list(leads)
    kept = names if len(names) <= _VALUES else names[: _VALUES // 2] + names[-_VALUES // 2 :]
    return {name: leads[name] for name in kept}
