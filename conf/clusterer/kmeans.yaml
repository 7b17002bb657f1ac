# scikit-learn's k-means, as published.
_target_: sklearn.cluster.KMeans
