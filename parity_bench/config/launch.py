"""Hand jobs to Hydra.

Hydra's own entry point would compose every job twice, show only the first failure, and know
nothing of jobs that can be skipped. So this takes its sweeper's place, and keeps its launchers.
"""

import copy
import sys
from collections.abc import Callable, Sequence
from contextlib import redirect_stdout
from pathlib import Path
from typing import TypeVar

from hydra._internal.callbacks import Callbacks
from hydra.core.plugins import Plugins
from hydra.core.utils import run_job
from hydra.types import HydraContext
from omegaconf import DictConfig, OmegaConf

from parity_bench.config.compose import Composer
from parity_bench.config.grid import Point

Returned = TypeVar("Returned")
_BATCH = 20


class Launch:
    """One command's output folder and launcher."""

    def __init__(self, composer: Composer, overrides: Sequence[str], sweeping: bool) -> None:
        self.composer = composer
        self._sweeping = sweeping
        self._config = config = copy.deepcopy(composer.master(overrides))
        config.hydra.mode = "MULTIRUN" if sweeping else "RUN"
        config.hydra.overrides.task = [
            line for line in overrides if not composer.parse(line).is_hydra_override()
        ]
        self.folder = Path(config.hydra.sweep.dir if sweeping else config.hydra.run.dir)
        self.in_process = not sweeping or config.hydra.launcher._target_.endswith(".BasicLauncher")

    def run(
        self, task: Callable[[DictConfig], Returned], points: Sequence[Point]
    ) -> list[Returned]:
        config, callbacks = self._config, Callbacks(self._config)
        context = HydraContext(self.composer, callbacks)
        if not self._sweeping:
            config = self.composer.load_sweep_config(config, list(points[0]))
            callbacks.on_run_start(config, config_name="config")
            job = run_job(task, config, "hydra.run.dir", None, context)
            callbacks.on_run_end(config, config_name="config", job_return=job)
            return [job.return_value]
        self.folder.mkdir(parents=True, exist_ok=True)
        OmegaConf.save(config, self.folder / "multirun.yaml")
        callbacks.on_multirun_start(config, config_name="config")
        launcher = Plugins.instance().instantiate_launcher(context, task, config)
        returned = []
        # Hydra keeps every job's whole config until a batch ends. A cluster gets one batch.
        size = _BATCH if self.in_process else len(points)
        with redirect_stdout(sys.stderr):  # submitit's warnings would mix with the table
            for start in range(0, len(points), size):
                jobs = launcher.launch([list(p) for p in points[start : start + size]], start)
                returned += [job.return_value for job in jobs]
        callbacks.on_multirun_end(config, config_name="config")
        return returned
