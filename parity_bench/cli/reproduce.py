"""Recompute both studies as ordinary runs, and set them beside the published figures."""

import sys
from argparse import Namespace

from parity_bench.cli.sweep import check_jobs, run_jobs
from parity_bench.cli.tracking import Tracking
from parity_bench.config.compose import Composer
from parity_bench.config.grid import expand
from parity_bench.report import output
from parity_bench.report.claims import judge, published
from parity_bench.report.reproduce_page import SHOWN, reproduce_files, summary, verdict_table
from parity_bench.result.run import Run

EXPERIMENT = "parity-bench-reproduce"


def main(options: Namespace) -> int:
    composer, claims = Composer(), published()
    points = {
        command: expand(composer, command.removeprefix("-m ").split())
        for command in [claim.run for claim in claims] + list(SHOWN.values())
    }
    checked = check_jobs(composer, [point for group in points.values() for point in group])
    with Tracking(options.tracking_uri, EXPERIMENT) as tracking:
        outcome = run_jobs(composer, [], checked, tracking)
    if outcome.failures:
        print(outcome.failure_report(), file=sys.stderr)
        return 1

    from parity_bench.tracker.store import Store

    store = Store(tracking.location, EXPERIMENT)
    stored = store.find([run.identity.reuse_id for run in outcome.distinct])

    def runs(command: str) -> list[Run]:
        return [stored[outcome.runs[point].identity.reuse_id] for point in points[command]]

    verdicts = [judge(claim, runs(claim.run)) for claim in claims]
    shown = {name: runs(command) for name, command in SHOWN.items()}
    path = output.write(
        options.out, "reproduce", reproduce_files(verdicts, shown, store.predictions)
    )
    print(verdict_table(verdicts, brief=True), "", *summary(verdicts), sep="\n")
    print(f"\n{len(stored)} runs stored in {tracking}.\nWrote {path}.")
    failed = [v.claim.figure for v in verdicts if v.claim.binding and not v.matches]
    if failed:
        print(f"Error: precise figures do not match: {'; '.join(failed)}.", file=sys.stderr)
    return bool(failed)
