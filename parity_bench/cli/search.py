"""Choose on validation over a large grid, then test the winner alone."""

import sys
from argparse import Namespace

from parity_bench.config.compose import Composer
from parity_bench.config.parts import Parts
from parity_bench.config.sources import Sources
from parity_bench.errors import JobError
from parity_bench.jobs.search import search
from parity_bench.report.findings import indistinguishable, settings_that_matter
from parity_bench.report.leaderboard import candidates_table, run_table
from parity_bench.result.candidate import TIE_RULE, Ranking
from parity_bench.result.run import SEARCH_FILE, Run

_LEADERS = 10


def main(options: Namespace) -> None:
    sources = Sources(options.config_dir, options.config_path, options.config_name)
    found = search(Composer.open(sources), Parts(sources), options.overrides)
    for line in found.omissions:
        print(line, file=sys.stderr)
    for ranking in found.rankings:
        _print_leaders(ranking)
    outcome = found.outcome
    for run in outcome.distinct:
        _print_winner(run)
    if outcome.runs:
        print(
            f"{outcome.summary} in {found.destination}, with the whole table as {SEARCH_FILE}. "
            "`parity-bench report` draws it."
        )
    if outcome.failures:
        raise JobError(f"{outcome.failure_report}\nA failed run still holds its {SEARCH_FILE}.")
    if crashed := sum(reason.crashed for reason in found.skipped.values()):
        raise JobError(f"{crashed:,} of the search's points failed, as listed above.")


def _print_leaders(ranking: Ranking) -> None:
    scores = [candidate.validation.balanced_accuracy for candidate in ranking.candidates]
    tied = scores.count(scores[0])
    print(f"The leaders on validation, of {len(scores):,} tried:")
    print(candidates_table(ranking, _LEADERS))
    print(
        f"{tied:,} tied at {scores[0]:.2%}. Ties go to the {TIE_RULE}." if tied > 1 else "No tie."
    )
    if len(scores) > 1:
        print(indistinguishable(ranking.behind))
    print(
        *settings_that_matter(ranking.effects, "validation balanced accuracy", any(ranking.behind)),
        "",
        sep="\n",
    )


def _print_winner(run: Run) -> None:
    print(f"The winner, tested alone: {run.identity.name}", run_table(run.result), sep="\n")
    print(*run.identity.notes, f"Run id: {run.run_id[:8]}.", sep="\n")
    print(f"Rerun it with: {run.identity.command}\n")
