"""Check, launch and account for the jobs of a command."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from threading import Event, Thread

from tqdm import tqdm

from parity_bench.cli.task import RESULT_FILE, Attachments, TrackedTask
from parity_bench.cli.tracking import Tracking
from parity_bench.config.compose import Composer
from parity_bench.config.grid import Point
from parity_bench.config.identity import identify
from parity_bench.config.job import Job
from parity_bench.config.launch import Launch
from parity_bench.errors import InputError, StoreError, describe
from parity_bench.result.run import Identity, Run


@dataclass
class Outcome:
    """What became of each point of a command. Points with the same settings share a run."""

    jobs: dict[Point, Job] = field(default_factory=dict)
    failures: dict[Point, str] = field(default_factory=dict)
    runs: dict[Point, Run] = field(default_factory=dict)
    reused: int = 0

    @property
    def distinct(self) -> list[Run]:
        return list({run.identity.reuse_id: run for run in self.runs.values()}.values())

    @property
    def summary(self) -> str:
        count = len(self.distinct)
        asides = [f"{self.reused:,} reused"] if self.reused else []
        if same := len(self.runs) - count:
            asides.append(f"{same:,} more differ only in settings that have no effect")
        aside = f" ({'; '.join(asides)})" if asides else ""
        return f"{count:,} run{'s' * (count != 1)}{aside} stored"

    def failure_report(self) -> str:
        lines = [f"  {' '.join(p) or 'defaults'}: {cause}" for p, cause in self.failures.items()]
        report = [f"Error: {len(lines):,} of {len(lines) + len(self.runs):,} jobs failed.", *lines]
        if self.runs:
            report.append(
                "The others are stored. Repeat with resume=true to run only what is missing."
            )
        return "\n".join(report)

    @contextmanager
    def attempt(self, point: Point) -> Iterator[None]:
        """A job that cannot be built fails alone."""
        try:
            yield
        except Exception as error:
            self.jobs.pop(point, None)
            self.failures[point] = describe(error)

    def refuse_if_hopeless(self) -> None:
        if not self.jobs:
            causes = set(self.failures.values())
            raise InputError(causes.pop() if len(causes) == 1 else self.failure_report()[7:])


def check_jobs(composer: Composer, points: Sequence[Point]) -> Outcome:
    """The checks that need neither scikit-learn nor MLflow. An unknown name refuses every job."""
    outcome = Outcome({point: Job(composer, point) for point in points})
    for point, job in list(outcome.jobs.items()):
        with outcome.attempt(point):
            job.check()
    outcome.refuse_if_hopeless()
    return outcome


def run_jobs(
    composer: Composer,
    overrides: Sequence[str],
    outcome: Outcome,
    tracking: Tracking,
    sweeping: bool = True,
    attachments: Attachments | None = None,
) -> Outcome:
    """Run each distinct job that is not reused, through Hydra's launcher."""
    if tracking.location.path is None:  # a file is created only once a job has proved valid
        tracking.open()
    identities: dict[Point, Identity] = {}
    for point, job in list(outcome.jobs.items()):
        with outcome.attempt(point):
            identities[point] = identify(job)
    outcome.refuse_if_hopeless()
    outcome.jobs.clear()  # each is built again when it runs, so their matrices need not stay
    first: dict[str, Point] = {}
    for point, identity in identities.items():
        first.setdefault(identity.reuse_id, point)

    launch = Launch(composer, overrides, sweeping)
    tracking.ready()
    done: dict[str, Run | str] = dict(tracking.writer.find(list(first)) if tracking.resume else {})
    tracking.planned = len(first)
    tracking.stored_elsewhere = outcome.reused = len(done)
    if todo := {reuse_id: point for reuse_id, point in first.items() if reuse_id not in done}:
        returned = _launch(launch, list(todo.values()), tracking, attachments or {})
        done.update(zip(todo, returned, strict=True))
    tracking.writer.wait()

    for point, identity in identities.items():
        if isinstance(ended := done[identity.reuse_id], Run):
            outcome.runs[point] = Run(identity, ended.result)
        else:
            outcome.failures[point] = ended
    return outcome


def _launch(
    launch: Launch, points: list[Point], tracking: Tracking, attachments: Attachments
) -> list[Run | str]:
    writer = tracking.writer if launch.in_process else None
    if writer is None:
        tracking.writer.wait()  # workers find the store ready
    task = TrackedTask(
        launch.composer,
        tracking.experiment,
        tracking.launch,
        tracking.location.path,
        attachments,
        writer,
    )
    try:
        with _progress(launch.folder, len(points)):
            return launch.run(task, points)
    except OSError as error:
        raise StoreError(
            f"Cannot write the jobs' files in {launch.folder}: {error.strerror}. Check that the "
            "working directory is writable and its disk has room."
        ) from None
    except Exception as error:
        raise StoreError(f"The launcher failed. {describe(error)[:600]}") from None
    finally:
        if writer is None:
            tracking.stored_elsewhere += _finished(launch.folder)


def _finished(folder: Path) -> int:
    return sum(1 for _ in folder.glob(f"*/{RESULT_FILE}"))


@contextmanager
def _progress(folder: Path, total: int) -> Iterator[None]:
    """Count the jobs' result files, which works under every launcher."""
    ended = Event()
    with tqdm(total=total, desc="jobs", leave=False, disable=True if total == 1 else None) as bar:

        def watch() -> None:
            while not bar.disable and not ended.wait(0.3):
                bar.update(_finished(folder) - bar.n)

        Thread(target=watch, daemon=True).start()
        try:
            yield
        finally:
            ended.set()
