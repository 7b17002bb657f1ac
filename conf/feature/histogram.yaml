# The root of each code's share of the time, for transform=sign_patterns.
_target_: parity_bench.features.histogram.histogram
bins: 128
