"""From overrides to the objects of the pipeline."""
