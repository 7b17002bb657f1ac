# A network with one hidden layer. On so few features L-BFGS is several times faster than Adam.
_target_: sklearn.neural_network.MLPClassifier
hidden_layer_sizes: [32]
solver: lbfgs
max_iter: 100
