# 60% training, 20% validation, 20% test. Recorded signals are validated by five folds.
_target_: parity_bench.protocol.trials.holdout
