# The settings of plain.py.
mode: run # or search, or range
wavelet: db2
boundary: symmetric
level: 3
range_end: 0
sample_every: 1
