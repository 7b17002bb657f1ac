"""How a score depends on the settings: each setting's effect, and heat maps.

`rows` is a view of the long table or of a search's table, with one row for each configuration.
"""

from collections.abc import Iterator, Sequence
from functools import partial
from statistics import fmean

import pandas as pd

from parity_bench.pages import grids, plots, terms
from parity_bench.pages.page import Plot
from parity_bench.pages.pivot import Pivot
from parity_bench.pages.table import listing
from parity_bench.result.comparison import natural
from parity_bench.result.effects import UNSET, Effect, effects

# The most that a plot shows.
_VALUES = 16
_SETTINGS = 6
_PANELS = 6
_ROWS = 40


def effects_in(rows: pd.DataFrame, keys: Sequence[str]) -> list[Effect]:
    records = rows[list(keys)].to_dict("records") if keys else [{}] * len(rows)
    settings = [{str(k): v for k, v in own.items() if isinstance(v, str)} for own in records]
    return effects(settings, rows.value.tolist(), keys)


def settings_that_matter(found: Sequence[Effect], measure: str, clear: bool) -> list[str]:
    """`clear` says that a test has told some of the configurations apart."""
    if not found or found[0].span < 1e-9:
        return []
    spans = listing([f"{effect.key} by {100 * effect.span:.2f}" for effect in found], 8)
    sentence = (
        f"On average, changing one setting from its worst value to its best moves the {measure}, "
        f"in points: {spans}."
    )
    if not clear:
        return [f"{sentence} No test confirms that: it is noise, or the data are too few."]
    leads = {value: fmean(own) for value, own in found[0].leads().items()}
    best, worst = (
        listing([value for value, lead in leads.items() if abs(lead - end) < 1e-9], 3)
        for end in (max(leads.values()), min(leads.values()))
    )
    extremes = f"best {found[0].key} was {best}, and the worst was {worst}"
    if len(leads) < found[0].values:
        return [f"{sentence} Among the runs that differ in nothing else, the {extremes}."]
    return [f"{sentence} The {extremes}."]


def effects_plot(found: Sequence[Effect], measure: str, prefix: str) -> Iterator[Plot]:
    shown = {effect.key: list(effect.leads().items()) for effect in found[:_SETTINGS]}
    caption = (
        "The effect of each setting. A dot is one run against the runs that differ from it in that "
        "setting alone, and a bar is the mean."
    )
    half = _VALUES // 2
    if any(len(leads) > _VALUES for leads in shown.values()):
        caption += f" Of many values, the best and worst {half} are shown."
    if shown:
        ends = {key: dict(leads[:half] + leads[-half:]) for key, leads in shown.items()}
        yield Plot(f"{prefix}-effects", caption, partial(plots.effects, ends, measure))


def heat_map(rows: pd.DataFrame, keys: Sequence[str], measure: str, name: str) -> Iterator[Plot]:
    """By the two settings with the most values, in a panel for each value of a third.

    Any other setting is held at the values that most runs have, which leaves out strays. Only as
    many rows are drawn as can be read in print.
    """
    if len(keys) < 2 or rows.empty:
        return
    drawn = rows.assign(**{key: rows[key].fillna(UNSET) for key in keys})
    repeated = {key: int((drawn[key].value_counts() > 1).sum()) for key in keys}
    down, along, *rest = sorted(keys, key=lambda key: (-repeated[key], -drawn[key].nunique()))
    small = drawn[down].nunique() * drawn[along].nunique() <= 2 * _ROWS
    facets = [key for key in rest[:1] if 1 < repeated[key] <= _PANELS and small]
    caption = f"{measure}, from chance (white) to 100."
    if held := rest[len(facets) :]:
        counts = drawn[held].value_counts(sort=False)
        usual = counts.index[int(counts.argmax())]
        drawn = drawn[(drawn[held] == list(usual)).all(axis=1)]
        caption += f" At {listing([f'{k}={v}' for k, v in zip(held, usual, strict=True)])}."
    if drawn[down].nunique() > _ROWS:
        drawn = drawn[drawn[down].isin(drawn.groupby(down).value.max().nlargest(_ROWS).index)]
        caption += f" These {_ROWS} rows have the highest figures."
    drawn = drawn.assign(panel=f"{facets[0]}=" + drawn[facets[0]] if facets else "")
    drawn = drawn[drawn.panel.duplicated(keep=False)]
    if drawn[down].nunique() < 2 or drawn[along].nunique() < 2:
        return
    whole = Pivot(drawn, [down], [along])
    panels = {}
    for title in sorted(drawn.panel.unique(), key=natural):
        pivot = Pivot(drawn[drawn.panel == title], [down], [along])
        pivot.rows = whole.rows
        pivot.columns = whole.columns
        panels[title] = pivot.grid()
    if len(drawn) < len(rows):
        caption += f" {len(rows) - len(drawn):,} of {len(rows):,} are not drawn."
    if drawn.share.notna().any():
        caption += " In parentheses: unseen rows."
    figure = partial(grids.heat_maps, panels, (down, along), measure, (rows.chance.min(), 1))
    yield Plot(name, caption, figure, terms.leak_warning(drawn))
