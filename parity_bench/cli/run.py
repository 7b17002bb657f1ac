"""One tracked run, or a sweep."""

import sys
import textwrap
from argparse import Namespace

from parity_bench.cli.main import COMMANDS
from parity_bench.config.compose import Composer
from parity_bench.config.grid import expand
from parity_bench.errors import InputError


def main(options: Namespace) -> int:
    composer = Composer(options.config_dir)
    if options.help or options.version:
        print(_help(options.usage(), composer) if options.help else _version())
        return 0
    points = expand(composer, options.overrides)
    composer.compose(points[0])  # refuses a misspelt key before more is imported
    if options.cfg:
        print(composer.show(options.overrides, points[0], options.cfg, options.resolve), end="")
        return 0
    sweeping = options.multirun or composer.sweeps(options.overrides)
    if len(points) > 1 and not sweeping:
        raise InputError("Several values need a sweep: add -m. For a list, write key=[a,b].")

    from parity_bench.cli.sweep import check_jobs, run_jobs
    from parity_bench.cli.tracking import Tracking

    checked = check_jobs(composer, points)
    with Tracking.of(composer, points[0]) as tracking:
        outcome = run_jobs(composer, options.overrides, checked, tracking, sweeping)

    from parity_bench.report.leaderboard import run_table, runs_table

    runs = outcome.distinct
    if sweeping and runs:
        print(runs_table(runs))
    elif runs:
        print(runs[0].identity.name, run_table(runs[0].result), *runs[0].identity.notes, sep="\n")
    if runs:
        print(f"\n{outcome.summary} in {tracking}.")
    if outcome.failures:
        print(outcome.failure_report(), file=sys.stderr)
    return bool(outcome.failures)


def _help(usage: str, composer: Composer) -> str:
    def listing(name: str, text: str) -> str:
        return textwrap.fill(text, 100, initial_indent=f"  {name:<12}", subsequent_indent=" " * 14)

    groups = [group for group in composer.list_groups("") if group != "hydra"]
    return "\n".join(
        [
            "What does a representation make easy for a simple model?\n",
            usage,
            "commands (each has its own --help):",
            listing("(none)", "one tracked run, or with -m a sweep"),
            *(listing(name, text) for name, text in COMMANDS.items()),
            "\ngroups (choose with group=option; `--cfg job` shows every other key):",
            *(listing(group, ", ".join(composer.options(group))) for group in groups),
            "\nexample:\n  parity-bench -m wavelet=haar,db2 boundary=zero,symmetric",
        ]
    )


def _version() -> str:
    from importlib.metadata import version

    return f"parity-bench {version('parity-bench')}"
