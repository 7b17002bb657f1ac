"""Time whole runs on signals with ten times the rows, and with ten times the length.

Usage: python benchmarks/signal_growth.py. Start-up is left out, since it would flatter the ratios.
"""

import time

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
    started = time.perf_counter()
    evaluate(*overrides.split(), "protocol=holdout", X=X, y=y)
    return time.perf_counter() - started


def growth(overrides):
    base = min(seconds(overrides, ROWS, LENGTH) for _ in range(3))
    rows, length = seconds(overrides, 10 * ROWS, LENGTH), seconds(overrides, ROWS, 10 * LENGTH)
    return [overrides, base, rows / base, length / base]


if __name__ == "__main__":
    headers = ["Configuration", f"{ROWS:,} x {LENGTH}, s", "Rows x 10", "Length x 10"]
    print(tabulate(map(growth, CONFIGURATIONS), headers, "github", floatfmt=".2f"))
