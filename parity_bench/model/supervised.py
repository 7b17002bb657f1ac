"""Models that need more than a scikit-learn class and its settings."""

from typing import Any

import numpy as np

from parity_bench.compute.arrays import Floats, Labels, Rows
from parity_bench.model.scored import ScoredClassifier


def rbf_svm(C: float = 1.0, gamma: float | None = None, n_components: int = 100) -> Any:
    """An SVM on a Nyström approximation of the RBF kernel, whose cost is linear in the rows."""
    from sklearn.kernel_approximation import Nystroem
    from sklearn.pipeline import make_pipeline
    from sklearn.svm import LinearSVC

    svm = LinearSVC(C=C, dual=False, tol=0.01)  # LIBLINEAR's own tolerance for its primal solver
    return make_pipeline(Nystroem(gamma=gamma, n_components=n_components), svm)


class Nearest(ScoredClassifier):
    """The class of the nearest training row, by Euclidean distance on unscaled features."""

    def working_values(self, rows: int, columns: int) -> int:
        return 2 * rows * columns

    def _learn(self, features: Floats, labels: Labels, groups: Rows | None) -> float | None:
        from sklearn.neighbors import NearestNeighbors

        # Distances come from products, which lose the digits that a large offset takes.
        self.centre_ = features.mean(axis=0)
        self.labels_ = labels
        self.neighbours_ = NearestNeighbors(n_neighbors=1).fit(features - self.centre_)
        return 0.5 if len(self.classes_) == 2 else None

    def scores(self, features: Floats) -> Floats:
        nearest = self.neighbours_.kneighbors(features - self.centre_, return_distance=False)
        votes = np.eye(len(self.classes_))[self.labels_[nearest[:, 0]]]
        return np.asarray(votes[:, 1] if len(self.classes_) == 2 else votes)
