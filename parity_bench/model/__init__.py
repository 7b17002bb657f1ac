"""Models: features become scores, and scores a class."""
