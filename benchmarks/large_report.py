"""Sweep 1,060 runs, then time their report beside a plain read of the same figures through MLflow.

Usage: python benchmarks/large_report.py [FOLDER]. A folder that is given keeps its runs.
"""

import sys
import tempfile
from pathlib import Path

import pandas as pd
from measure import PRODUCT, measure

SWEEP = ["-m", "wavelet=glob(*)", "boundary=zero,symmetric", "level=range(1,6)", "clusterer=exact"]
RUNS = 106 * 2 * 5
PLAIN_READ = """
import mlflow, pandas
client = mlflow.MlflowClient("sqlite:///mlflow.db")
for run_id in mlflow.search_runs(experiment_names=["parity-bench"]).run_id:
    client.get_metric_history(run_id, "splits_balanced_accuracy")
    pandas.read_csv(client.download_artifacts(run_id, "predictions_test.csv"))
"""


def main(folder):
    sweep = [*PRODUCT, *SWEEP, "resume=true"]
    for name, command in [
        ("sweep", sweep),
        ("the same sweep, resumed", sweep),
        ("report", [*PRODUCT, "report"]),
        ("a plain read, with no tests, plots or pages", [sys.executable, "-c", PLAIN_READ]),
    ]:
        found = measure(command, folder)
        print(f"{name}: {found.seconds:.1f} s, {found.megabytes:.0f} MB", flush=True)
    reported = len(pd.read_csv(Path(folder, "reports/runs.csv")))
    print(f"{reported:,} of {RUNS:,} runs reported")
    return reported != RUNS


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        sys.exit(main(sys.argv[1] if sys.argv[1:] else scratch))
