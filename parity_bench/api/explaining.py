"""Show where one configuration's accuracy comes from."""

import re
from dataclasses import replace
from pathlib import Path
from typing import Any

from parity_bench.api.inputs import prepared
from parity_bench.config.cache import JobCache
from parity_bench.config.compose import Composer
from parity_bench.config.grid import one_point, with_protocol
from parity_bench.config.identity import identify
from parity_bench.config.job import Job
from parity_bench.config.sources import Sources
from parity_bench.errors import InputError, as_input_error
from parity_bench.jobs.rerun import Rerun
from parity_bench.pages import output
from parity_bench.pages.written import Written
from parity_bench.result.run import digest
from parity_bench.tracker.location import Location
from parity_bench.tracker.process import reading


def explain(
    *overrides: str,
    X: Any = None,
    y: Any = None,
    groups: Any = None,
    run: str | None = None,
    out: str | Path = "reports/explain",
    tracking_uri: str | None = None,
    config_dir: str | None = None,
    config_path: str | None = None,
    config_name: str | None = None,
    **steps: Any,
) -> Written:
    """Explain the configuration of these overrides, or the stored `run`. No test row is used.

    The result has the page's `path` and `findings`, and shows in a notebook.
    """
    sources = Sources(config_dir, config_path, config_name)
    composer, cache, lines = prepared(overrides, X, y, groups, steps, sources)
    if run and overrides:
        raise InputError("explain takes --run or overrides, not both.")
    if run:
        return _explained(*_stored(run, Location.find(tracking_uri), composer, cache), Path(out))
    point = one_point(composer, with_protocol(lines, "holdout", "explain"), "explain")
    return _explained(Job(composer.settings(point), cache), "", Path(out))


def _stored(run: str, location: Location, composer: Composer, cache: JobCache) -> tuple[Job, str]:
    """Whatever the run's protocol, the rows are the holdout's training and validation rows."""
    with reading(location, None) as process:
        rerun = Rerun.of(run, location, process.store, composer, cache)
        if not rerun.same_data or rerun.changed_code:
            raise InputError(" ".join(["That would not explain the stored run.", *rerun.changes]))
        return rerun.job.under_holdout(), rerun.run.identity.name


def _explained(job: Job, name: str, out: Path) -> Written:
    with as_input_error():
        job.check()

        from parity_bench.protocol.explain import explain
        from parity_bench.studies.bits import bit_details

        identity = identify(job)
        name = name or identity.name.replace("protocol=holdout", "").strip() or "defaults"
        mark = digest(identity.config_id.encode(), identity.data_id.encode())[:8]
        own = out / f"{re.sub('[^A-Za-z0-9]+', '-', name)[:60].strip('-')}-{mark}"
        output.check(out, "explain", ["explain.html", "explain.md"])  # before the work
        found = explain(job.validation_bench, job.shared("protocol")["seed"], bit_details)

    from parity_bench.pages.conclusions import conclusions
    from parity_bench.pages.explain_page import explain_files

    files = explain_files(replace(identity, name=name), found)
    output.check(own, "explain", files)
    path, _ = (output.write(folder, "explain", files) for folder in (out, own))
    summary = f"Wrote {path}. This configuration keeps its copy in {own}."
    return Written(path, [*conclusions(found), *identity.notes], summary, files[path.name])
