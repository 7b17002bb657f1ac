"""Sizes past which input is refused before any work starts. docs/reference.md lists them."""

from parity_bench.errors import InputError

WIDTH = 64
SEED = 2**32 - 1
LEVEL = 16
PACKET_LEVEL = 8  # a packet tree has 2^level bands
ROWS = 10_000_001  # 0 to ten million
CLASSES = 1_000
CLUSTERS = 100
ENCODED_LENGTH = 2**16  # of an integer's signal
FEATURE_VALUES = 500_000_000  # rows × columns: 4 GB
SPLITS = 1_000
SPLIT_ROWS = 500_000_000  # rows × splits: 2 GB of indices
RANGES = 100
RANGE_INTEGERS = 2**36  # over all the ranges of a run
SWEEP_JOBS = 10_000
SEARCH_POINTS = 200_000
FILE_BYTES = 256 * 2**20  # of a label file
SIGNAL_FILE_BYTES = 8 * 2**30  # np.savetxt spends 26 bytes on a sample
SIGNAL_ROWS = 5_000_000
SIGNAL_VALUES = 250_000_000  # samples in all: 2 GB
TABLE_CELLS = 300_000_000  # those samples, and the columns beside them
RECORDING_FILES = 1_000_000
RECORDED_VALUES = 1_000_000_000  # samples of all recordings, which windows share: 8 GB
LABEL_CHARACTERS = 200


def check_size(what: str, size: int, limit: int, cure: str) -> None:
    """Refuse a `size` above `limit`."""
    if size > limit:
        raise InputError(f"Too many {what}: {size:,}, and the limit is {limit:,}. {cure}")


def check_recorded(samples: int) -> None:
    check_size("samples", samples, RECORDED_VALUES, "Use fewer recordings or channels.")


def check_signals(rows: int, samples: int) -> None:
    check_size("signals", rows, SIGNAL_ROWS, "Use fewer.")
    check_size("samples", samples, SIGNAL_VALUES, "Use fewer or shorter signals.")
