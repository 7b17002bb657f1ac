"""Read runs' predictions in a second process, while MLflow is still listing the runs.

Both take about as long, and threads cannot overlap them.
"""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import BrokenExecutor, Future
from contextlib import contextmanager, suppress
from pathlib import Path

from parity_bench.compute.forks import can_fork, forked_pool
from parity_bench.errors import StoreError
from parity_bench.tracker import format as stored
from parity_bench.tracker.store import DAMAGE, PAGE, READERS, Scored, Store, read_scored, why_not

# isort: split
from mlflow.entities import Run as MlflowRun
from mlflow.entities import ViewType

_Batch = dict[str, tuple[Path, str, bool]]  # by run id: folder, format, and whether it has windows


@contextmanager
def every_run(
    store: Store, ahead: bool
) -> Iterator[tuple[list[MlflowRun], Callable[[str], Scored | None]]]:
    """All the runs, and a function that gives a run's predictions if they were read `ahead`."""
    listed = store.search("", ViewType.ALL)
    if not ahead or store.location.is_http or not can_fork():
        yield list(listed), lambda run_id: None
        return
    runs: list[MlflowRun] = []
    seen: set[tuple[str | None, ...]] = set()
    futures: dict[str, Future[dict[str, Scored]]] = {}

    def predictions(run_id: str) -> Scored | None:
        with suppress(KeyError, BrokenExecutor):
            return futures[run_id].result()[run_id]
        return None

    with forked_pool(1) as pool:
        for run in listed:
            runs.append(run)
            if len(runs) % PAGE == 0:  # so a store of less than a page starts no process
                batch = _batch(store, runs[-PAGE:], seen)
                with suppress(BrokenExecutor):
                    futures |= dict.fromkeys(batch, pool.submit(_read, batch))
        yield runs, predictions


def _batch(store: Store, runs: Sequence[MlflowRun], seen: set[tuple[str | None, ...]]) -> _Batch:
    """The runs that will count: finished, and the latest of their configuration."""
    batch = {}
    for run in runs:
        tags = run.data.tags
        configuration = tags.get(f"{stored.PREFIX}config_id"), tags.get(stored.DATA_TAG)
        if why_not(run) or configuration in seen:
            continue
        seen.add(configuration)
        with suppress(StoreError):
            if folder := store.artifact_folder(run.info.artifact_uri):
                windows = "task.window" in run.data.params
                batch[run.info.run_id] = folder, tags[stored.FORMAT_TAG], windows
    return batch


def _read(batch: _Batch) -> dict[str, Scored]:
    """A run that cannot be read is left to the store, which says what is wrong with it."""
    found = {}
    for run_id, (folder, version, windows) in batch.items():

        def read(name: str, folder: Path = folder) -> bytes:
            return (folder / name).read_bytes()

        with suppress(OSError, *DAMAGE):
            found[run_id] = read_scored(READERS[version](read), read, windows)
    return found
