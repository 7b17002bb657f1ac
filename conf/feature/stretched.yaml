# No summary, for any lengths: the coefficients of a shorter signal are stretched to the longest.
_target_: parity_bench.features.statistics.stretched
