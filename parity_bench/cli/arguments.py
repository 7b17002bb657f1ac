"""The commands and their flags."""

from argparse import ArgumentParser, Namespace
from collections.abc import Sequence
from pathlib import Path

from parity_bench.errors import unknown
from parity_bench.tracker.location import DEFAULT_EXPERIMENT

COMMANDS = {
    "report": "compare the tracked runs",
    "reproduce": "recompute both studies beside their published figures",
    "search": "choose on validation over a large grid, then test the winner alone",
    "explain": "show where one configuration's accuracy comes from",
    "verify": "rerun a stored run, and say whether its figures come back",
    "predict": "apply a stored run's model to new inputs",
    "ui": "open the MLflow UI on this store",
}
_DEFAULT = "default: %(default)s"


def parse(command: str, arguments: Sequence[str]) -> Namespace:
    parser = ArgumentParser(
        f"parity-bench {command}".removesuffix(" run"),
        description=COMMANDS.get(command),
        add_help=command != "run",
    )
    add = parser.add_argument
    if command in ("run", "search", "explain"):
        add("overrides", nargs="*", metavar="key=value", help="Hydra overrides")
        add("--config-name", "-cn", metavar="NAME", help="a primary config of your own")
        add("--config-path", "-cp", metavar="DIR", help="the folder of that config")
    if command in ("verify", "predict"):
        add("run", metavar="RUN_ID", help="a run's id, or its start")
    if command in ("run", "search", "explain", "verify", "predict"):
        add("--config-dir", "-cd", metavar="DIR", help="plug-ins' YAML files, besides ./conf")
    if command not in ("run", "search"):
        add("--tracking-uri", metavar="URI", help="default: MLFLOW_TRACKING_URI, else mlflow.db")
    if command in ("run", "search"):
        add("-m", "--multirun", action="store_true", help="sweep: key=a,b key=range(1,6)")
    if command == "search":
        add("--grid", type=Path, metavar="FILE", help="a YAML list of sweeps, for the default one")
    if command in ("report", "reproduce", "explain"):
        folder = Path("reports", command if command != "report" else "")
        add("--out", type=Path, default=folder, metavar="DIR", help=_DEFAULT)
    _OWN.get(command, lambda parser: None)(parser)
    options = parser.parse_intermixed_args(arguments)
    first = options.overrides[0] if command == "run" and options.overrides else ""
    if first.isalpha() and "=" not in arguments and not options.sc:
        raise unknown("command", first, COMMANDS)
    return options


def _run(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("-r", "--run", action="store_true", help="one run, which is the default")
    add("-c", "--cfg", choices=("job", "hydra", "all"), help="print the config, and stop")
    add("-p", "--package", metavar="KEY", help="with --cfg: only this part")
    add("--resolve", action="store_true", help="with --cfg: resolve interpolations")
    add("-i", "--info", nargs="?", const="all", metavar="TOPIC", help="how Hydra finds the config")
    add(
        "-sc", "--shell-completion", dest="sc", action="store_true", help="such as -sc install=bash"
    )
    add("--hydra-help", action="store_true", help="show Hydra's own help")
    add("-h", "--help", action="store_true", help="show this help")
    add("--version", action="store_true", help="show the version")
    parser.set_defaults(usage=parser.format_help)


def _report(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("--experiment", default=DEFAULT_EXPERIMENT, metavar="NAME", help=_DEFAULT)
    add("--filter", default="", metavar="EXPR", help="such as \"params.wavelet = 'db2'\"")
    add("--sweep", metavar="ID", help="only one command's runs: its id, or last")
    add("--baseline", default="", metavar="RUN_OR_FILTER", help="test each run against this one")
    add("--rows", default=(), metavar="KEY", help="adds a table by these settings")
    add("--columns", default=(), metavar="KEY", help="and these, such as task or family")
    add("--metric", metavar="NAME", help="what its cells hold; default: test accuracy")
    add(
        "--combine",
        choices=("mean", "validation"),
        default="mean",
        help="of several runs in a cell, take the mean (default) or the best on validation",
    )


def _explain(parser: ArgumentParser) -> None:
    parser.add_argument("--run", metavar="RUN_ID", help="a stored run, in place of overrides")


def _predict(parser: ArgumentParser) -> None:
    parser.add_argument(
        "file", metavar="FILE", help="integers, signals or recordings, as the run read"
    )
    parser.add_argument("--out", type=Path, metavar="FILE", help="a CSV file; default: print them")


def _ui(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("--experiment", metavar="NAME", help="default: the one with your newest run")
    add("--port", type=int, default=5000, metavar="N", help=_DEFAULT)


_OWN = {"run": _run, "report": _report, "explain": _explain, "predict": _predict, "ui": _ui}
