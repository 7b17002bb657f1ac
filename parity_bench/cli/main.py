"""Read the command line, run a command, and turn its errors into short messages."""

import gc
import logging
import os
import signal
import sys
from collections.abc import Sequence
from importlib import import_module
from typing import NoReturn

from parity_bench.cli.arguments import COMMANDS, parse
from parity_bench.errors import InputError, JobError, StoreError
from parity_bench.jobs.stopping import Interrupted, raise_on_signals
from parity_bench.tracker.location import refuse_password
from parity_bench.tracker.process import close_idle


def main() -> NoReturn:
    # Imports create objects that stay. Collecting them less often starts and exits sooner.
    gc.set_threshold(200_000)
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # its threads would only ever idle
    # After Ctrl-C, multiprocessing's helper frees what the workers held, and need not say so.
    os.environ.setdefault("PYTHONWARNINGS", "ignore:resource_tracker")
    raise_on_signals()
    configure_logging()
    try:
        status = run(sys.argv[1:])
        sys.stdout.flush()
    except BrokenPipeError:  # the reader has gone, and commands print only after they have stored
        _exit_at_once(128 + signal.SIGPIPE)
    except Interrupted as stop:
        print(f"\nStopped. {stop.advice}".rstrip(), file=sys.stderr, flush=True)
        _exit_at_once(128 + stop.signal)  # threads may still be in the middle of a fit
    gc.freeze()
    sys.exit(status)


def configure_logging() -> None:
    logging.captureWarnings(True)  # into the log of the job that causes them
    logging.getLogger("hydra.utils").setLevel(logging.CRITICAL)  # it repeats what it raises


def _exit_at_once(status: int) -> NoReturn:
    """Skip Python's own clean-up, but leave no helper process behind."""
    try:
        close_idle()
    finally:
        os._exit(status)


def run(arguments: Sequence[str]) -> int:
    """Run one command line, and return its exit status."""
    command = arguments[0] if arguments and arguments[0] in COMMANDS else "run"
    try:
        for argument in arguments:
            refuse_password(argument)
        options = parse(command, arguments[command != "run" :])
        import_module(f"parity_bench.cli.{command}").main(options)
    except (InputError, JobError, StoreError) as error:
        print(f"Error: {error}", file=sys.stderr)
        return 2 if isinstance(error, InputError) else 1
    return 0
