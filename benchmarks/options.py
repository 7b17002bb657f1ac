"""Time every option through the Python API, as a ratio to the defaults, at two sizes.

Usage: python benchmarks/options.py [LARGE]
"""

import sys
import time
import warnings

from tabulate import tabulate

from parity_bench import evaluate
from parity_bench.config.compose import Composer

GROUPS = ("task", "encoding", "transform", "feature", "symbolic", "reducer", "model", "clusterer")
EXTRA = ["encoding.width=64", f"encoding.width=64 data.min={2**63}", "wavelet=db20 level=5"]


def seconds(option, rows):
    low = int(option.partition("data.min=")[2] or 0)
    size = f"data.min={low}", f"data.max={low + rows}"
    started = time.perf_counter()
    evaluate("clusterer=exact", *option.split(), *size)
    return time.perf_counter() - started


def main(large=70_000):
    warnings.simplefilter("ignore")
    composer, sizes = Composer.open(), (3_000, large)
    defaults = composer.settings(["clusterer=exact"]).choices
    options = [
        f"{group}={name}"
        for group in (*GROUPS, "protocol")
        for name in composer.options(group)
        if name not in (defaults[group], "file", "signals", "cbf", "table")
    ]
    seconds("", 1000)  # imports
    base = [seconds("", size) for size in sizes]
    rows = [["clusterer=exact alone", *(f"{one:.2f} s" for one in base)]]
    for option in options + EXTRA:
        found = [seconds(option, size) for size in sizes]
        rows.append(
            [option, *(f"{a:.2f} s, {a / b:.1f}x" for a, b in zip(found, base, strict=True))]
        )
    print(tabulate(rows, ["Option", *(f"{size:,} rows" for size in sizes)], "github"))


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
