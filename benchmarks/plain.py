"""The script that a user would write instead: Hydra, MLflow, batched PyWavelets and KMeans."""

import itertools
import json
import time

import hydra
import mlflow
import numpy as np
import pywt
from sklearn.cluster import KMeans
from sklearn.metrics import confusion_matrix
from sklearn.model_selection import train_test_split
from statsmodels.stats.proportion import proportion_confint

RANGES = [(10_001, 20_000), (20_001, 50_000), (50_001, 100_000), (100_001, 1_000_000)]
BLOCK = 2**17  # the fastest power of two for this script on the benchmark machine


def features(integers, wavelet, boundary, level):
    bits = np.unpackbits(integers.astype(">u4").view(np.uint8)).reshape(-1, 32).astype(float)
    bands = pywt.wavedec(bits, wavelet, boundary, level, axis=1)
    return np.column_stack([np.abs(band).mean(axis=1) for band in bands]).round(9)


def fit(X, y):
    model = []
    for column in X.T:
        kmeans = KMeans(2, n_init=10, random_state=42).fit(column[:, None])
        sizes = np.bincount(kmeans.labels_, minlength=2)
        model.append((kmeans, np.bincount(kmeans.labels_, y, 2) / np.maximum(sizes, 1)))
    return model


def predict(model, X):
    votes = [shares[kmeans.predict(X[:, [j]])] for j, (kmeans, shares) in enumerate(model)]
    return np.mean(votes, axis=0) > 0.5


def range_accuracy(model, low, high, settings):
    correct = 0
    for start in range(low, high + 1, BLOCK):
        integers = np.arange(start, min(start + BLOCK, high + 1))
        correct += np.count_nonzero(predict(model, features(integers, *settings)) == integers % 2)
    return correct / (high - low + 1)


def split(rows, y, size, seed):
    return train_test_split(rows, test_size=size, stratify=y[rows], random_state=seed)


def score(X, y, train, test):
    return np.mean(predict(fit(X[train], y[train]), X[test]) == y[test])


@hydra.main(config_path=".", config_name="plain", version_base="1.3")
def main(cfg):
    integers = np.arange(10_001)
    y = integers % 2
    rest, test = split(integers, y, 0.2, 42)
    train, validation = split(rest, y, 0.25, 42)
    settings = cfg.wavelet, cfg.boundary, cfg.level
    mlflow.set_experiment("plain")
    with mlflow.start_run():
        mlflow.log_params(dict(cfg))
        if cfg.mode == "search":
            grid = itertools.product(pywt.wavelist(kind="discrete"), pywt.Modes.modes, range(1, 6))
            started = time.perf_counter()
            table = [
                [*point, score(features(integers, *point), y, train, validation)]
                for point in list(grid)[:: cfg.sample_every]
            ]
            print(json.dumps({"seconds": time.perf_counter() - started, "table": table}))
            return
        X = features(integers, *settings)
        frozen = fit(X[rest], y[rest])
        ranges = [(10_001, cfg.range_end)] if cfg.mode == "range" else RANGES
        metrics = {
            f"shift_{low}_{high}_accuracy": range_accuracy(frozen, low, high, settings)
            for low, high in ranges
        }
        if cfg.mode == "run":
            matrix = confusion_matrix(y[test], predict(frozen, X[test]))
            low, high = proportion_confint(matrix.trace(), len(test), method="wilson")
            splits = [score(X, y, *split(integers, y, 0.2, seed)) for seed in range(20)]
            metrics |= {
                "val_accuracy": score(X, y, train, validation),
                "test_accuracy": matrix.trace() / len(test),
                "test_ci_low": low,
                "test_ci_high": high,
                "splits_mean": np.mean(splits),
                "splits_std": np.std(splits, ddof=1),
            }
            for step, accuracy in enumerate(splits):
                mlflow.log_metric("splits_accuracy", accuracy, step)
            mlflow.log_dict({"test": matrix.tolist()}, "confusion.json")
        mlflow.log_metrics(metrics)


if __name__ == "__main__":
    main()
