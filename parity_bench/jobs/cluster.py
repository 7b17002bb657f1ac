"""Watch the jobs that Hydra's submitit launchers submit.

Those launchers raise at the first dead job and forget the others. On a Slurm without accounting
they never see a job die, and they leave jobs running after Ctrl-C.
"""

import logging
import signal
import subprocess
import time
from collections.abc import Collection, Sequence
from concurrent.futures import Future
from contextlib import suppress
from pathlib import Path
from threading import Thread

import psutil
from hydra.core.utils import JobReturn
from hydra.plugins.launcher import Launcher
from omegaconf import DictConfig

from parity_bench.compute.parallel import workers

_SUBMITTED = "_submitted.pkl"
_SLURM_POLL, _LOCAL_POLL, _GRACE = 5.0, 0.2, 10.0  # seconds


def is_submitit(config: DictConfig) -> bool:
    return "submitit_folder" in config.hydra.launcher


def batch_size(config: DictConfig) -> int | None:
    """The local launcher starts every job of a batch at once."""
    return workers() if is_submitit(config) and not _is_slurm(config) else None


def launch(
    launcher: Launcher, config: DictConfig, batch: Sequence[list[str]], first: int, launch_id: str
) -> Sequence[JobReturn]:
    """What the jobs that ended in order returned, once none of the batch is left running."""
    logging.getLogger("submitit").setLevel(logging.ERROR)
    queue = _Queue(str(config.hydra.launcher.submitit_folder), _is_slurm(config), launch_id)
    earlier = queue.submitted()
    launched: Future[Sequence[JobReturn]] = Future()

    def call() -> None:
        try:
            launched.set_result(launcher.launch(batch, first))
        except Exception as error:
            launched.set_exception(error)

    def await_submission() -> set[str]:
        while not launched.done() and len(queue.submitted() - earlier) < len(batch):
            time.sleep(0.05)
        return queue.submitted() - earlier

    Thread(target=call, daemon=True).start()  # a daemon, since it may wait for ever
    try:
        if not (jobs := await_submission()):
            return launched.result()  # the launcher's own error
        while queue.running(jobs):
            with suppress(Exception):
                return launched.result(queue.pause)
            time.sleep(queue.pause if launched.done() else 0)
    except BaseException:
        queue.cancel(await_submission())
        raise
    return queue.results(jobs)


def _is_slurm(config: DictConfig) -> bool:
    return str(config.hydra.launcher._target_).endswith(".SlurmLauncher")


class _Queue:
    """One command's jobs. A local job's id is that of the process which controls it."""

    def __init__(self, folder: str, slurm: bool, launch_id: str) -> None:
        self._folder = folder
        self._slurm = slurm
        self._mark = launch_id.encode()
        self._ours: dict[Path, bool] = {}
        self.pause = _SLURM_POLL if slurm else _LOCAL_POLL

    def submitted(self) -> set[str]:
        """Another command may share the folder, so each pickled job is checked for our id."""
        top = Path(self._folder.partition("%")[0] + "_").parent
        for file in set(top.rglob(f"*{_SUBMITTED}")) - self._ours.keys():
            self._ours[file] = self._mark in file.read_bytes()
        return {file.name.removesuffix(_SUBMITTED) for file, ours in self._ours.items() if ours}

    def running(self, jobs: Collection[str]) -> bool:
        if not self._slurm:
            return bool(self._processes(jobs))
        command = ["squeue", "--me", "--array", "--noheader", "--format=%i"]
        listed = subprocess.run(command, capture_output=True, text=True, check=False)
        return listed.returncode != 0 or not set(jobs).isdisjoint(listed.stdout.split())

    def cancel(self, jobs: Collection[str]) -> None:
        if self._slurm and jobs:
            arrays = {job.partition("_")[0] for job in jobs}
            # submitit's workers ignore the SIGTERM of a plain scancel, and Slurm takes KILL for
            # that too. HUP ends them at once. The plain one is for a job that has just started.
            for flags in (["--state=PENDING"], ["--state=RUNNING", "--signal=HUP"], []):
                subprocess.run(["scancel", *flags, *arrays], capture_output=True, check=False)
        family = [] if self._slurm else self._processes(jobs)
        family += [child for process in family for child in process.children(recursive=True)]
        for process in family:
            with suppress(psutil.NoSuchProcess):
                process.send_signal(signal.SIGKILL)
        deadline = time.monotonic() + _GRACE
        while self.running(jobs) and time.monotonic() < deadline:
            time.sleep(_LOCAL_POLL)

    def results(self, jobs: Collection[str]) -> list[JobReturn]:
        import submitit

        returned = []
        for job in (submitit.Job[JobReturn](self._folder, name) for name in sorted(jobs)):
            if job.paths.result_pickle.exists():
                with suppress(submitit.core.utils.UncompletedJobError):
                    returned.append(job.result())
        return returned

    def _processes(self, jobs: Collection[str]) -> list[psutil.Process]:
        found = []
        for child in psutil.Process().children():
            with suppress(psutil.NoSuchProcess):
                if str(child.pid) in jobs and child.status() != psutil.STATUS_ZOMBIE:
                    found.append(child)
        return found
