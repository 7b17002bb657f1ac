"""Encodings: an integer becomes a signal of bits."""
