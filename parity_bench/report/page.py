"""A page is a list of blocks. `report`, `reproduce` and `explain` all render theirs here."""

import base64
import io
import textwrap
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from math import ceil

from jinja2 import Environment, PackageLoader, StrictUndefined, select_autoescape
from matplotlib import rc_context
from matplotlib.figure import Figure

from parity_bench.report import escape
from parity_bench.report.canvas import STYLE
from parity_bench.report.table import Table

_LATEX_ROWS, _LATEX_CHARACTERS = 26, 125
_TEMPLATES = Environment(
    loader=PackageLoader("parity_bench.report"),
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
    """A figure, saved under `figures/<name>` as PNG and PDF. A `warning` is drawn into it."""

    name: str
    caption: str
    figure: Figure
    warning: str = ""

    @cached_property
    def files(self) -> dict[str, bytes]:
        files = {}
        with rc_context(STYLE):
            if self.warning:
                self.figure.text(
                    0.5, 0, textwrap.fill(self.warning, 110), ha="center", va="top", color="#B00020"
                )
            for suffix in ("png", "pdf"):
                buffer = io.BytesIO()
                self.figure.savefig(
                    buffer, format=suffix, bbox_inches="tight" if self.warning else None
                )
                self.figure.set_layout_engine("none")  # laying out again would double the time
                files[suffix] = buffer.getvalue()
        return files


# A string is a paragraph, and a list of strings a list of findings.
Block = Heading | Contents | Table | Plot | str | list[str]


def render(stem: str, title: str, blocks: Sequence[Block]) -> dict[str, bytes]:
    """The page as HTML and Markdown, and its figures, by relative path."""
    files = {
        f"figures/{block.name}.{suffix}": content
        for block in blocks
        if isinstance(block, Plot)
        for suffix, content in block.files.items()
    }
    for suffix in ("html", "md"):
        text = _TEMPLATES.get_template(f"page.{suffix}").render(title=title, blocks=blocks)
        files[f"{stem}.{suffix}"] = text.encode()
    return files


def render_markdown(blocks: Sequence[Block]) -> bytes:
    return _TEMPLATES.get_template("page.md").render(title="", blocks=blocks).lstrip().encode()


def render_latex(tables: Sequence[Table]) -> bytes:
    """A table is cut into pieces that each fit an article's page, even at 12 points."""
    pieces: list[Table] = []
    for table in tables:
        size = ceil(len(table.rows) / ceil(len(table.rows) / _LATEX_ROWS))
        caption, label = table.caption, table.label
        for part in table.narrowed(_LATEX_CHARACTERS):
            for first in range(0, len(part.rows), size):
                rows = part.rows[first : first + size]
                marked = [row - first for row in table.marked]
                pieces.append(Table(part.headers, rows, caption, part.keys, marked, label))
                caption = "Continued."
                label = ""
    return _TEMPLATES.get_template("tables.tex").render(tables=pieces).encode()
