# Ridge regression on standardised features. Leave-one-out on the training rows picks the penalty.
_target_: parity_bench.model.ridge.Ridge
alphas: [0.001, 0.003, 0.01, 0.03, 0.1, 0.3, 1, 3, 10] # each times the number of features
