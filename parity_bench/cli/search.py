"""Choose on validation over a large grid, then test the winner alone."""

import shlex
import sys
from argparse import Namespace
from collections.abc import Sequence

from parity_bench.config.cache import JobCache
from parity_bench.config.compose import Composer
from parity_bench.config.sources import Sources
from parity_bench.errors import JobError
from parity_bench.jobs.search import search
from parity_bench.pages.leaderboard import run_table
from parity_bench.result.run import SEARCH_FILE, Run

_LEADERS = 10


def main(options: Namespace) -> None:
    sources = Sources(options.config_dir, options.config_path, options.config_name)
    composer = Composer.open(sources, options.overrides)
    found = search(composer, JobCache(composer.sources), options.overrides, options.grid)
    for line in found.omissions:
        print(line, file=sys.stderr)
    outcome = found.outcome
    for point, table in found.tables.items():
        if point in outcome.runs:
            run = outcome.runs[point]
            _print_search(run, table)
            print(f"Rerun it with: {_command(run, [*composer.sources.flags, *point])}\n")
    if outcome.runs:
        print(
            f"{outcome.summary} in {found.destination}, with the whole table as {SEARCH_FILE}. "
            "`parity-bench report` draws it."
        )
    if outcome.failures:
        raise JobError(f"{outcome.failure_report}\nA failed run still holds its {SEARCH_FILE}.")
    if crashed := sum(reason.crashed for reason in found.skipped.values()):
        raise JobError(f"{crashed:,} of the search's points failed, as listed above.")


def _print_search(run: Run, table: bytes) -> None:
    from parity_bench.pages.searches import Search

    found = Search.read(run, table)
    print(f"The leaders on validation for {found.data_set}, of {len(found.table):,} tried:")
    print(found.leaders(_LEADERS), *found.findings, "", sep="\n")
    what = "The search, tested by its outer folds" if run.is_nested else "The first, tested alone"
    print(f"{what}: {run.identity.name}", run_table(run.result), sep="\n")
    print(*run.identity.notes, f"Run id: {run.run_id[:8]}.", sep="\n")


def _command(run: Run, words: Sequence[str]) -> str:
    """The winner's own, unless the figures are those of a nested search as a whole."""
    if run.is_nested:
        return run.identity.command
    if "clusterer" not in run.identity.params:
        words = [word for word in words if not word.startswith("clusterer=")]
    return shlex.join(["parity-bench", *words])
