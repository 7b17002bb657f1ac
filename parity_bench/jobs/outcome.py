"""What became of a command's jobs."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

from parity_bench.errors import InputError, StoreError, describe
from parity_bench.options.overrides import Point
from parity_bench.result.run import Run


@dataclass
class Outcome:
    """Each point has a run or a cause of failure. Points with the same settings share a run."""

    launch: str
    runs: dict[Point, Run] = field(default_factory=dict)
    failures: dict[Point, str] = field(default_factory=dict)

    @property
    def distinct(self) -> list[Run]:
        return list({run.run_id: run for run in reversed(self.runs.values())}.values())[::-1]

    @property
    def summary(self) -> str:
        count = len(self.distinct)
        reused = sum(run.launch != self.launch for run in self.distinct)
        asides = [f"{reused:,} reused"] if reused else []
        if same := len(self.runs) - count:
            asides.append(f"{same:,} more differ only in settings that have no effect")
        aside = f" ({'; '.join(asides)})" if asides else ""
        return f"{count:,} {'run' if count == 1 else 'runs'}{aside} stored"

    @property
    def failure_report(self) -> str:
        lines = [f"  {' '.join(p) or 'defaults'}: {cause}" for p, cause in self.failures.items()]
        report = [f"{len(lines):,} of {len(lines) + len(self.runs):,} jobs failed.", *lines]
        if self.runs:
            report.append(
                "The others are stored. Repeat with resume=true to run only what is missing."
            )
        return "\n".join(report)

    @contextmanager
    def attempt(self, point: Point) -> Iterator[None]:
        """A job fails alone, unless the store has failed."""
        try:
            yield
        except StoreError:
            raise
        except Exception as error:
            self.failures[point] = describe(error)

    def refusal(self) -> InputError:
        """The error for a command none of whose jobs can run."""
        causes = set(self.failures.values())
        return InputError(causes.pop() if len(causes) == 1 else self.failure_report)
