# Each band's standard deviation.
_target_: parity_bench.features.statistics.std
