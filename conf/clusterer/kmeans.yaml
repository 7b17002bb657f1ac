# scikit-learn's k-means, as published.
method: kmeans
