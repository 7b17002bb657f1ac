# The excess kurtosis of each band's coefficients.
_target_: parity_bench.features.statistics.kurtosis
