"""Apply a stored run's model to new integers or signals."""

import sys
from argparse import Namespace

from parity_bench.cli.stored import rerun_of
from parity_bench.errors import InputError, as_input_error


def main(options: Namespace) -> None:
    with rerun_of(options) as rerun, as_input_error():
        from parity_bench.pages import frames, output
        from parity_bench.task.read.files import read_new_inputs
        from parity_bench.task.recordings.new import read_new_recordings

        data = rerun.job.data
        read = read_new_recordings if data.origin else read_new_inputs
        new = read(options.file, data, rerun.job.settings.values["task"])
        if options.out:
            if options.out.is_dir():
                raise InputError(f"{options.out} is a folder. Give --out a file's name.")
            output.check(options.out.parent, options.out.name, [options.out.name])
        model = rerun.frozen_model()
        content = frames.to_csv(frames.new_predictions_frame(model, new, data.classes))
        for note in new.notes:
            print(note, file=sys.stderr)
        for group in rerun.changed_code:
            print(
                f"The {group} plug-in has changed, but still predicts as it did.", file=sys.stderr
            )
    if options.out:
        output.write(options.out.parent, options.out.name, {options.out.name: content})
        print(f"Wrote {len(new.inputs):,} predictions to {options.out}.")
    else:
        print(content.decode("utf-8-sig"), end="")
