# A network with one hidden layer.
_target_: sklearn.neural_network.MLPClassifier
hidden_layer_sizes: [32]
learning_rate_init: 0.01
max_iter: 100
tol: 0.001
