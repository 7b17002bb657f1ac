"""Compare the tracked runs."""

from argparse import Namespace

from parity_bench.tracker.location import Location


def main(options: Namespace) -> int:
    location = Location.find(options.tracking_uri)
    location.check_exists()

    from parity_bench.tracker.store import Store

    store = Store(location, options.experiment)
    selection = store.select(options.filter)

    from parity_bench.report import output
    from parity_bench.report.compare_page import report_files

    files = report_files(options.experiment, options.filter, selection, store.predictions)
    path = output.write(options.out, "report", files)
    print(f"Configurations: {len(selection.runs):,}. {selection.omissions}".rstrip())
    print(f"Wrote {path}, and beside it report.md, runs.csv, pairs.csv, runs.tex and figures/.")
    return 0
