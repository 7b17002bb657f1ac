"""Overrides as text, for the layers that name settings without knowing Hydra."""

Point = tuple[str, ...]  # the overrides of one job


def key_of(override: str) -> str:
    return override.lstrip("+~").partition("=")[0]


def is_about_science(override: str) -> bool:
    """False for the overrides that say where and how to run, and cannot change a result."""
    top = key_of(override).replace("/", ".").partition(".")[0]
    return top not in ("hydra", "tracking", "resume")


def is_hydras(override: str) -> bool:
    return key_of(override).startswith(("hydra.", "hydra/"))
