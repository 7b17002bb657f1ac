# Is the integer prime?
_target_: parity_bench.task.rules.prime
