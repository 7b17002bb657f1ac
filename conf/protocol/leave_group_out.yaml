# Each group is scored once, by a model that was fitted on the others.
_target_: parity_bench.protocol.trials.leave_group_out
