# The holdout's frozen model on every integer of each range.
_target_: parity_bench.protocol.trials.range_shift
