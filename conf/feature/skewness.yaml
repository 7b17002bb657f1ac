# The skewness of each band's coefficients.
_target_: parity_bench.features.statistics.skewness
