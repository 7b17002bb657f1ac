# protocol.n_splits stratified folds, in which every row is scored once.
_target_: parity_bench.protocol.trials.kfold
