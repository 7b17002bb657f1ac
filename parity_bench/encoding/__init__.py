"""Encodings: inputs become real signals."""
