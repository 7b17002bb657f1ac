"""Compare the tracked runs."""

from argparse import Namespace

from parity_bench.api.reporting import report


def main(options: Namespace) -> None:
    print(report(**vars(options)).summary)
