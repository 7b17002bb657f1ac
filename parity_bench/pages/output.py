"""Write a page's files into a folder, replacing only what parity-bench wrote there."""

import hashlib
import json
import os
import tempfile
from collections.abc import Collection, Iterable, Mapping
from pathlib import Path

from parity_bench.errors import InputError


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
    ours = _listed(folder, listing) if listing.exists() else {}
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
