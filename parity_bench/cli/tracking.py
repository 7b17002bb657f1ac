"""A command's connection to its store."""

import _thread
import signal
import uuid
from types import TracebackType
from typing import Self

from parity_bench.cli.signals import Interrupted
from parity_bench.config.compose import Composer
from parity_bench.config.grid import Point
from parity_bench.errors import InputError, StoreError
from parity_bench.tracker.background import BackgroundWriter
from parity_bench.tracker.location import Location


class Tracking:
    """Holds the background writer. If the store fails, the work stops at once and says why."""

    def __init__(self, uri: str | None, experiment: object, resume: object = False) -> None:
        self.location = Location.find(uri)
        self.experiment = "" if experiment is None else str(experiment)
        if not self.experiment.strip() or len(self.experiment) > 250:
            raise InputError("tracking.experiment must be a name of 1 to 250 characters.")
        if not isinstance(resume, bool):
            raise InputError(f"resume must be true or false, not {resume!r}.")
        self.resume = resume
        self.launch = uuid.uuid4().hex
        self.planned = 0
        self.stored_elsewhere = 0  # by earlier commands, or by a launcher's workers
        self._opened = False

    @classmethod
    def of(cls, composer: Composer, point: Point) -> Self:
        config = composer.compose(point).config
        return cls(config["tracking"]["uri"], config["tracking"]["experiment"], config["resume"])

    def __str__(self) -> str:
        return f"{self.location}, experiment {self.experiment!r}"

    def __enter__(self) -> Self:
        self.writer = BackgroundWriter(lambda: _thread.interrupt_main(signal.SIGTERM))
        return self

    def open(self) -> None:
        """Start to open or create the store. A failure interrupts whatever runs then."""
        if not self._opened:
            self._opened = True
            self.writer.open(self.location, self.experiment, self.launch)

    def ready(self) -> None:
        """Call before long work. A server must have answered; a file fails soon enough."""
        self.open()
        if self.location.path is None:
            self.writer.wait()

    def __exit__(
        self, kind: object, error: BaseException | None, traceback: TracebackType | None
    ) -> None:
        self.writer.close()
        advice = ""
        if stored := self.stored_elsewhere + self.writer.stored:
            advice = (
                f"{stored:,} of {self.planned:,} runs are stored. To go on, repeat the command "
                "with resume=true."
            )
        if failure := self.writer.error or (error if isinstance(error, StoreError) else None):
            raise StoreError(f"{failure}\n{advice or 'No run was stored.'}") from None
        if isinstance(error, Interrupted):
            error.advice = advice
