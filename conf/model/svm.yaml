# An SVM on an approximate RBF kernel, so that its cost is linear in the rows.
_target_: parity_bench.model.supervised.rbf_svm
C: 1.0
gamma: null # 1 / the number of features
n_components: 100
