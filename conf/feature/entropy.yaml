# The entropy of the energy within each band.
_target_: parity_bench.features.statistics.entropy
