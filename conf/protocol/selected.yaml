# For a search's winner: the holdout, the ranges and a draw from the whole width.
_target_: parity_bench.protocol.trials.selected
