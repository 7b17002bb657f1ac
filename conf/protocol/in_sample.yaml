# Scored on its own training rows, as in the first study. This leaks labels.
_target_: parity_bench.protocol.trials.in_sample
