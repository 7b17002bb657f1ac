"""parity-bench's sweeper. Every Hydra application imports this module, so it imports little."""

from collections.abc import Mapping

from hydra.plugins.sweeper import Sweeper
from hydra.types import HydraContext, TaskFunction
from omegaconf import DictConfig


class ParityBenchSweeper(Sweeper):
    """A grid that checks jobs early, skips finished ones and shows all failures."""

    def __init__(self, max_batch_size: int | None, params: Mapping[str, str] | None) -> None:
        """Both settings are read from the config, where a swept preset may change them."""

    def setup(
        self, *, hydra_context: HydraContext, task_function: TaskFunction, config: DictConfig
    ) -> None:
        self._arguments = hydra_context, task_function, config

    def sweep(self, arguments: list[str]) -> None:
        from parity_bench.jobs.sweep import sweep

        sweep(*self._arguments, arguments)
