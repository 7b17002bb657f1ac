"""Time a whole process, and watch the memory of it and its children."""

import os
import subprocess
import sys
import tempfile
import threading
import time
from contextlib import suppress
from dataclasses import dataclass

import psutil

from parity_bench.tracker.location import QUIET_MLFLOW, VARIABLE

PRODUCT = [sys.executable, "-m", "parity_bench"]
os.environ.update(QUIET_MLFLOW)
os.environ.pop(VARIABLE, None)


@dataclass(frozen=True)
class Measured:
    seconds: float
    megabytes: float  # the peak of the summed resident sizes, so shared pages count twice
    output: str


def measure(command, folder, status=0):
    peak, ended = 0, threading.Event()

    def watch(pid):
        nonlocal peak
        while not ended.wait(0.1):
            with suppress(psutil.Error):
                parent = psutil.Process(pid)
                family = [parent, *parent.children(recursive=True)]
                peak = max(peak, sum(member.memory_info().rss for member in family))

    with tempfile.TemporaryFile("w+") as errors:
        started = time.perf_counter()
        process = subprocess.Popen(command, cwd=folder, stdout=subprocess.PIPE, stderr=errors)
        threading.Thread(target=watch, args=[process.pid]).start()
        output, _ = process.communicate()
        seconds = time.perf_counter() - started
        ended.set()
        if process.returncode != status:
            errors.seek(0)
            sys.exit(f"{' '.join(command)} failed:\n{errors.read()}")
    return Measured(seconds, peak / 1e6, output.decode())
