# No summary: every coefficient is a feature.
_target_: parity_bench.features.statistics.coefficients
