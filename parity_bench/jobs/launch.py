"""Hand a run or a sweep to Hydra, with its launcher, sweeper, callbacks and output folders."""

from collections.abc import Sequence
from copy import copy
from typing import NamedTuple

import yaml
from hydra.errors import HydraException
from omegaconf import DictConfig

from parity_bench.config.cache import JobCache
from parity_bench.config.compose import Composer, as_refusal
from parity_bench.config.grid import expand, shared_by
from parity_bench.config.job import Job
from parity_bench.config.settings import GROUPS
from parity_bench.errors import InputError, JobError
from parity_bench.jobs.function import JobFunction, check_optimisable
from parity_bench.jobs.outcome import Outcome
from parity_bench.jobs.runner import Destination, Runner
from parity_bench.jobs.sweep import unwritable
from parity_bench.options.overrides import is_hydras, key_of

_OUR_SWEEPER = ".ParityBenchSweeper"
_BASIC_SWEEPER = ".BasicSweeper"


class Launched(NamedTuple):
    """`stopped` is the failure that ended another sweeper's work."""

    outcome: Outcome
    destination: Destination
    stopped: JobError | None


def is_plain(config: DictConfig) -> bool:
    """Whether a sweep is a grid whose jobs run one by one in this process."""
    launcher = config.hydra.launcher
    here = launcher._target_.endswith(".BasicLauncher") or launcher.get("n_jobs") == 1
    return bool(here and config.hydra.sweeper._target_.endswith(_OUR_SWEEPER))


def launch(composer: Composer, cache: JobCache, overrides: list[str], sweeping: bool) -> Launched:
    sweeper = composer.master(overrides).hydra.sweeper
    planned = not sweeping or sweeper._target_.endswith(_OUR_SWEEPER)
    optimised = not planned and not sweeper._target_.endswith(_BASIC_SWEEPER)
    if optimised:
        overrides = [*_for_optimiser(sweeper), *overrides]
    single = [line for line in overrides if not composer.parse(line).is_sweep_override()]
    if planned:
        points = expand(composer, overrides)
        cache.unnamed = shared_by(points)
    else:
        points = [tuple(_for_default_options(composer, single))]
        cache.unnamed = frozenset(single)
    first = composer.settings(points[0])
    application = copy(composer.application)
    stopped = None
    name = composer.sources.config_name or "config"
    with Runner(cache, Destination.of(first)) as runner:
        function = JobFunction(runner, planned, optimised)
        if optimised:
            check_optimisable(Job(first, cache))
        if not planned:
            runner.open()
            runner.wait()  # workers find the store ready
        try:
            if sweeping:
                application.multirun(name, function, _for_master(composer, overrides))
            elif runner.plan([first]):  # so that a refusal comes before Hydra makes a folder
                application.config_loader = composer  # it has composed this job already
                application.run(name, function, [*points[0], *filter(is_hydras, overrides)])
        except JobError as error:
            stopped = error
        except (HydraException, yaml.YAMLError) as error:
            raise as_refusal(error) from None
        except OSError as error:
            raise unwritable(error.filename, error) from None
        return Launched(runner.account(), runner.destination, stopped)


def _for_optimiser(sweeper: DictConfig) -> list[str]:
    if sweeper.get("storage") is not None:
        raise InputError(
            "Hydra's Optuna plug-in cannot keep a study in a database. Leave out "
            "hydra.sweeper.storage: every trial is stored as a run."
        )
    # Optuna would minimise the validation score.
    return ["hydra.sweeper.direction=maximize"] if "direction" in sweeper else []


def _for_master(composer: Composer, overrides: Sequence[str]) -> list[str]:
    """Hydra first composes without the swept groups, whose options' keys are then unknown to it.

    As a sweep of one value, such a key is left for the jobs.
    """
    swept = {key_of(line) for line in overrides if composer.parse(line).is_sweep_override()}
    swept |= set(composer.master(overrides).hydra.sweeper.get("params") or ())

    def deferred(line: str) -> str:
        key, _, value = line.partition("=")
        group = key.partition(".")[0]
        may_lack = group != key and group in (*GROUPS, "join") and {group, "experiment"} & swept
        return f"{key}=choice({value})" if may_lack and key not in swept else line

    return list(map(deferred, overrides))


def _for_default_options(composer: Composer, overrides: list[str]) -> list[str]:
    """Without the keys that belong to options which another sweeper may still choose."""
    lacking = composer.lacks(tuple(overrides))
    return [line for line in overrides if key_of(line) not in lacking or "." not in key_of(line)]
