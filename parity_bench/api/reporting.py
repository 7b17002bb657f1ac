"""Compare the tracked runs."""

from collections.abc import Sequence
from pathlib import Path

from parity_bench.errors import check_choice
from parity_bench.pages import output
from parity_bench.pages.written import Written
from parity_bench.tracker.location import DEFAULT_EXPERIMENT, Location
from parity_bench.tracker.process import reading


def report(
    *,
    experiment: str = DEFAULT_EXPERIMENT,
    filter: str = "",  # noqa: A002 (the flag's name)
    sweep: str | None = None,
    baseline: str = "",
    rows: str | Sequence[str] = (),
    columns: str | Sequence[str] = (),
    metric: str | None = None,
    combine: str = "mean",
    out: str | Path = "reports",
    tracking_uri: str | None = None,
) -> Written:
    """Rank and test the runs, and write the pages and tables. The keywords are the command's flags.

    The result has the page's `path` and `findings`, and shows in a notebook.
    """
    check_choice("combine", combine, ("mean", "validation"))
    with reading(Location.find(tracking_uri), experiment) as process:
        selected = process.select(filter, sweep, baseline)

        # These load while the other process reads the store.
        from parity_bench.pages.compare_page import report_files
        from parity_bench.pages.paper import TABLE_FILES, Request

        selection = selected()
    limits = {"Filter": filter, "Sweep": sweep, "Baseline": baseline}
    said = " ".join(f"{name}: {value}." for name, value in limits.items() if value)
    request = Request(_keys(rows), _keys(columns), metric, combine)
    findings, files = report_files(f"Report: {experiment}", said, selection, request)
    path = output.write(Path(out), "report", files, keep=TABLE_FILES)
    others = sorted(name for name in files if "/" not in name and name != path.name)
    summary = [
        f"Configurations: {len(selection.runs):,}. {selection.omissions}".rstrip(),
        f"Wrote {path}, and beside it {', '.join(others)} and figures/.",
    ]
    return Written(path, findings, "\n".join(summary), files[path.name])


def _keys(given: str | Sequence[str]) -> list[str]:
    keys = given.split(",") if isinstance(given, str) else given
    return list(dict.fromkeys(key.strip().removeprefix("params.") for key in keys))
