"""Set `experiment=signals` beside aeon's MiniRocket: test accuracy, and time to fit and predict.

Usage: python benchmarks/signals.py OUT.csv PATH [PATH ...], each a folder with a training and a
test file. This needs the extra [peer].
"""

import sys
import time
from pathlib import Path
from statistics import median

import numpy as np
import pandas as pd
from aeon.classification.convolution_based import MiniRocketClassifier
from sklearn.metrics import accuracy_score, balanced_accuracy_score

from parity_bench import pipeline
from parity_bench.task.signals import read_signals

ROUNDS = 3


def timed(make, X, data):
    """Seconds, and the predictions for the test rows."""
    cut, started = len(data) - data.test_rows, time.perf_counter()
    predicted = make().fit(X[:cut], data.labels[:cut]).predict(X[cut:])
    return time.perf_counter() - started, predicted


def compare(path):
    data = read_signals(path)
    X, truth = np.asarray(data.inputs), data.labels[-data.test_rows :]
    padded = np.nan_to_num(X)  # MiniRocket takes equal lengths only
    rounds = [
        (
            timed(lambda: pipeline("experiment=signals"), X, data),
            timed(lambda: MiniRocketClassifier(n_jobs=2, random_state=0), padded, data),
        )
        for _ in range(1 + ROUNDS)
    ][1:]  # the first round imports and compiles
    (_, ours), (_, theirs) = rounds[0]
    _, unweighed = timed(lambda: pipeline("experiment=signals", "balance=false"), X, data)
    return {
        "set": Path(path).name,
        "accuracy": 100 * accuracy_score(truth, unweighed),
        "MiniRocket accuracy": 100 * accuracy_score(truth, theirs),
        "balanced accuracy": 100 * balanced_accuracy_score(truth, ours),
        "MiniRocket balanced accuracy": 100 * balanced_accuracy_score(truth, theirs),
        "seconds": median(own[0] for own, _ in rounds),
        "MiniRocket seconds": median(peer[0] for _, peer in rounds),
    }


def main(out, *paths):
    table = pd.DataFrame(map(compare, paths)).set_index("set")
    table.round(3).to_csv(out)
    table.loc["mean"] = table.mean()
    table["times as fast"] = table["MiniRocket seconds"] / table["seconds"]
    print(table.round(2).to_string())


if __name__ == "__main__":
    main(*sys.argv[1:])
