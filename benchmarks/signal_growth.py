"""Time whole runs on signals with ten times the rows, and with ten times the length.

Usage: python benchmarks/signal_growth.py. Start-up is left out, since it would flatter the ratios.
Each time is the best of three.
"""

import timeit
from functools import partial

import numpy as np
from tabulate import tabulate

from parity_bench import evaluate

CONFIGURATIONS = [
    "experiment=signals",
    "model=ridge",
    "transform=swt feature=quantiles model=ridge",
]
ROWS, LENGTH = 1000, 500


def seconds(overrides, rows, length):
    X, y = np.random.default_rng(0).normal(size=(rows, length)), np.arange(rows) % 3
    run = partial(evaluate, *overrides.split(), "protocol=holdout", X=X, y=y)
    return min(timeit.repeat(run, number=1, repeat=3))


def growth(overrides):
    base = seconds(overrides, ROWS, LENGTH)
    rows, length = seconds(overrides, 10 * ROWS, LENGTH), seconds(overrides, ROWS, 10 * LENGTH)
    return [overrides, base, rows / base, length / base]


if __name__ == "__main__":
    headers = ["Configuration", f"{ROWS:,} x {LENGTH}, s", "Rows x 10", "Length x 10"]
    print(tabulate(map(growth, CONFIGURATIONS), headers, "github", floatfmt=".2f"))
