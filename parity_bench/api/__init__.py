"""The Python entry points. The commands share their code."""
