"""One tracked run, or a sweep: the Hydra application."""

import os
import sys
import textwrap
from argparse import Namespace
from collections.abc import Sequence

import hydra
import yaml
from hydra.errors import HydraException

from parity_bench.cli.arguments import COMMANDS
from parity_bench.config.application import VERSION_BASE, searching
from parity_bench.config.compose import Composer, as_refusal
from parity_bench.config.grid import expand, is_sweep, spelt_out
from parity_bench.config.sources import Sources
from parity_bench.errors import InputError
from parity_bench.options.overrides import is_hydras


def main(options: Namespace) -> None:
    sources = Sources(options.config_dir, options.config_path, options.config_name)
    if options.sc or options.hydra_help:
        flag = "--shell-completion" if options.sc else "--hydra-help"
        return _show(sources, [flag, *options.overrides])
    composer = Composer.open(sources, options.overrides)
    if options.help or options.version:
        return print(_help(options.usage(), composer) if options.help else _version())
    overrides = spelt_out(composer, options.overrides)
    if options.cfg or options.info:
        return _show(composer.sources, [*_showing(options), *_first_job(composer, overrides)])
    return _run(composer, overrides, options.multirun or is_sweep(composer, overrides))


def _run(composer: Composer, overrides: list[str], sweeping: bool) -> None:
    if not sweeping:
        _first_job(composer, overrides)  # refuses a misspelt key before more is imported
        if len(expand(composer, overrides)) > 1:
            raise InputError("Several values need a sweep: add -m. For a list, write key=[a,b].")

    from parity_bench.cli.closing import print_outcome
    from parity_bench.config.cache import JobCache
    from parity_bench.jobs.launch import launch

    outcome, destination, stopped = launch(
        composer, JobCache(composer.sources), overrides, sweeping
    )
    print_outcome(outcome, destination, sweeping)
    if stopped:
        raise stopped


def _show(sources: Sources, arguments: Sequence[str]) -> None:
    """For Hydra's own flags, which it reads from `sys.argv`. They run no job."""
    sys.argv[1:] = arguments
    os.environ["HYDRA_FULL_ERROR"] = "1"  # it then raises, so that its errors can be made short
    application = hydra.main(str(sources.main), sources.config_name or "config", VERSION_BASE)
    try:
        with searching(sources):
            application(print)()
    except (HydraException, yaml.YAMLError) as error:
        raise as_refusal(error) from None


def _first_job(composer: Composer, overrides: Sequence[str]) -> list[str]:
    point = expand(composer, overrides)[0]
    composer.settings(point)
    return [*point, *filter(is_hydras, overrides)]


def _showing(options: Namespace) -> list[str]:
    valued = {"cfg": options.cfg, "package": options.package, "info": options.info}
    flags = [f"--{name}={value}" for name, value in valued.items() if value]
    return [*flags, "--resolve"] if options.resolve else flags


def _help(usage: str, composer: Composer) -> str:
    def listing(name: str, text: str) -> str:
        return textwrap.fill(text, 100, initial_indent=f"  {name:<12}", subsequent_indent=" " * 14)

    groups = [group for group in composer.list_groups("") if group != "hydra"]
    return "\n".join(
        [
            "What does a representation make easy for a simple model?\n",
            usage,
            "commands (each has its own --help):",
            listing("(none)", "one tracked run, or with -m a sweep"),
            *(listing(name, text) for name, text in COMMANDS.items()),
            "\ngroups (choose with group=option; `--cfg job` shows every other key):",
            *(listing(group, ", ".join(composer.options(group))) for group in groups),
            "\nexample:\n  parity-bench -m wavelet=haar,db2 boundary=zero,symmetric",
        ]
    )


def _version() -> str:
    from importlib.metadata import version

    return f"parity-bench {version('parity-bench')}"
