"""Show where one configuration's accuracy comes from."""

from argparse import Namespace

from parity_bench.api.explaining import explain


def main(options: Namespace) -> None:
    flags = dict(vars(options))
    page = explain(*flags.pop("overrides"), **flags)
    print(*page.findings, "", page.summary, sep="\n")
