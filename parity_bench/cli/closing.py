"""What a command prints once its runs are stored."""

from collections.abc import Mapping

from parity_bench.errors import JobError
from parity_bench.jobs.outcome import Outcome
from parity_bench.jobs.runner import Destination
from parity_bench.pages.leaderboard import run_table, runs_table


def _is_the_studys_on_signals(params: Mapping[str, str]) -> bool:
    signals = params["task"] in ("signals", "recordings")
    return signals and (params["feature"], params["model"]) == ("mav", "vote")


def print_outcome(outcome: Outcome, destination: Destination, sweeping: bool) -> None:
    """Raises if a job failed."""
    if runs := outcome.distinct:
        if sweeping:
            print(runs_table(runs))
        else:
            print(
                runs[0].identity.name, run_table(runs[0].result), *runs[0].identity.notes, sep="\n"
            )
        which = f"Sweep id: {outcome.launch[:8]}" if sweeping else f"Run id: {runs[0].run_id[:8]}"
        print(f"\n{outcome.summary} in {destination}. {which}.")
        if all(_is_the_studys_on_signals(run.identity.params) for run in runs):
            print(
                "These are the study's defaults, which suit bits and seldom suit signals. Try the "
                "preset experiment=signals, or let `parity-bench search` choose."
            )
    if outcome.failures:
        raise JobError(outcome.failure_report)
