# Does the integer have an odd number of ones?
_target_: parity_bench.task.rules.popcount_parity
