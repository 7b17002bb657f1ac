# 60% training, 20% validation, 20% test.
_target_: parity_bench.protocol.trials.holdout
