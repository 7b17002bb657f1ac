"""Recompute both studies as ordinary runs, and set them beside the published figures."""

from argparse import Namespace

from parity_bench.config.cache import JobCache
from parity_bench.config.compose import Composer
from parity_bench.config.grid import expand
from parity_bench.errors import JobError
from parity_bench.jobs.runner import Destination, Runner
from parity_bench.pages import output
from parity_bench.result.run import Run
from parity_bench.studies.claims import judge, published
from parity_bench.studies.page import SHOWN, reproduce_files, summary, verdict_table
from parity_bench.tracker.location import STUDIES_EXPERIMENT, Location


def main(options: Namespace) -> None:
    output.check(options.out, "reproduce", [f"reproduce.{end}" for end in ("html", "md", "csv")])
    composer = Composer.open()
    claims = published()
    points = {
        command: expand(composer, command.removeprefix("-m ").split())
        for command in [*(claim.run for claim in claims), *SHOWN.values()]
    }
    destination = Destination(Location.find(options.tracking_uri), STUDIES_EXPERIMENT)
    with Runner(JobCache(composer.sources), destination) as runner:
        runner.plan(composer.settings(point) for own in points.values() for point in own)
        runner.run_here()
        outcome = runner.account()
        if outcome.failures:
            raise JobError(outcome.failure_report)

        def runs(command: str) -> list[Run]:
            return [outcome.runs[point] for point in points.get(command, ())]

        verdicts = [judge(claim, runs(claim.run), runs(claim.best_of)) for claim in claims]
        shown = {name: runs(command) for name, command in SHOWN.items()}
        files = reproduce_files(verdicts, shown, runner.process.store.predictions)
    path = output.write(options.out, "reproduce", files)
    print(verdict_table(verdicts, brief=True), "", *summary(verdicts), sep="\n")
    print(f"\n{len(outcome.distinct)} runs stored in {destination}.\nWrote {path}.")
    if failed := [v.claim.figure for v in verdicts if v.claim.binding and not v.matches]:
        raise JobError(f"precise figures do not match: {'; '.join(failed)}.")
