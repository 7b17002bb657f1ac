"""Time `search` on recorded signals beside scikit-learn's GridSearchCV, on the same folds.

Usage: python benchmarks/signal_search.py [PATH ...], each as for task.path, of equal lengths. It
starts with 300 random walks of 500 samples. GridSearchCV has the lighter job, with one penalty.
GridSearchCV is timed on every 47th point with its workers already started, and scaled up.
"""

import sys
import tempfile
import time
import warnings
from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd
import pywt
from measure import PRODUCT, measure
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.linear_model import RidgeClassifier
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from tabulate import tabulate

from parity_bench.config.search_grid import INTEGER_GRID
from parity_bench.protocol.trial import validation_part
from parity_bench.protocol.trials import holdout
from parity_bench.task.signals import read_signals

KEYS = ["wavelet", "boundary", "level"]
GRID = list(product(pywt.wavelist(kind="discrete"), pywt.Modes.modes, range(1, 6)))
SAMPLE = GRID[::47]


class Bands(TransformerMixin, BaseEstimator):
    def __init__(self, wavelet="db2", boundary="symmetric", level=3):
        self.wavelet, self.boundary, self.level = wavelet, boundary, level

    def fit(self, X, y=None):
        return self

    def transform(self, X):
        with warnings.catch_warnings(action="ignore"):
            bands = pywt.wavedec(np.array(X), self.wavelet, self.boundary, self.level)
        return np.hstack([np.abs(band).mean(axis=-1) for band in bands])


def grid_search(data, folds, points):
    model = make_pipeline(Bands(), StandardScaler(), RidgeClassifier(class_weight="balanced"))
    grid = [{f"bands__{key}": [v] for key, v in zip(KEYS, point, strict=True)} for point in points]
    splits, started = [(fold.train, fold.rows) for fold in folds], time.perf_counter()
    found = GridSearchCV(model, grid, cv=splits, n_jobs=2, refit=False)
    found.fit(np.asarray(data.inputs), data.labels)
    return time.perf_counter() - started, found.cv_results_["mean_test_score"]


def random_walks(folder):
    labels = np.arange(300) % 3
    steps = np.random.default_rng(0).normal(size=(300, 500)) * (1 + labels[:, None] / 20)
    np.savez(path := Path(folder, "walks.npz"), X=steps.cumsum(axis=1), y=labels)
    return str(path)


def compare(path):
    whole = read_signals(path)
    data, folds = validation_part(whole, holdout(whole, 42, 0.2))
    grid_search(data, folds, SAMPLE[:2])
    seconds, scores = grid_search(data, folds, SAMPLE)
    seconds *= len(GRID) / len(SAMPLE)
    with tempfile.TemporaryDirectory() as folder:
        measure([*PRODUCT, "protocol=holdout"], folder)  # makes the store
        search = ["search", "task=signals", f"task.path={Path(path).resolve()}", "model=ridge"]
        search += INTEGER_GRID
        ours = measure([*PRODUCT, *search], folder)
        table = pd.read_csv(next(Path(folder).rglob("search.csv"))).set_index(KEYS)
    gap = np.abs(table.val_accuracy[SAMPLE] - scores).mean()
    return [
        Path(path).name,
        seconds,
        ours.seconds,
        seconds / ours.seconds,
        ours.megabytes,
        100 * gap,
    ]


if __name__ == "__main__":
    headers = ["Set", "GridSearchCV s", "search s", "Ratio", "MB", "Mean gap, points"]
    with tempfile.TemporaryDirectory() as scratch:
        rows = map(compare, [random_walks(scratch), *sys.argv[1:]])
        print(tabulate(rows, headers, "github", floatfmt=".1f"))
