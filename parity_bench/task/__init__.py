"""Tasks: which integers there are, and their labels."""
