"""A sweep under Hydra: plan every job, then hand them to the launcher in batches."""

import io
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, redirect_stderr, redirect_stdout
from pathlib import Path
from threading import Event, Thread

from hydra.core.plugins import Plugins
from hydra.core.utils import JobReturn
from hydra.types import HydraContext
from omegaconf import DictConfig, OmegaConf
from tqdm import tqdm

from parity_bench.compute.limits import SWEEP_JOBS
from parity_bench.config.compose import Composer, hydra_overrides
from parity_bench.config.grid import expand
from parity_bench.errors import InputError, JobError, StoreError, check_int, describe
from parity_bench.jobs import cluster
from parity_bench.jobs.function import RESULT_FILE, JobFunction
from parity_bench.jobs.runner import Runner
from parity_bench.options.overrides import Point

_IN_PROCESS_BATCH = 20  # Hydra keeps every job's whole config until its batch ends
_BATCH = 1_000  # Slurm's usual limit on an array


def sweep(
    context: HydraContext, function: object, config: DictConfig, arguments: Sequence[str]
) -> None:
    if not isinstance(function, JobFunction) or function.runner is None:
        raise InputError("This sweeper runs parity-bench's jobs only. Use hydra/sweeper=basic.")
    runner = function.runner
    in_process = config.hydra.launcher._target_.endswith(".BasicLauncher")
    size = config.hydra.sweeper.max_batch_size
    if size is None:
        size = _IN_PROCESS_BATCH if in_process else cluster.batch_size(config) or _BATCH
    check_int("hydra.sweeper.max_batch_size", size, 1, SWEEP_JOBS)
    composer = Composer(context.config_loader, runner.cache.sources, hydra_overrides(config))
    points = runner.plan([composer.settings(point) for point in expand(composer, arguments)])
    if not in_process:
        runner.wait()  # workers find the store ready
    launcher = Plugins.instance().instantiate_launcher(
        HydraContext(composer, context.callbacks), function, config
    )
    folder = Path(config.hydra.sweep.dir).absolute()
    # submitit's warnings would mix with the table.
    with _explained(folder), _progress(folder, len(points)), redirect_stdout(sys.stderr):
        folder.mkdir(parents=True, exist_ok=True)
        OmegaConf.save(config, folder / "multirun.yaml")
        for start in range(0, len(points), size):
            batch = [list(point) for point in points[start : start + size]]
            if cluster.is_submitit(config):
                returned = cluster.launch(launcher, config, batch, start, runner.cache.launch)
            else:
                returned = launcher.launch(batch, start)
            if not in_process:
                _take_note(runner, returned)
            runner.process.check()


def _take_note(runner: Runner, returned: Sequence[JobReturn]) -> None:
    """Hydra would show the first failure only."""
    for job in returned:
        point: Point = tuple(job.overrides or ())
        try:
            with redirect_stderr(io.StringIO()):  # Hydra prints a line before it raises
                _ = job.return_value
            runner.stored_elsewhere += 1
        except JobError as error:
            runner.outcome.failures[point] = str(error)


@contextmanager
def _explained(folder: Path) -> Iterator[None]:
    try:
        yield
    except StoreError:
        raise
    except OSError as error:
        raise unwritable(folder, error) from None
    except Exception as error:
        raise StoreError(f"The launcher failed. {describe(error)[:600]}") from None


def unwritable(folder: object, error: OSError) -> StoreError:
    return StoreError(
        f"Cannot write the jobs' files in {folder}: {error.strerror}. Check that the working "
        "directory is writable and its disk has room."
    )


@contextmanager
def _progress(folder: Path, total: int) -> Iterator[None]:
    """Count the jobs' result files, which works under every launcher."""
    ended = Event()
    with tqdm(total=total, desc="jobs", leave=False, disable=True if total < 2 else None) as bar:

        def watch() -> None:
            while not bar.disable and not ended.wait(0.3):
                bar.update(sum(1 for _ in folder.glob(f"*/{RESULT_FILE}")) - bar.n)

        Thread(target=watch, daemon=True).start()
        try:
            yield
        finally:
            ended.set()
