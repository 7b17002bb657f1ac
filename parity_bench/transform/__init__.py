"""Transforms: a batch of signals, one per row, becomes named bands of coefficients."""
