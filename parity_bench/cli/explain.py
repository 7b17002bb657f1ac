"""Show where one configuration's accuracy comes from."""

import re
from argparse import Namespace
from dataclasses import replace

from parity_bench.cli.stored import rerun_of
from parity_bench.config.compose import Composer
from parity_bench.config.grid import one_point, with_protocol
from parity_bench.config.identity import identify
from parity_bench.config.job import Job
from parity_bench.config.parts import Parts
from parity_bench.config.sources import Sources
from parity_bench.errors import InputError, as_input_error
from parity_bench.result.run import digest


def main(options: Namespace) -> None:
    job, name = _stored(options) if options.run else (_typed(options), "")
    with as_input_error():
        job.check()

        from parity_bench.protocol.explain import explain
        from parity_bench.report import output
        from parity_bench.studies.bits import bit_details

        identity = identify(job)
        name = name or identity.name.replace("protocol=holdout", "").strip() or "defaults"
        mark = digest(identity.config_id.encode(), identity.data_id.encode())[:8]
        own = options.out / f"{re.sub('[^A-Za-z0-9]+', '-', name)[:60].strip('-')}-{mark}"
        output.check(options.out, "explain", ["explain.html", "explain.md"])  # before the work
        found = explain(job.validation_bench, job.shared("protocol")["seed"], bit_details)

    from parity_bench.report.conclusions import conclusions
    from parity_bench.report.explain_page import explain_files

    files = explain_files(replace(identity, name=name), found)
    output.check(own, "explain", files)
    paths = [output.write(folder, "explain", files) for folder in (options.out, own)]
    print(*conclusions(found), *identity.notes, sep="\n")
    print(f"\nWrote {paths[0]}. This configuration keeps its copy in {own}.")


def _typed(options: Namespace) -> Job:
    sources = Sources(options.config_dir, options.config_path, options.config_name)
    composer = Composer.open(sources, options.overrides)
    point = one_point(composer, with_protocol(options.overrides, "holdout", "explain"), "explain")
    return Job(composer.settings(point), Parts(composer.sources))


def _stored(options: Namespace) -> tuple[Job, str]:
    """Whatever the run's protocol, the rows are the holdout's training and validation rows."""
    if options.overrides:
        raise InputError("explain takes --run or overrides, not both.")
    with rerun_of(options) as rerun:
        if not rerun.same_data or rerun.changed_code:
            raise InputError(" ".join(["That would not explain the stored run.", *rerun.changes]))
        return rerun.job.under_holdout(), rerun.run.identity.name
