# Each band's Euclidean norm.
_target_: parity_bench.features.statistics.l2
