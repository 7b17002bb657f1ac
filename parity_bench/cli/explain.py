"""Show where one configuration's accuracy comes from."""

from argparse import Namespace
from dataclasses import replace

from parity_bench.config.compose import Composer
from parity_bench.config.grid import expand
from parity_bench.config.identity import identify
from parity_bench.config.job import Job
from parity_bench.errors import InputError, as_input_error
from parity_bench.overrides import key_of


def main(options: Namespace) -> int:
    composer = Composer(options.config_dir)
    if any(key_of(line) == "protocol" and line != "protocol=holdout" for line in options.overrides):
        raise InputError(
            "explain uses the holdout's training and validation rows. Leave out protocol=."
        )
    # Whatever protocol a preset names, the rows are the holdout's training and validation rows.
    point, *others = expand(composer, [*options.overrides, "protocol=holdout"])
    if others:
        raise InputError("explain takes one configuration. Give each key one value.")
    job = Job(composer, point)
    with as_input_error():
        job.check()

        from parity_bench.protocol.explain import explain

        found = explain(job.experiment, job.config["protocol"]["seed"])

    from parity_bench.report import output
    from parity_bench.report.explain_page import conclusions, explain_files

    identity = identify(job)
    name = identity.name.replace("protocol=holdout", "").strip() or "defaults"
    path = output.write(options.out, "explain", explain_files(replace(identity, name=name), found))
    print(*conclusions(found), *identity.notes, f"\nWrote {path}.", sep="\n")
    return 0
