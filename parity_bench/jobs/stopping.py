"""Ctrl-C and SIGTERM as one exception."""

import signal
from collections.abc import Iterable
from typing import NoReturn


class Interrupted(BaseException):
    """Not a KeyboardInterrupt: scikit-learn's MLP swallows those, and returns half trained."""

    def __init__(self, number: int, advice: str = "") -> None:
        super().__init__(number, advice)
        self.signal = number
        self.advice = advice


def raise_on_signals(numbers: Iterable[int] = (signal.SIGINT, signal.SIGTERM)) -> None:
    for number in numbers:
        signal.signal(number, _raise)


def _raise(number: int, frame: object) -> NoReturn:
    raise Interrupted(number)
