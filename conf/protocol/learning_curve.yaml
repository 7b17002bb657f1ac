# @package _global_
# One test set, and training sets of growing size.
protocol:
  _target_: parity_bench.protocol.trials.learning_curve
  sizes: null # 500, 1000, 2000, 5000, ..., up to all the training rows
data:
  max: 100000
