# Principal components of the scaled features.
_target_: sklearn.decomposition.PCA
n_components: 2
svd_solver: covariance_eigh
