"""The look that all plots share."""

import textwrap
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from functools import partial
from math import ceil
from typing import Any

from matplotlib import rc_context
from matplotlib.axes import Axes
from matplotlib.figure import Figure

Style = dict[str, Any]

# Okabe and Ito's colours, which colour-blind readers can tell apart. Markers differ too.
COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000")
MARKERS = "os^Dv<>"
MOST_SERIES = len(COLOURS)
STYLE: dict[Any, Any] = {
    "font.size": 9,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.titlesize": 9,
    "figure.constrained_layout.hspace": 0.08,
    "legend.frameon": False,
    "pdf.fonttype": 42,  # journals refuse Type 3 fonts
    "savefig.dpi": 180,
    "text.parse_math": False,  # a user's dollar sign is text
}
DASHED: Style = {"color": "0.3", "linestyle": "--", "linewidth": 1}
_WIDTH = 6.8
_LABEL_WIDTH = 42
_LABEL_LINES = 3


@contextmanager
def panels(
    height: float, rows: int = 1, columns: int = 1, used: int | None = None, **layout: Any
) -> Iterator[tuple[Figure, list[Axes]]]:
    with rc_context(STYLE):
        figure = Figure((_WIDTH, height), layout="constrained")
        every = list(figure.subplots(rows, columns, squeeze=False, **layout).flat)
        for spare in every[used or len(every) :]:
            spare.remove()
        yield figure, every[:used]


def gallery(
    count: int, columns: int, row_height: float, margin: float = 0
) -> AbstractContextManager[tuple[Figure, list[Axes]]]:
    """So many panels, in rows of up to `columns`."""
    rows = ceil(count / columns)
    return panels(margin + row_height * rows, rows, min(count, columns), used=count)


def short(labels: Sequence[str], width: int = _LABEL_WIDTH) -> list[str]:
    """Wrapped to a few lines. Cutting never makes two labels alike."""

    def cut(label: str) -> str:
        fill = partial(textwrap.fill, width=width, max_lines=_LABEL_LINES, placeholder=" ...")
        return "\n".join(map(fill, label.splitlines()[:_LABEL_LINES]))

    if any(cut(label).endswith(" ...") for label in labels) and len(labels) > 1:
        common = set.intersection(*(set(label.split()) for label in labels))
        labels = [
            " ".join(w for w in label.split() if w not in common) or label for label in labels
        ]
    found = list(map(cut, labels))
    counts = Counter(found)
    return [f"{text} ({n})" if counts[text] > 1 else text for n, text in enumerate(found, start=1)]
