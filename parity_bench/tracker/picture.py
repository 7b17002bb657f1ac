"""The confusion picture of a stored run. Matplotlib would take longer than the run itself."""

import io
from collections.abc import Mapping
from functools import cache

from PIL import Image, ImageDraw, ImageFont

from parity_bench.result.evaluation import Evaluation

_PANEL, _CELL_WIDTH, _CELL_HEIGHT = (380, 240), 120, 70
_LEFT, _TOP, _PER_ROW = 120, 80, 2


@cache
def _font() -> ImageFont.FreeTypeFont | ImageFont.ImageFont:
    return ImageFont.load_default(15)


def confusion_png(evaluations: Mapping[str, Evaluation]) -> bytes:
    """A matrix for each evaluation. Darker cells hold more of their true class."""
    rows, columns = -(-len(evaluations) // _PER_ROW), min(len(evaluations), _PER_ROW)
    image = Image.new("L", (_PANEL[0] * columns, _PANEL[1] * rows), 255)
    for index, (name, evaluation) in enumerate(evaluations.items()):
        row, column = divmod(index, _PER_ROW)
        image.paste(_panel(name, evaluation), (column * _PANEL[0], row * _PANEL[1]))
    buffer = io.BytesIO()
    image.save(buffer, "PNG", compress_level=1)
    return buffer.getvalue()


@cache
def _axes() -> Image.Image:
    image = Image.new("L", _PANEL, 255)
    draw = ImageDraw.Draw(image)
    for index, name in enumerate(("negative", "positive")):
        x, y = _LEFT + (index + 0.5) * _CELL_WIDTH, _TOP + (index + 0.5) * _CELL_HEIGHT
        draw.text((x, _TOP - 20), f"predicted\n{name}", 0, _font(), "mm", 0, "center")
        draw.text((_LEFT - 8, y), f"true {name}", 0, _font(), "rm")
    return image


def _panel(name: str, evaluation: Evaluation) -> Image.Image:
    image = _axes().copy()
    draw = ImageDraw.Draw(image)
    title = "scored on its own training rows" if name == "in_sample" else name
    draw.text(
        (_PANEL[0] / 2, 20), f"{title}: {evaluation.confusion.accuracy:.2%}", 0, _font(), "mm"
    )
    for row, counts in enumerate(evaluation.confusion.matrix):
        for column, count in enumerate(counts):
            share = count / max(1, sum(counts))
            x, y = _LEFT + column * _CELL_WIDTH, _TOP + row * _CELL_HEIGHT
            draw.rectangle((x, y, x + _CELL_WIDTH, y + _CELL_HEIGHT), int(250 - 210 * share), 255)
            centre = (x + _CELL_WIDTH / 2, y + _CELL_HEIGHT / 2)
            draw.text(centre, f"{count:,}", 255 if share > 0.55 else 0, _font(), "mm")
    return image
