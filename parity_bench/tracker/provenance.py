"""What a run was made with."""

import platform
import subprocess
from functools import cache
from importlib.metadata import version
from pathlib import Path

NUMERICAL = ("numpy", "scipy", "scikit-learn", "pywavelets", "gmpy2")
_OTHERS = ("parity-bench", "hydra-core", "mlflow", "pandas")


@cache
def versions(packages: tuple[str, ...]) -> dict[str, str]:
    """From the installed metadata, since `pywt.__version__` can be wrong."""
    return {package: version(package) for package in packages}


def version_tags() -> dict[str, str]:
    found = {"python": platform.python_version()} | versions(_OTHERS + NUMERICAL)
    return {f"version.{package}": number for package, number in found.items()}


def provenance(root: Path) -> dict[str, str]:
    """Versions, and the commit of the working directory or else of this package's checkout."""
    tags = version_tags()
    for folder in (root, Path(__file__).parent):
        if commit := _git(folder, "rev-parse", "--verify", "HEAD"):
            changes = _git(folder, "status", "--porcelain", "--untracked-files=no")
            return tags | {"git.commit": commit, "git.dirty": str(bool(changes)).lower()}
    return tags


def _git(folder: Path, *arguments: str) -> str:
    command = ["git", "--no-optional-locks", "-c", "core.fsmonitor=false", *arguments]
    try:
        return subprocess.check_output(
            command, cwd=folder, text=True, stderr=subprocess.DEVNULL
        ).strip()
    except (OSError, subprocess.CalledProcessError):
        return ""
