"""Tasks: which inputs there are, and their labels."""
