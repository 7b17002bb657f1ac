"""Set `experiment=signals` beside aeon's MiniRocket: test accuracy, and time to fit and predict.

Usage: python benchmarks/signals.py FOLDER [NAME ...]. FOLDER holds a folder for each set, with a
training and a test file. The named sets are reported apart. This needs the extra [peer].
"""

import sys
import time
from pathlib import Path
from statistics import fmean, median

import numpy as np
from aeon.classification.convolution_based import MiniRocketClassifier
from tabulate import tabulate

from parity_bench import pipeline
from parity_bench.task.signals import read_signals

ROUNDS = 3


def timed(model, X, data):
    cut, started = len(data) - data.test_rows, time.perf_counter()
    predicted = model.fit(X[:cut], data.labels[:cut]).predict(X[cut:])
    return time.perf_counter() - started, 100 * np.mean(predicted == data.labels[cut:])


def compare(folder):
    data = read_signals(str(folder))
    padded = np.nan_to_num(np.asarray(data.inputs))  # MiniRocket takes equal lengths only
    rounds = [
        (
            timed(pipeline("experiment=signals"), np.asarray(data.inputs), data),
            timed(MiniRocketClassifier(n_jobs=2, random_state=0), padded, data),
        )
        for _ in range(1 + ROUNDS)
    ][1:]  # the first round imports and compiles
    ours, theirs = (np.array(side).T for side in zip(*rounds, strict=True))
    return [folder.name, ours[1, 0], theirs[1, 0], median(ours[0]), median(theirs[0])]


def summary(name, rows):
    _, *columns = zip(*rows, strict=True)
    return [f"{name} ({len(rows)})", *map(fmean, columns[:2]), *map(sum, columns[2:])]


def main(folder, *apart):
    rows = [compare(path) for path in sorted(Path(folder).iterdir()) if path.is_dir()]
    table = []
    for name, held in (("Mean and total", False), ("Apart: mean and total", True)):
        if own := [row for row in rows if (row[0] in apart) == held]:
            table += [*own, summary(name, own)]
    table = [[*row, row[4] / row[3]] for row in [*table, summary("All", rows)]]
    headers = ["Set", "Preset %", "MiniRocket %", "Preset s", "MiniRocket s", "Ratio"]
    print(tabulate(table, headers, "github", floatfmt=["", ".1f", ".1f", ".2f", ".2f", ".1f"]))


if __name__ == "__main__":
    main(*sys.argv[1:])
