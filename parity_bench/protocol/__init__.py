"""Protocols: which rows a model is fitted on, and which it is scored on."""
