# Each feature becomes soft steps at quantiles of the training rows.
_target_: parity_bench.model.steps.SoftSteps
steps: 3
