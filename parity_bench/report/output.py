"""Write a page's files into a folder, replacing only what parity-bench wrote there."""

import base64
import hashlib
import json
import os
import re
import tempfile
from collections.abc import Collection, Iterable, Mapping
from pathlib import Path

from parity_bench.errors import InputError

# How the files of release 0.1.0 begin. It kept no list of them.
_FIRST_PAGE = re.compile(
    r"<!doctype html>.*img-src data:; style-src 'unsafe-inline'.*"
    r"<title>(Report: |Explanation: |Both studies, recomputed<)",
    re.DOTALL,
)
_FIRST_TABLES = {
    "report": {
        "runs.csv": "\ufeffgroup,rank,name,",
        "pairs.csv": "\ufeffgroup,first,second,test,difference,ci_low,ci_high,p,p_holm",
        "runs.tex": "% Compiles alone, or through \\input in a paper that loads booktabs",
    },
    "reproduce": {"reproduce.csv": "\ufeffstudy,figure,published,recomputed,ci_low,"},
}


def write(folder: Path, stem: str, files: Mapping[str, bytes], keep: Collection[str] = ()) -> Path:
    """Replace an earlier page only once the new one is whole. Returns the HTML file.

    A hidden file lists what was written, with fingerprints. A file that is not on that list, or
    that was edited since, is the user's. Our earlier files go, but for those to `keep`.
    """
    listing = _listing(folder, stem)
    try:
        ours = check(folder, stem, files)
        new = {name: ours[name] for name in keep if name in ours}
        new |= {name: _digest(content) for name, content in files.items()}
        folder.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=folder) as scratch:
            staged = {name: Path(scratch, str(index)) for index, name in enumerate(files)}
            for name, content in files.items():
                staged[name].write_bytes(content)
            # Both versions are listed first, so that a kill leaves no file that looks foreign.
            _save(listing, Path(scratch), [*ours.items(), *new.items()])
            for name in ours.keys() - new.keys():
                (folder / name).unlink()
            for name, path in staged.items():
                (folder / name).parent.mkdir(exist_ok=True)
                path.replace(folder / name)
            _save(listing, Path(scratch), list(new.items()))
    except OSError as error:
        raise InputError(f"Cannot write to {folder}: {error.strerror}. Change --out.") from None
    return folder / f"{stem}.html"


def _listing(folder: Path, stem: str) -> Path:
    return folder / f".parity-bench-{stem}.json"


def check(folder: Path, stem: str, names: Iterable[str]) -> dict[str, str]:
    """Refuse names that the user's files have. Returns our files with their fingerprints."""
    listing = _listing(folder, stem)
    ours = _listed(folder, listing) if listing.exists() else _first_release(folder, stem)
    taken = [name for name in names if name not in ours and os.path.lexists(folder / name)]
    if taken:
        more = f" and {len(taken) - 4} more" if len(taken) > 4 else ""
        raise InputError(
            f"{folder} holds {', '.join(taken[:4])}{more}, which parity-bench did not write or "
            "which changed since. Nothing was written. Move them away, or change --out."
        )
    return ours


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def _save(listing: Path, scratch: Path, entries: list[tuple[str, str]]) -> None:
    (scratch / "listing").write_text(json.dumps(entries, indent=0))
    (scratch / "listing").replace(listing)


def _content(folder: Path, name: str) -> bytes:
    """Empty for anything but a plain file inside the folder."""
    path = folder / name
    inside = path.resolve().is_relative_to(folder.resolve())
    return path.read_bytes() if inside and path.is_file() and not path.is_symlink() else b""


def _listed(folder: Path, listing: Path) -> dict[str, str]:
    try:
        entries = json.loads(listing.read_bytes())
        found = ((name, digest, _content(folder, name)) for name, digest in entries)
        return {name: digest for name, digest, own in found if own and _digest(own) == digest}
    except (ValueError, TypeError):
        return {}


def _first_release(folder: Path, stem: str) -> dict[str, str]:
    """Its HTML page vouches for the Markdown and the figures, which it holds a second time."""

    def text(name: str) -> str:
        return _content(folder, name).decode(errors="replace")

    html, markdown = text(f"{stem}.html"), text(f"{stem}.md")
    if not _FIRST_PAGE.match(html[:2000]) or 'name="generator"' in html[:2000]:
        return {}
    names = [f"{stem}.html"]
    names += [n for n, start in _FIRST_TABLES.get(stem, {}).items() if text(n).startswith(start)]
    prose = re.sub(r"(?m)^!\[[\w-]+\]\(figures/[\w-]+\.png\)$", "", markdown)
    if markdown and set(re.findall("[A-Za-z0-9]+", prose)) <= set(re.findall("[A-Za-z0-9]+", html)):
        names.append(f"{stem}.md")
    for name in (f"figures/{path.stem}" for path in folder.glob("figures/*.png")):
        picture = base64.b64encode(_content(folder, f"{name}.png")).decode()
        if f'base64,{picture}"' in html:
            names.append(f"{name}.png")
            if b"Matplotlib" in _content(folder, f"{name}.pdf"):
                names.append(f"{name}.pdf")
    return {name: _digest(_content(folder, name)) for name in names}
