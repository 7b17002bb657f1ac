# The holdout, the repeated splits and the range shift.
_target_: parity_bench.protocol.trials.full
