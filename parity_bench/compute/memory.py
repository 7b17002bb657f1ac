"""How much memory there is, and how many pieces of work may hold theirs at once."""

from contextlib import suppress
from pathlib import Path

import psutil

from parity_bench.errors import InputError

# Pieces that run side by side share this much, so that memory does not grow with the cores.
_SIDE_BY_SIDE = 2 * 2**30
_LIBRARIES = 2**29  # what is still to be imported, and the threads' own


def available() -> int:
    """The bytes that this process may still take, under the machine's, container's or its limit."""
    process = psutil.Process()
    total = psutil.virtual_memory().total
    with suppress(OSError, ValueError):
        total = min(total, int(Path("/sys/fs/cgroup/memory.max").read_text()))
    used = process.memory_info()
    limit = process.rlimit(psutil.RLIMIT_AS)[0] if psutil.LINUX else -1
    return int(min(total - used.rss, limit - used.vms if limit > 0 else total)) - _LIBRARIES


def check_memory(needed: int) -> None:
    if needed > _LIBRARIES // 4 and needed > (room := available()):
        raise InputError(
            f"This needs about {needed / 1e9:.1f} GB of memory, and {max(room, 0) / 1e9:.1f} GB "
            "can be had. Use fewer rows, bands or levels, a feature that summarises, or a smaller "
            "model."
        )


def at_once(each: int, cores: int) -> int:
    """How many pieces of `each` bytes may run side by side."""
    if each * cores <= _LIBRARIES // 4:
        return cores
    return max(1, min(cores, min(_SIDE_BY_SIDE, available()) // each))
