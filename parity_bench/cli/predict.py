"""Apply a stored run's model to new integers or signals."""

import sys
from argparse import Namespace

from parity_bench.cli.stored import rerun_of
from parity_bench.errors import InputError, as_input_error
from parity_bench.task.unlabelled import read_integers, read_new_signals


def main(options: Namespace) -> None:
    with rerun_of(options) as rerun, as_input_error():
        from parity_bench.report import frames, output

        data, keys = rerun.job.data, rerun.job.settings.values["task"]
        if data.recorded:
            inputs = read_new_signals(options.file, data.inputs, keys)
        else:
            inputs = read_integers(options.file)[:, None]
        if options.out:
            if options.out.is_dir():
                raise InputError(f"{options.out} is a folder. Give --out a file's name.")
            output.check(options.out.parent, options.out.name, [options.out.name])
        model = rerun.frozen_model()
        content = frames.to_csv(frames.new_predictions_frame(model, inputs, data.classes))
        for group in rerun.changed_code:
            print(
                f"The {group} plug-in has changed, but still predicts as it did.", file=sys.stderr
            )
    if options.out:
        output.write(options.out.parent, options.out.name, {options.out.name: content})
        print(f"Wrote {len(inputs):,} predictions to {options.out}.")
    else:
        print(content.decode("utf-8-sig"), end="")
