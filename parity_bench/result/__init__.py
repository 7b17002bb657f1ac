"""Results: what a run found, and how runs compare."""
