# Principal components of the scaled features.
_target_: sklearn.decomposition.PCA
_seedless_: {svd_solver: covariance_eigh} # with this solver the seed has no effect
n_components: 2
svd_solver: covariance_eigh
