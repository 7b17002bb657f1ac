"""How options are named, found and given their settings, without Hydra."""
