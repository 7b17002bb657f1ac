# Each band's sum of squares.
_target_: parity_bench.features.statistics.energy
