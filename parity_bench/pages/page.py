"""A page is a list of blocks. `report`, `reproduce` and `explain` all render theirs here."""

import base64
import io
import textwrap
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass
from math import ceil

from jinja2 import Environment, PackageLoader, StrictUndefined, select_autoescape
from matplotlib import rc_context
from matplotlib.figure import Figure
from PIL import Image

from parity_bench.compute.forks import in_background
from parity_bench.compute.parallel import workers
from parity_bench.pages import escape
from parity_bench.pages.canvas import STYLE
from parity_bench.pages.table import Table

Files = dict[str, bytes]  # by relative path
_LATEX_ROWS = 26
_LATEX_CHARACTERS = 125
_TEMPLATES = Environment(
    loader=PackageLoader("parity_bench.pages"),
    autoescape=select_autoescape(["html"]),
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    keep_trailing_newline=True,
)
_TEMPLATES.filters |= {
    "md": escape.markdown,
    "tex": escape.latex,
    "anchor": escape.anchor,
    "kind": lambda block: type(block).__name__,
    "inches_high": lambda png: Image.open(io.BytesIO(png)).height / STYLE["savefig.dpi"],
    "base64": lambda content: base64.b64encode(content).decode(),
}


@dataclass(frozen=True)
class Heading:
    text: str
    level: int = 2


@dataclass(frozen=True)
class Contents:
    """Links to the main headings that follow."""


@dataclass(frozen=True)
class Plot:
    """A figure, saved under `figures/<name>` as PNG and PDF. A `warning` is drawn into it.

    `drawing` may be a function that makes the figure, in the process that then saves it.
    """

    name: str
    caption: str
    drawing: Figure | Callable[[], Figure]
    warning: str = ""

    @property
    def figure(self) -> Figure:
        return self.drawing if isinstance(self.drawing, Figure) else self.drawing()

    def files(self) -> Files:
        figure = self.figure
        files = {}
        with rc_context(STYLE):
            # Laid out once, here. With a layout engine, savefig would draw each format twice.
            figure.set_dpi(STYLE["savefig.dpi"])
            if engine := figure.get_layout_engine():
                engine.execute(figure)
            figure.set_layout_engine(None)
            if self.warning:
                text = textwrap.fill(self.warning, 110)
                figure.text(0.5, 0, text, ha="center", va="top", color="#B00020")
            for suffix in ("png", "pdf"):
                buffer = io.BytesIO()
                figure.savefig(buffer, format=suffix, bbox_inches="tight" if self.warning else None)
                files[f"figures/{self.name}.{suffix}"] = buffer.getvalue()
        return files


# A string is a paragraph, and a list of strings a list of findings.
Block = Heading | Contents | Table | Plot | str | list[str]


def render(stem: str, title: str, blocks: Sequence[Block]) -> Files:
    """The page as HTML and Markdown, and its figures, by relative path."""
    with saving(blocks) as figures:
        return render_with(figures, stem, title, blocks)


def saving(blocks: Iterable[Block]) -> AbstractContextManager[Iterator[Files]]:
    """Start to save the plots among the blocks, in processes: Matplotlib is not thread-safe."""
    return in_background([block.files for block in blocks if isinstance(block, Plot)], workers())


def render_with(figures: Iterable[Files], stem: str, title: str, blocks: Sequence[Block]) -> Files:
    """Like `render`, for a page whose `figures` are already being saved."""
    files = {f"{stem}.md": render_markdown(blocks, title)}
    for saved in figures:
        files |= saved
    html = _TEMPLATES.get_template("page.html").render(title=title, blocks=blocks, files=files)
    return files | {f"{stem}.html": html.encode()}


def render_markdown(blocks: Sequence[Block], title: str = "") -> bytes:
    return _TEMPLATES.get_template("page.md").render(title=title, blocks=blocks).lstrip().encode()


def render_latex(tables: Sequence[Table]) -> bytes:
    """A table is cut into pieces that each fit an article's page, even at 12 points."""
    pieces: list[Table] = []
    for table in tables:
        size = ceil(len(table.rows) / ceil(len(table.rows) / _LATEX_ROWS))
        caption = table.caption
        label = table.label
        for part in table.narrowed(_LATEX_CHARACTERS):
            for first in range(0, len(part.rows), size):
                rows = part.rows[first : first + size]
                marked = [row - first for row in table.marked]
                pieces.append(Table(part.headers, rows, caption, part.keys, marked, label))
                caption = "Continued."
                label = ""
    return _TEMPLATES.get_template("tables.tex").render(tables=pieces).encode()
