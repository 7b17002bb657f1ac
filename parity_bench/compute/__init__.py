"""Arrays in blocks, on all the cores, within the memory and the stated limits."""
