"""Rerun a stored run, and say whether its figures come back."""

from argparse import Namespace
from math import isclose, nan

from parity_bench.cli.stored import rerun_of
from parity_bench.errors import JobError, as_input_error
from parity_bench.pages.table import ABSENT, Cell, Table
from parity_bench.result.evaluation import Result
from parity_bench.result.kinds import Kind


def main(options: Namespace) -> None:
    with rerun_of(options) as rerun, as_input_error():
        run = rerun.run
        now = _figures(rerun.result())
        changes = rerun.changes
    rows = []
    differing = 0
    for name, value in _figures(run.result).items():
        # MLflow's copy of a figure must agree as well, since that is the one which people see.
        again = now.get(name, nan)
        wrong = [
            v for v in (value, run.logged.get(name, value)) if not isclose(v, again, abs_tol=1e-9)
        ]
        differing += bool(wrong)
        figures = [Cell(f"{v:.6f}" if v >= 0 else ABSENT, v) for v in ([*wrong, value][0], again)]
        rows.append([Cell(name), *figures, Cell("DIFFERS" if wrong else "same")])
    print(
        f"Run {run.run_id}: {run.identity.name}",
        Table(["Figure", "Stored", "Rerun", ""], rows),
        sep="\n",
    )
    print("", *changes or ["The data, the plug-ins and the libraries are as they were."], sep="\n")
    if differing:
        for fix in rerun.fixes:
            print(fix)
        raise JobError(f"{differing} of {len(rows)} figures differ.")
    print(f"All {len(rows)} figures come back.")


def _figures(result: Result) -> dict[str, float]:
    splits = {f"{e.name}_accuracy": e.confusion.accuracy for e in result.of(Kind.SPLIT)}
    return result.metrics | splits
