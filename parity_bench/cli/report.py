"""Compare the tracked runs."""

from argparse import Namespace

from parity_bench.result.run import SEARCH_FILE
from parity_bench.tracker.helper import reading
from parity_bench.tracker.location import Location


def main(options: Namespace) -> None:
    with reading(Location.find(options.tracking_uri), options.experiment) as store:
        selected = store.send("select", options.filter, options.sweep)

        # These load while the helper reads the store.
        from parity_bench.report import output
        from parity_bench.report.compare_page import report_files
        from parity_bench.report.pivot import TABLE_FILES, Request
        from parity_bench.report.search_section import StoredSearch

        selection = selected.result()
        store.check()
        searches = [
            StoredSearch(run, table)
            for run in selection.searches
            if (table := store.ask("file", run, SEARCH_FILE))
        ]
    limits = {"Filter": options.filter, "Sweep": options.sweep}
    said = " ".join(f"{name}: {value}." for name, value in limits.items() if value)
    request = Request(options.rows, options.columns, options.metric, options.combine)
    whole = [search for search in searches if search.is_whole]
    files = report_files(f"Report: {options.experiment}", said, selection, whole, request)
    path = output.write(options.out, "report", files, keep=TABLE_FILES)
    others = sorted(name for name in files if "/" not in name and name != path.name)
    print(f"Configurations: {len(selection.runs):,}. {selection.omissions}".rstrip())
    print(f"Wrote {path}, and beside it {', '.join(others)} and figures/.")
