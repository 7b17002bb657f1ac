"""Overrides as text, for the layers that name settings without knowing Hydra."""


def key_of(override: str) -> str:
    return override.lstrip("+~").partition("=")[0]
