"""Sweep 1,060 runs, then time their report beside a plain read of the same figures through MLflow.

With --beside, time the report of another checkout too, in turns with this one. That checkout then
makes the sweep, so it may be an earlier release: both can open its store.
"""

import argparse
import os
import sys
import tempfile
from pathlib import Path
from statistics import median

import pandas as pd
from measure import PRODUCT, measure

SWEEP = ["-m", "wavelet=glob(*)", "boundary=zero,symmetric", "level=range(1,6)", "clusterer=exact"]
RUNS = 106 * 2 * 5
CHECKOUT = Path(__file__).resolve().parents[1]
PLAIN_READ = """
import mlflow, pandas
client = mlflow.MlflowClient("sqlite:///mlflow.db")
for run_id in mlflow.search_runs(experiment_names=["parity-bench"]).run_id:
    client.get_metric_history(run_id, "splits_balanced_accuracy")
    pandas.read_csv(client.download_artifacts(run_id, "predictions_test.csv"))
"""


def product(checkout, *arguments):
    return ["env", f"PYTHONPATH={checkout}", *PRODUCT, *arguments]


def cpu_seconds():
    """Of all the processes that have ended so far."""
    times = os.times()
    return times.children_user + times.children_system


def side_by_side(folder, other, turns):
    """Print the median times of the two checkouts' reports, and their ratios."""
    reports = {"other": other, "this": CHECKOUT}
    wall = {name: [] for name in reports}
    cpu = {name: [] for name in reports}
    for _ in range(turns):
        for name, checkout in reports.items():
            before = cpu_seconds()
            wall[name].append(measure(product(checkout, "report", "--out", name), folder).seconds)
            cpu[name].append(cpu_seconds() - before)
    for clock, seconds in (("wall", wall), ("CPU", cpu)):
        theirs, ours = median(seconds["other"]), median(seconds["this"])
        print(f"{clock} time: {ours:.1f} s against {theirs:.1f} s, {theirs / ours:.2f}x as fast")


def main(folder, other, turns):
    sweep = product(other or CHECKOUT, *SWEEP, "resume=true")
    for name, command in [
        ("sweep", sweep),
        ("the same sweep, resumed", sweep),
        ("report", product(CHECKOUT, "report")),
        ("a plain read, with no tests, plots or pages", [sys.executable, "-c", PLAIN_READ]),
    ]:
        found = measure(command, folder)
        print(f"{name}: {found.seconds:.1f} s, {found.megabytes:.0f} MB", flush=True)
    if other:
        side_by_side(folder, other, turns)
    reported = len(pd.read_csv(Path(folder, "reports/runs.csv")))
    print(f"{reported:,} of {RUNS:,} runs reported")
    return reported != RUNS


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", nargs="?", help="a folder that keeps the runs for another time")
    parser.add_argument("--beside", type=os.path.abspath, help="the root of another checkout")
    parser.add_argument("--turns", type=int, default=5, help="reports of each checkout")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        sys.exit(main(options.folder or scratch, options.beside, options.turns))
