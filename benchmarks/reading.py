"""Time reading, with its leak checks, beside the plain library calls; and see how it grows.

Usage: python benchmarks/reading.py [tables] [recordings] [growth]. The inputs are generated. The
two sides take turns, and each keeps its best time. Imports are left out of both.
"""

import sys
import tempfile
import time
import tracemalloc
from functools import partial
from pathlib import Path

import edfio
import numpy as np
import pandas as pd
import soundfile
from numpy.lib.stride_tricks import sliding_window_view
from tabulate import tabulate

from parity_bench.task.given import from_arrays
from parity_bench.task.recordings import read_recordings
from parity_bench.task.recordings.collection import read_collection
from parity_bench.task.recordings.reading import Reading
from parity_bench.task.recordings.windows import Cut
from parity_bench.task.signals import read_signals

REPEATS = 5
GENERATOR = np.random.default_rng(0)


def best_times(*functions):
    """For each function, its least wall time and its least CPU time, over all threads."""
    times = np.empty((REPEATS, len(functions), 2))
    for repeat in range(REPEATS):
        for at, function in enumerate(functions):
            wall = time.perf_counter()
            cpu = time.process_time()
            function()
            times[repeat, at] = time.perf_counter() - wall, time.process_time() - cpu
    return times.min(axis=0)


def beside(name, plain, ours):
    theirs, own = best_times(plain, ours)
    return [name, theirs[0], own[0], *(own / theirs)]


def walks(rows, length):
    """Signals whose samples depend on each other, as recorded ones do."""
    return GENERATOR.normal(size=(rows, length)).cumsum(axis=1)


def table(signals):
    rows = np.arange(len(signals))
    return pd.DataFrame(signals).add_prefix("X").assign(label=rows % 3, subject=rows // 50)


def tables(folder):
    signals = walks(50_000, 200)
    kinds = {
        "all digits": signals,
        "four decimals": signals.round(4),
        "whole numbers": (100 * signals).astype(int),
    }
    for kind, values in kinds.items():
        table(values).to_csv(file := folder / "table.csv", index=False)
        name = f"CSV of 50,000 x 200, {kind}"
        yield beside(name, partial(pd.read_csv, file), partial(read_signals, file))


def plain_whole(read, folder):
    return [(read(file), file.parent.name) for file in sorted(folder.glob("*/*"))]


def plain_windows(read, folder, window, hop):
    """Each file's windows, in one array of rows x channels x time, and a label for each."""
    windows = []
    labels = []
    for file in sorted(folder.glob("*/*")):
        own = sliding_window_view(read(file), window, axis=1)[:, ::hop].transpose(1, 0, 2)
        windows.append(own)
        labels += [file.parent.name] * len(own)
    return np.concatenate(windows), np.array(labels)


def read_wav(file):
    return soundfile.read(file, always_2d=True)[0].T


def read_edf(file):
    return np.array([signal.data for signal in edfio.read_edf(file).signals])


def in_class_folders(folder, count, suffix):
    for name in "ab":
        (folder / name).mkdir(parents=True)
    return [folder / "ab"[at % 2] / f"{at}{suffix}" for at in range(count)]


def write_wavs(folder, count):
    for file in in_class_folders(folder, count, ".wav"):
        soundfile.write(file, GENERATOR.normal(0, 0.1, GENERATOR.integers(4000, 12000)), 8000)
    return folder


def write_edfs(folder, count):
    for file in in_class_folders(folder, count, ".edf"):
        channels = enumerate(GENERATOR.normal(size=(8, 256 * 1800)))
        edfio.Edf([edfio.EdfSignal(own, 256, label=f"C{at}") for at, own in channels]).write(file)
    return folder


def cut_alone(folder, window, hop):
    """What `read_recordings` does before it looks for leaks and takes the data's fingerprint."""
    reading = Reading.of(folder, None, None, None, None, None, None)
    return Cut.of(window, hop, None, None).windows(read_collection(reading))


def with_and_without_checks(name, plain, folder, window=None, hop=None):
    checked = partial(read_recordings, str(folder), window=window, hop=hop)
    theirs, cut, whole = best_times(plain, partial(cut_alone, folder, window, hop), checked)
    yield [name, theirs[0], cut[0], *(cut / theirs)]
    yield ["... with the leak checks and the fingerprint", theirs[0], whole[0], *(whole / theirs)]


def recordings(folder):
    wavs = write_wavs(folder / "wav", 2000)
    yield from with_and_without_checks(
        "2,000 WAV files of about 1 s, whole", partial(plain_whole, read_wav, wavs), wavs
    )
    cases = [
        ("2,000 WAV files of about 1 s", read_wav, wavs, 1024, 512),
        ("8 EDF files of 8 channels and 30 min", read_edf, write_edfs(folder / "edf", 8), 512, 256),
    ]
    for name, read, files, window, hop in cases:
        plain = partial(plain_windows, read, files, window, hop)
        name = f"{name}, in windows of {window:,} every {hop}"
        yield from with_and_without_checks(name, plain, files, window, hop)


def as_csv(file, signals):
    table(signals).to_csv(file, index=False)


def as_parquet(file, signals):
    table(signals).to_parquet(file)


def as_workbook(file, signals):
    table(signals).to_excel(file, index=False)


def as_npz(file, signals):
    np.savez(file, X=signals, y=np.arange(len(signals)) % 3)


def as_ts(file, signals):
    lines = [f"{','.join(map(str, row))}:{at % 3}" for at, row in enumerate(signals.tolist())]
    file.write_text("\n".join(["@data", *lines]))


def with_copies(signals):
    return np.vstack([signals, signals.round(3)])


FORMATS = {
    ".csv": (as_csv, 5000),
    ".parquet": (as_parquet, 5000),
    ".xlsx": (as_workbook, 500),
    ".npz": (as_npz, 5000),
    ".ts": (as_ts, 5000),
}
LEAKS = {
    "distinct rows": lambda rows: walks(rows, 200),
    "rounded copies": lambda rows: with_copies(walks(rows // 2, 200)),
    "overlapping windows": lambda rows: np.vstack(
        sliding_window_view(walks(rows // 10, 650), 200, axis=1)[:, ::50]
    ),
}


def peak_bytes(function):
    """What Python and NumPy allocate. Arrow's own buffers are not seen."""
    tracemalloc.start()
    function()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak


def tenfold(name, small, large):
    first, second = best_times(small, large)
    return [name, first[0], second[0], *(second / first), peak_bytes(large) / peak_bytes(small)]


def growth(folder):
    for suffix, (write, rows) in FORMATS.items():
        files = [folder / f"{count}{suffix}" for count in (rows, 10 * rows)]
        for file in files:
            write(file, walks(int(file.stem), 200).round(4))
        yield tenfold(f"{suffix}, {rows:,} x 200", *(partial(read_signals, f) for f in files))
    for kind, make in LEAKS.items():
        calls = [partial(from_arrays, make(n), np.arange(n) // 10 % 2) for n in (5000, 50_000)]
        yield tenfold(f"Leak checks on {kind}, 5,000 x 200", *calls)


RATIOS = ["Wall ratio", "CPU ratio"]
PARTS = {
    "tables": (tables, ["Input", "pandas.read_csv, s", "Ours, s", *RATIOS]),
    "recordings": (recordings, ["Input", "Plain loop, s", "Ours, s", *RATIOS]),
    "growth": (growth, ["Input", "s", "Rows x 10, s", *RATIOS, "Memory ratio"]),
}

if __name__ == "__main__":
    for part in sys.argv[1:] or PARTS:
        rows, headers = PARTS[part]
        with tempfile.TemporaryDirectory() as folder:
            print(tabulate(rows(Path(folder)), headers, "github", floatfmt=".2f"), end="\n\n")
