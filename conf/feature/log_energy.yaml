# The logarithm of each band's energy, in each of some stretches of time.
_target_: parity_bench.features.statistics.log_energy
parts: 1
