"""Features: each band is summarised in a few numbers."""
