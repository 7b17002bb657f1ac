"""A page that has been written."""

import html
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path


@dataclass(frozen=True)
class Written:
    """A page, which shows in a notebook.

    Attributes
    ----------
    path
        Its HTML file.
    findings
        The sentences that it opens with.
    summary
        What was written, as the command prints it.
    """

    path: Path
    findings: Sequence[str]
    summary: str = field(repr=False)
    content: bytes = field(repr=False)

    def _repr_html_(self) -> str:
        """In a frame, which keeps its styles from the notebook's."""
        page = html.escape(self.content.decode())
        style = "width: 100%; height: 80vh; border: 0"
        return f'<iframe sandbox="allow-scripts" style="{style}" srcdoc="{page}"></iframe>'
