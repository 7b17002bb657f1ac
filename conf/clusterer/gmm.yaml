# A mixture of two Gaussians.
method: gmm
