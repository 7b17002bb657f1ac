# The holdout, the repeated splits, the shifts and a draw from the whole width.
_target_: parity_bench.protocol.trials.full
