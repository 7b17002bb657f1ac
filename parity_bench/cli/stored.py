"""For the commands that take a run's id."""

from argparse import Namespace
from collections.abc import Iterator
from contextlib import contextmanager

from parity_bench.config.cache import JobCache
from parity_bench.config.compose import Composer
from parity_bench.config.sources import Sources
from parity_bench.jobs.rerun import Rerun
from parity_bench.tracker.location import Location
from parity_bench.tracker.process import reading


@contextmanager
def rerun_of(options: Namespace) -> Iterator[Rerun]:
    location = Location.find(options.tracking_uri)
    sources = Sources(options.config_dir)
    with reading(location, None) as process:
        composer = Composer.open(sources)

        import parity_bench.protocol.bench  # noqa: F401  (while that process imports MLflow)

        yield Rerun.of(options.run, location, process.store, composer, JobCache(sources))
