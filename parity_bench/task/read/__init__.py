"""Readers. Each format gives a `Source`, and `files.py` chooses among them."""
