# The nearest training row, on unscaled features.
_target_: parity_bench.model.supervised.Nearest
