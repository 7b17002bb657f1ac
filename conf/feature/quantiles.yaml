# Evenly spaced quantiles of each band, from its minimum to its maximum.
_target_: parity_bench.features.statistics.quantiles
count: 5
