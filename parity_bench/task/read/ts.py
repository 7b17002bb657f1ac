"""The .ts format of the UCR and UEA archives: tags, then `channel:channel:label` on each line."""

from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

from parity_bench.compute import limits
from parity_bench.compute.arrays import Floats
from parity_bench.errors import InputError
from parity_bench.task.read.samples import completed, from_rows
from parity_bench.task.read.text import Lines, as_numbers, read_lines
from parity_bench.task.source import Keys, Source, place

_REFUSED = {
    "@timestamps true": "has time stamps. Resample at even steps, and write the values alone.",
    "@targetlabel true": "has regression targets. Sort them into classes, under @classLabel.",
    "@classlabel false": "has no labels. End each line with a colon and its class.",
}


def read_ts(file: Path, keys: Keys, labelled: bool) -> Source:
    """The tags are sometimes wrong about lengths and channels, so those come from the data."""
    lines = _data(read_lines(file, limits.SIGNAL_FILE_BYTES), labelled)
    limits.check_signals(len(lines), sum(line.count(",") + 1 for line in lines.values()))
    rows: list[Floats] = []
    labels = []
    for number, line in lines.items():
        *channels, label = line.split(":")
        if not labelled and "," in label:
            channels.append(label)
        elif not channels or label.count(",") > 1:
            raise InputError(f"line {number} has no label. End it with a colon and its class.")
        if line.startswith("("):
            raise InputError(f"line {number} {_REFUSED['@timestamps true']}")
        if rows and len(channels) != len(rows[0]):
            raise InputError(
                f"line {number} has {len(channels)} channels, but line {min(lines)} has "
                f"{len(rows[0])}. Give every signal the same channels, and a label."
            )
        rows.append(_samples([channel.split(",") for channel in channels], number))
        labels.append(label)
    facts = pd.DataFrame({"label": labels}, pd.Index(list(lines), name="line"))
    signals, filled = completed(from_rows(rows), partial(place, facts.index))
    return Source(signals, facts, "label", (), filled)


def _samples(channels: list[list[str]], line: int) -> Floats:
    length = max(map(len, channels))
    cells = [cell for own in channels for cell in [*own, *["nan"] * (length - len(own))]]
    try:  # nearly every line holds plain numbers
        values = np.array(cells, dtype=np.float64)
    except ValueError:
        values = as_numbers(pd.Series(cells, pd.Index([line] * len(cells), name="line")))
    return values.reshape(len(channels), length)


def _data(lines: Lines, labelled: bool) -> Lines:
    content = {
        number: text for number, line in lines.items() if (text := line.strip())[:1] not in "#%"
    }
    for number, text in content.items():
        tag = " ".join(text[:100].casefold().split()[:2])
        if tag in _REFUSED and (labelled or tag.startswith("@time")):
            raise InputError(f"line {number} says that the file {_REFUSED[tag]}")
        if tag == "@data":
            if number == max(content):
                raise InputError("it holds no signals. Write one on each line, with its label.")
            return {later: line for later, line in content.items() if later > number}
    raise InputError("no line says @data. Add one above the signals, and save as UTF-8 text.")
