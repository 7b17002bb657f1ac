# Logistic regression.
_target_: sklearn.linear_model.LogisticRegression
_seedless_: {solver: lbfgs} # with this solver the seed has no effect
C: 1.0
max_iter: 1000
