# A mixture of Gaussians.
_target_: parity_bench.model.clusters.gaussian_mixture
