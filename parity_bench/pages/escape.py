"""Keep users' text as text in Markdown and LaTeX. Jinja does the same for HTML."""

import re

from parity_bench.pages.table import Cell, one_line

# Brackets and underscores are markup only in some places. A colon or a dot can make a link.
_MARKDOWN = re.compile(r"[\\`*<>|&~$#@]|\](?=[(\[:])|(?<![^\W_])_|_(?![^\W_])|:(?=\S)|(?<=www)\.")
_LATEX = {character: "\\" + character for character in "#$%&_{}"} | {
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "`": r"\textasciigrave{}",
    "±": r"$\pm$",
    "†": r"\dag{}",
    "‡": r"\ddag{}",
    # After a line break these would be its arguments, and two hyphens would be a dash.
    "[": "{[}",
    "]": "{]}",
    "*": "{*}",
    "-": "{-}",
}
# Those, and any character that pdfLaTeX cannot set without further packages.
_NOT_LATEX = re.compile(f"[{re.escape(''.join(_LATEX))}]|[^ -~À-ÏÑ-Ýß-ïñ-ýÿ]")


def markdown(text: str | Cell) -> str:
    if isinstance(text, Cell) and text.code and not set(text.text) & set("`|"):
        return f"`{one_line(text.text)}`"
    return _MARKDOWN.sub(r"\\\g<0>", one_line(text.text if isinstance(text, Cell) else text))


def anchor(heading: str) -> str:
    """The id that GitHub gives a heading."""
    return re.sub(r"[^\w\- ]", "", one_line(heading).lower()).replace(" ", "-")


def latex(text: str) -> str:
    return _NOT_LATEX.sub(lambda c: _LATEX.get(c[0]) or f"(U+{ord(c[0]):04X})", one_line(text))
