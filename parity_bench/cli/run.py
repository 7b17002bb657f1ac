"""One tracked run, or a sweep: the Hydra application."""

import os
import sys
import textwrap
from argparse import Namespace
from collections.abc import Callable, Sequence
from typing import Any

import hydra
import yaml
from hydra.errors import HydraException

from parity_bench.cli.arguments import COMMANDS
from parity_bench.config.compose import Composer, as_refusal
from parity_bench.config.grid import expand, is_sweep, spelt_out
from parity_bench.config.search_path import VERSION_BASE, searching
from parity_bench.config.settings import GROUPS
from parity_bench.config.sources import Sources
from parity_bench.errors import InputError, JobError
from parity_bench.overrides import key_of

_OUR_SWEEPER, _BASIC_SWEEPER = ".ParityBenchSweeper", ".BasicSweeper"


def main(options: Namespace) -> None:
    sources = Sources(options.config_dir, options.config_path, options.config_name)
    if options.sc or options.hydra_help:
        flag = "--shell-completion" if options.sc else "--hydra-help"
        return _hydra_main(sources, [flag, *options.overrides], print)
    composer = Composer.open(sources)
    if options.help or options.version:
        return print(_help(options.usage(), composer) if options.help else _version())
    overrides = spelt_out(composer, options.overrides)
    if options.cfg or options.info:
        return _hydra_main(sources, [*_showing(options), *_first_job(composer, overrides)], print)
    return _run(composer, overrides, options.multirun or is_sweep(composer, overrides))


def _run(composer: Composer, overrides: list[str], sweeping: bool) -> None:
    sweeper = composer.master(overrides).hydra.sweeper
    planned = not sweeping or sweeper._target_.endswith(_OUR_SWEEPER)
    optimised = not planned and not sweeper._target_.endswith(_BASIC_SWEEPER)
    if optimised and "direction" in sweeper:  # Optuna would minimise the validation score
        overrides = ["hydra.sweeper.direction=maximize", *overrides]
    single = [line for line in overrides if not composer.parse(line).is_sweep_override()]
    points = (
        expand(composer, overrides) if planned else [tuple(_for_default_options(composer, single))]
    )
    first = composer.settings(points[0])  # refuses a misspelt key before more is imported
    if len(points) > 1 and not sweeping:
        raise InputError("Several values need a sweep: add -m. For a list, write key=[a,b].")

    from parity_bench.cli.closing import print_outcome
    from parity_bench.config.job import Job
    from parity_bench.config.parts import Parts
    from parity_bench.jobs.function import JobFunction, check_optimisable
    from parity_bench.jobs.runner import Destination, Runner
    from parity_bench.jobs.sweep import unwritable

    with Runner(Parts(composer.sources), Destination.of(first)) as runner:
        if optimised:
            check_optimisable(Job(first, runner.parts))
        if not planned:
            runner.open()
            runner.wait()  # workers find the store ready
        stopped = None
        try:
            if sweeping:
                arguments = ["--multirun", *_for_master(composer, overrides)]
                _hydra_main(composer.sources, arguments, JobFunction(runner, planned, optimised))
            elif runner.plan([first]):  # so that a refusal comes before Hydra makes a folder
                arguments = [*points[0], *filter(_is_hydras, overrides)]
                _hydra_main(composer.sources, arguments, JobFunction(runner, planned, optimised))
        except JobError as error:
            stopped = error
        except OSError as error:
            raise unwritable(error.filename, error) from None
        outcome = runner.account()
    print_outcome(outcome, runner.destination, sweeping)
    if stopped:  # in another sweeper's worker
        raise stopped


def _hydra_main(sources: Sources, arguments: Sequence[str], function: Callable[..., Any]) -> None:
    """Hydra reads `sys.argv`. It is told to raise, so that its errors can be made short."""
    sys.argv[1:], os.environ["HYDRA_FULL_ERROR"] = arguments, "1"
    application = hydra.main(str(sources.main), sources.config_name or "config", VERSION_BASE)
    try:
        with searching(sources):
            application(function)()
    except (HydraException, yaml.YAMLError) as error:
        raise as_refusal(error) from None


def _is_hydras(override: str) -> bool:
    return key_of(override).startswith(("hydra.", "hydra/"))


def _for_master(composer: Composer, overrides: Sequence[str]) -> list[str]:
    """Hydra first composes without the swept groups, whose options' keys are then unknown to it.

    As a sweep of one value, such a key is left for the jobs.
    """
    swept = {key_of(line) for line in overrides if composer.parse(line).is_sweep_override()}

    def deferred(line: str) -> str:
        key, _, value = line.partition("=")
        group = key.partition(".")[0]
        may_lack = group != key and group in GROUPS and {group, "experiment"} & swept
        return f"{key}=choice({value})" if may_lack and key not in swept else line

    return list(map(deferred, overrides))


def _for_default_options(composer: Composer, overrides: list[str]) -> list[str]:
    """Without the keys that belong to options which another sweeper may still choose."""
    lacking = composer.lacks(tuple(overrides))
    return [line for line in overrides if key_of(line) not in lacking or "." not in key_of(line)]


def _first_job(composer: Composer, overrides: Sequence[str]) -> list[str]:
    point = expand(composer, overrides)[0]
    composer.settings(point)
    return [*point, *filter(_is_hydras, overrides)]


def _showing(options: Namespace) -> list[str]:
    valued = {"cfg": options.cfg, "package": options.package, "info": options.info}
    flags = [f"--{name}={value}" for name, value in valued.items() if value]
    return flags + ["--resolve"] * options.resolve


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
