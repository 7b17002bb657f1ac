"""Compare the tracked runs."""

import gc
from argparse import Namespace

from parity_bench.tracker.location import Location
from parity_bench.tracker.process import reading


def main(options: Namespace) -> None:
    with reading(Location.find(options.tracking_uri), options.experiment) as process:
        selected = process.select(options.filter, options.sweep, options.baseline)

        # These load while the other process reads the store.
        from parity_bench.report import output
        from parity_bench.report.compare_page import report_files
        from parity_bench.report.paper import TABLE_FILES, Request

        selection = selected()
    gc.freeze()  # statsmodels collects garbage for each correction, and need not walk all this
    limits = {"Filter": options.filter, "Sweep": options.sweep, "Baseline": options.baseline}
    said = " ".join(f"{name}: {value}." for name, value in limits.items() if value)
    request = Request(options.rows, options.columns, options.metric, options.combine)
    files = report_files(f"Report: {options.experiment}", said, selection, request)
    path = output.write(options.out, "report", files, keep=TABLE_FILES)
    others = sorted(name for name in files if "/" not in name and name != path.name)
    print(f"Configurations: {len(selection.runs):,}. {selection.omissions}".rstrip())
    print(f"Wrote {path}, and beside it {', '.join(others)} and figures/.")
