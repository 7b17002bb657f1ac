"""Running jobs, for the commands and for the Python API alike."""
