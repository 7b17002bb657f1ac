"""Importing this loads what a report would otherwise load late, or once in each forked process.

The command imports it while it waits for the store, so that time is free.
"""

from importlib import import_module

from parity_bench.compute.parallel import workers
from parity_bench.pages import page, plots

for _name in ("contingency_tables", "multitest", "proportion"):
    import_module(f"statsmodels.stats.{_name}")
workers()
# The first figure loads the fonts and the writers of PNG and PDF.
page.Plot("", "", plots.spreads({"a": [0, 1]}, "", plots.Scale(""))).files()
