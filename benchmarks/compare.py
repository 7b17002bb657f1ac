"""Time parity-bench against plain.py as whole processes, alternating, and compare their answers.

Usage: python benchmarks/compare.py [ROUNDS]
"""

import json
import sys
import tempfile
from dataclasses import replace
from pathlib import Path
from statistics import median

import pandas as pd
from measure import PRODUCT, measure
from tabulate import tabulate

PLAIN = [sys.executable, str(Path(__file__).with_name("plain.py").resolve())]
SWEEP = ["-m", "wavelet=haar,db2", "boundary=zero,symmetric"]
GRID = ["-m", "wavelet=haar,db2,db4,sym4", "boundary=zero,symmetric,reflect", "level=2,3"]
END = 100_010_000
KEYS = ["wavelet", "boundary", "level"]
POINTS, SAMPLE_EVERY = 4770, 47
# Name, the script's arguments, the product's, and the largest allowed gap between their answers.
# scikit-learn's k-means stops at a tolerance, so `exact` may put a boundary slightly elsewhere.
WORK = [
    ("The README's sweep", SWEEP, SWEEP, 1e-12),
    ("24 jobs, k-means on both sides", GRID, GRID, 1e-12),
    ("24 jobs, exact against k-means", GRID, [*GRID, "clusterer=exact"], 0.02),
    (
        "search, exact against k-means",
        ["mode=search", f"sample_every={SAMPLE_EVERY}"],
        ["search"],
        0.02,
    ),
    (
        "100 million integers",
        ["mode=range", f"range_end={END}"],
        ["protocol=range_shift", f"protocol.ranges=[[10001,{END}]]"],
        1e-12,
    ),
]


def latest_runs(folder, experiment, count):
    from mlflow import MlflowClient

    client = MlflowClient(f"sqlite:///{folder}/mlflow.db")
    found = client.get_experiment_by_name(experiment)
    return client.search_runs([found.experiment_id], max_results=count)


def gaps(folder, plain, arguments):
    """How far each figure of the script lies from the product's."""
    if arguments == ["search"]:
        (winner,) = latest_runs(folder, "parity-bench", 1)
        table = pd.read_csv(Path(folder, winner.info.artifact_uri, "search.csv")).set_index(KEYS)
        sample = json.loads(plain.output)["table"]
        return [abs(table.val_accuracy[tuple(point)] - accuracy) for *point, accuracy in sample]
    count = max(1, plain.output.count("\t#"))
    theirs, ours = (
        {
            tuple(run.data.params[key] for key in KEYS): run.data.metrics
            for run in latest_runs(folder, experiment, count)
        }
        for experiment in ("plain", "parity-bench")
    )
    return [abs(ours[job][name] - value) for job in theirs for name, value in theirs[job].items()]


def whole_grid(plain):
    """The time of the script's bare loop over every point, without its start, Hydra or MLflow."""
    sample = json.loads(plain.output)
    return replace(plain, seconds=sample["seconds"] * POINTS / len(sample["table"]))


def row(name, pairs):
    first, second = zip(*pairs, strict=True)
    ratios = [a.seconds / b.seconds for a, b in pairs]
    return [
        name,
        *(f"{median(one.seconds for one in side):.1f} s" for side in (first, second)),
        f"{median(ratios):.1f}x ({min(ratios):.1f} to {max(ratios):.1f})",
        *(f"{max(one.megabytes for one in side):.0f} MB" for side in (first, second)),
    ]


def against_plain(folder, rounds):
    for name, theirs, ours, allowed in WORK:
        pairs = [
            (measure([*PLAIN, *theirs], folder), measure([*PRODUCT, *ours], folder))
            for _ in range(rounds)
        ]
        found = gaps(folder, pairs[-1][0], ours)
        if max(found) > allowed:
            sys.exit(f"{name}: the answers differ by {max(found):.4f}")
        if ours == ["search"]:
            pairs = [(whole_grid(plain), product) for plain, product in pairs]
        yield [*row(name, pairs), f"{100 * max(found):.2f} points over {len(found)} figures"]


def growth(folder):
    for clusterer in ("kmeans", "exact"):
        commands = [[*PRODUCT, f"clusterer={clusterer}", f"data.max={10**n}"] for n in (6, 5)]
        yield row(f"clusterer={clusterer}", [[measure(command, folder) for command in commands]])


def main(rounds=2):
    with tempfile.TemporaryDirectory() as folder:
        for command in (PRODUCT, PLAIN):  # make the store, and warm the file cache
            measure(command, folder)
        headers = ["Work", "Script", "Product", "Ratio", "Script memory", "Product memory"]
        print(tabulate(against_plain(folder, rounds), [*headers, "Largest gap"], "github"), "\n")
        headers = ["data.max", "1,000,000", "100,000", "Ratio", "Memory", "Memory"]
        print(tabulate(growth(folder), headers, "github"), "\n")
        for argument, status in (("--help", 0), ("wavelet=db99", 2), ("levle=3", 2)):
            times = [measure([*PRODUCT, argument], folder, status).seconds for _ in range(9)]
            print(f"{argument}: {median(times):.2f} s")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
