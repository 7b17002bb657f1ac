"""The .ts format of the UCR and UEA archives: tags, then `channel:channel:label` on each line."""

from collections.abc import Iterator
from pathlib import Path

from parity_bench.errors import InputError
from parity_bench.task.recorded.part import UNLABELLED, Part
from parity_bench.task.recorded.text import Samples, lines

_REFUSED = {
    "@timestamps true": "has time stamps. Resample at even steps, and write the values alone.",
    "@targetlabel true": "has regression targets. Sort them into classes, under @classLabel.",
    "@classlabel false": "has no labels. End each line with a colon and its class.",
}


def read_ts(file: Path, labelled: bool) -> Part:
    """The tags are sometimes wrong about lengths and channels, so those come from the data."""
    samples, labels, width = Samples(file), [], 0
    for line, text in _data(file, labelled):
        *channels, label = text.split(":")
        if not labelled and "," in label:
            channels.append(label)
        label = label if labelled else UNLABELLED
        width = width or len(channels)
        if text.startswith("("):
            raise InputError(f"line {line} {_REFUSED['@timestamps true']}")
        if not channels or label.count(",") > 1:
            raise InputError(f"line {line} has no label. End it with a colon and its class.")
        if len(channels) != width:
            raise InputError(
                f"line {line} has {len(channels)} channels, but line {samples.lines[0]} has "
                f"{width}. Give every signal the same channels, and a label."
            )
        samples.add(line, [channel.split(",") for channel in channels])
        labels.append(label)
    note = "Each line gave its samples and its label. There are no groups."
    return Part(samples.signals(), labels, None, samples.lines, note)


def _data(file: Path, labelled: bool) -> Iterator[tuple[int, str]]:
    stripped = enumerate(map(str.strip, lines(file)), start=1)
    content = ((line, text) for line, text in stripped if text and text[0] not in "#%")
    for line, text in content:
        tag = " ".join(text[:100].casefold().split()[:2])
        if tag in _REFUSED and (labelled or tag.startswith("@time")):
            raise InputError(f"line {line} says that the file {_REFUSED[tag]}")
        if tag == "@data":
            yield from content
            return
    raise InputError("no line says @data. Add one above the signals, and save as UTF-8 text.")
