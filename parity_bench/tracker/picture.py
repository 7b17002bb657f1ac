"""The confusion picture of a stored run. Matplotlib would take longer than the run itself."""

import io
from collections.abc import Sequence
from functools import cache, lru_cache

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from parity_bench.result.evaluation import Evaluation
from parity_bench.result.kinds import Kind

_LEFT, _TOP, _MARGIN, _PER_ROW = 150, 85, 20, 2
_NAMED_UP_TO = 12  # classes; beyond that, cells are too small for text
_UNNAMED_SIZE = 480
_LETTERS = 14


@cache
def _font() -> ImageFont.FreeTypeFont | ImageFont.ImageFont:
    return ImageFont.load_default(15)


def confusion_png(evaluations: Sequence[Evaluation], names: tuple[str, ...]) -> bytes:
    """A matrix for each evaluation. Darker cells hold more of their true class."""
    width, height = _axes(names).size
    rows, columns = -(-len(evaluations) // _PER_ROW), min(len(evaluations), _PER_ROW)
    image = Image.new("L", (width * columns, height * rows), 255)
    for index, evaluation in enumerate(evaluations):
        row, column = divmod(index, _PER_ROW)
        image.paste(_panel(evaluation, names), (column * width, row * height))
    buffer = io.BytesIO()
    image.save(buffer, "PNG", compress_level=1)
    return buffer.getvalue()


def _cell(classes: int) -> tuple[float, float]:
    return (115, 50) if classes <= _NAMED_UP_TO else (_UNNAMED_SIZE / classes,) * 2


def _size(classes: int) -> tuple[int, int]:
    width, height = _cell(classes)
    return round(width * classes), round(height * classes)


@lru_cache(maxsize=8)
def _axes(names: tuple[str, ...]) -> Image.Image:
    (width, height), (across, down) = _size(len(names)), _cell(len(names))
    image = Image.new("L", (_LEFT + width + _MARGIN, _TOP + height + _MARGIN), 255)
    draw = ImageDraw.Draw(image)
    draw.text((_LEFT + width / 2, _TOP - 36), "Predicted class", 90, _font(), "mm")
    draw.text((_LEFT - 8, _TOP - 14), "Actual class", 90, _font(), "rm")
    for index, name in enumerate(names):
        short = " ".join(name.split())[:_LETTERS]
        if len(names) <= _NAMED_UP_TO:
            draw.text((_LEFT + (index + 0.5) * across, _TOP - 14), short, 0, _font(), "mm")
        if index % -(-18 // down) == 0:
            draw.text((_LEFT - 8, _TOP + (index + 0.5) * down), short, 0, _font(), "rm")
    return image


def _panel(evaluation: Evaluation, names: tuple[str, ...]) -> Image.Image:
    image, counts = _axes(names).copy(), evaluation.confusion
    shares = counts.counts / np.maximum(1, counts.sizes)[:, None]
    shades = Image.fromarray((245 - 205 * shares).astype(np.uint8))
    image.paste(shades.resize(_size(len(names)), Image.Resampling.NEAREST), (_LEFT, _TOP))
    draw, (across, down) = ImageDraw.Draw(image), _cell(len(names))
    own = evaluation.kind is Kind.IN_SAMPLE
    title = (
        f"{'scored on its own training rows' if own else evaluation.name}: {counts.accuracy:.2%}"
    )
    if evaluation.unseen and evaluation.unseen.rows:
        title += f" (unseen rows: {evaluation.unseen.accuracy:.2%})"
    draw.text((image.width / 2, 18), title, 0, _font(), "mm")
    for (row, column), count in np.ndenumerate(counts.counts) if len(names) <= _NAMED_UP_TO else ():
        centre = (_LEFT + (column + 0.5) * across, _TOP + (row + 0.5) * down)
        draw.text(centre, f"{count:,}", 255 if shares[row, column] > 0.55 else 0, _font(), "mm")
    return image
