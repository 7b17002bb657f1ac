"""Read the command line, run a command, and turn its errors into short messages."""

import gc
import logging
import os
import sys
from argparse import ArgumentParser, Namespace, RawDescriptionHelpFormatter
from collections.abc import Sequence
from importlib import import_module
from pathlib import Path
from typing import NoReturn

from parity_bench.cli.signals import Interrupted, raise_on_signals
from parity_bench.errors import InputError, StoreError, unknown
from parity_bench.tracker.location import DEFAULT_EXPERIMENT, refuse_password

COMMANDS = {
    "report": "compare the tracked runs",
    "reproduce": "recompute both studies beside their published figures",
    "search": "choose on validation over a large grid, then test the winner alone",
    "explain": "show where one configuration's accuracy comes from",
    "ui": "open the MLflow UI on this store",
}


def main() -> NoReturn:
    # Imports create objects that stay. Collecting them less often starts and exits sooner.
    gc.set_threshold(200_000)
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # its threads would only ever idle
    # After Ctrl-C, multiprocessing's helper frees what the workers held, and need not say so.
    os.environ.setdefault("PYTHONWARNINGS", "ignore:resource_tracker")
    raise_on_signals()
    logging.captureWarnings(True)  # into the log of the job that causes them
    try:
        status = run(sys.argv[1:])
    except Interrupted as stop:
        print(f"\nStopped. {stop.advice}".rstrip(), file=sys.stderr)
        sys.stdout.flush()
        os._exit(128 + stop.signal)  # threads may still be in the middle of a fit
    gc.freeze()
    sys.exit(status)


def run(arguments: Sequence[str]) -> int:
    """Run one command line, and return its exit status."""
    command = arguments[0] if arguments and arguments[0] in COMMANDS else "run"
    try:
        for argument in arguments:
            refuse_password(argument)
        options = parse(command, arguments[command != "run" :])
        return int(import_module(f"parity_bench.cli.{command}").main(options))
    except (InputError, StoreError) as error:
        print(f"Error: {error}", file=sys.stderr)
        return 2 if isinstance(error, InputError) else 1


def parse(command: str, arguments: Sequence[str]) -> Namespace:
    parser = ArgumentParser(
        f"parity-bench {command}".removesuffix(" run"),
        description=COMMANDS.get(command),
        formatter_class=RawDescriptionHelpFormatter,
        add_help=command != "run",
    )
    add = parser.add_argument
    if command in ("run", "search", "explain"):
        add("overrides", nargs="*", metavar="key=value", help="Hydra overrides")
        add("--config-dir", "-cd", metavar="DIR", help="plug-ins' YAML files, besides ./conf")
    else:
        add("--tracking-uri", metavar="URI", help="default: MLFLOW_TRACKING_URI, else mlflow.db")
    if command in ("run", "search"):
        add("-m", "--multirun", action="store_true", help="sweep: key=a,b key=range(1,6)")
    if command in ("report", "reproduce", "explain"):
        folder = Path("reports", command if command != "report" else "")
        add("--out", type=Path, default=folder, metavar="DIR", help="default: %(default)s")
    if command == "run":
        add("-c", "--cfg", choices=("job", "hydra", "all"), help="print the config, and stop")
        add("--resolve", action="store_true", help="with --cfg: resolve interpolations")
        add("-h", "--help", action="store_true", help="show this help")
        add("--version", action="store_true", help="show the version")
        parser.set_defaults(usage=parser.format_help)
    if command == "report":
        add("--experiment", default=DEFAULT_EXPERIMENT, metavar="NAME", help="default: %(default)s")
        add("--filter", default="", metavar="EXPR", help="such as \"params.wavelet = 'db2'\"")
    if command == "ui":
        add("--port", type=int, default=5000, metavar="N", help="default: %(default)s")
    options = parser.parse_intermixed_args(arguments)
    for word in getattr(options, "overrides", [])[:1]:
        if command == "run" and word.isalpha() and "=" not in arguments:
            raise unknown("command", word, COMMANDS)
    return options
