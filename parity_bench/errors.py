"""Errors that a user can cure, and the checks that raise them."""

import contextlib
from collections.abc import Collection, Iterator, Sequence
from difflib import get_close_matches
from numbers import Integral, Real
from pathlib import Path
from traceback import extract_tb


class InputError(ValueError):
    """Bad input. The message names the cause and the cure, and is shown without a traceback."""


class StoreError(RuntimeError):
    """The tracking store cannot be opened, read or written."""


class JobError(RuntimeError):
    """Jobs failed. The message lists each with its cause."""


def check_int(name: str, value: object, low: int, high: int) -> int:
    """Return `value` if it is a whole number from `low` to `high`."""
    if isinstance(value, bool) or not isinstance(value, Integral) or not low <= int(value) <= high:
        raise InputError(
            f"{name} must be a whole number from {low:,} to {high:,}, in digits alone, "
            f"not {value!r}."
        )
    return int(value)


def check_fraction(name: str, value: object) -> float:
    """Return `value` if it lies strictly between 0 and 1."""
    if not isinstance(value, Real) or not 0 < float(value) < 1:
        raise InputError(f"{name} must be a number between 0 and 1, not {value!r}.")
    return float(value)


def check_rate(value: object) -> float | None:
    """Return task.rate, if it is given and positive."""
    if value is None:
        return None
    if isinstance(value, bool) or not isinstance(value, Real) or not 0 < float(value) < 1e15:
        raise InputError(f"task.rate must be the samples a second, such as 250, not {value!r}.")
    return float(value)


def check_choice(name: str, value: object, allowed: Collection[str]) -> str:
    """Return `value` if it is one of `allowed`."""
    if not isinstance(value, str) or value not in allowed:
        raise unknown(name, value, allowed)
    return value


def unknown(name: str, value: object, allowed: Collection[str]) -> InputError:
    """The error for a name that does not exist. It suggests near names and lists short menus."""
    message = f"Unknown {name} {value!r}."
    if near := get_close_matches(str(value).lower(), allowed):
        message += f" Did you mean {' or '.join(near)}?"
    if len(allowed) <= 16:
        message += f" Choose from: {', '.join(allowed)}."
    elif not near:
        message += " `parity-bench --help` lists the choices."
    return InputError(message)


def listed(names: Sequence[str]) -> str:
    """Names for a message. Of many, the first and the last few."""
    shown = names if len(names) <= 8 else [*names[:4], "...", *names[-2:]]
    return ", ".join(name[:40] or "an unnamed column" for name in shown)


def describe(error: BaseException) -> str:
    """One message for any error. Those that are not ours name their type, and a plug-in's line."""
    if isinstance(error, InputError | StoreError | JobError):
        return str(error)
    if isinstance(error, MemoryError):
        return "The memory ran out. Use fewer rows, a feature that summarises, or a smaller model."
    frames = [frame for frame in extract_tb(error.__traceback__) if _is_users(frame.filename)]
    where = f" (at {Path(frames[-1].filename).name}, line {frames[-1].lineno})" if frames else ""
    return f"{type(error).__name__}: {error}{where}"


def _is_users(filename: str) -> bool:
    path = Path(filename)
    homes = Path(__file__).parent, Path(contextlib.__file__).parent  # ours, and Python's
    return (
        path.is_file()
        and "site-packages" not in path.parts
        and not any(map(path.is_relative_to, homes))
    )


@contextlib.contextmanager
def as_input_error() -> Iterator[None]:
    """What a plug-in or a scikit-learn estimator raises is about the user's settings or code."""
    try:
        yield
    except (InputError, StoreError, JobError):
        raise
    except Exception as error:
        raise InputError(describe(error)) from error
