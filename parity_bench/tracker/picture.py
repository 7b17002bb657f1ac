"""The confusion picture of a stored run. Matplotlib would take longer than the run itself."""

import io
import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache, lru_cache

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from parity_bench.result.evaluation import Evaluation
from parity_bench.result.kinds import Kind

Font = ImageFont.FreeTypeFont | ImageFont.ImageFont

_LEFT, _TOP, _MARGIN, _GAP, _LINE = 150, 85, 20, 8, 18  # pixels
_CELL = (115, 50)
_PER_ROW = 2  # matrices
_NAMED_UP_TO = 12  # classes; beyond that, cells are too small for text
_UNNAMED_SIZE = 480
_LETTERS = 48
_FONT_SIZE = 15
_BLACK = 0
_GREY = 90
_WHITE = 255
# Pillow's own font has little beyond ASCII. It looks for these in the system's folders of fonts.
_SYSTEM_FONTS = (
    *("DejaVuSans.ttf", "NotoSans-Regular.ttf", "NotoSansCJK-Regular.ttc"),  # Linux
    *("wqy-microhei.ttc", "wqy-zenhei.ttc", "DroidSansFallbackFull.ttf"),
    *("Arial Unicode.ttf", "Hiragino Sans GB.ttc", "AppleSDGothicNeo.ttc"),  # macOS
    *("arial.ttf", "msyh.ttc", "msgothic.ttc", "malgun.ttf"),  # Windows
)
_NO_LETTER = "\uffff"  # every font draws its sign for a missing letter
_FOOTNOTE = "U+ marks a letter that no installed font has. See classes.json."


@dataclass(frozen=True)
class _Label:
    """A class's name as it can be drawn. A stand-in has code points for some of its letters."""

    text: str
    font: Font
    is_stand_in: bool = False

    @property
    def width(self) -> int:
        return math.ceil(self.font.getlength(self.text))


@dataclass(frozen=True)
class _Axes:
    """A panel with its labels alone, and the left edge of its matrix."""

    image: Image.Image
    left: int


def confusion_png(evaluations: Sequence[Evaluation], names: tuple[str, ...]) -> bytes:
    """A matrix for each evaluation. Darker cells hold more of their true class."""
    axes = _axes(names)
    width, height = axes.image.size
    rows = math.ceil(len(evaluations) / _PER_ROW)
    columns = min(len(evaluations), _PER_ROW)
    image = Image.new("L", (width * columns, height * rows), _WHITE)
    for index, evaluation in enumerate(evaluations):
        row, column = divmod(index, _PER_ROW)
        image.paste(_panel(evaluation, axes), (column * width, row * height))
    buffer = io.BytesIO()
    image.save(buffer, "PNG", compress_level=1)
    return buffer.getvalue()


def _cell(classes: int) -> tuple[float, float]:
    if classes <= _NAMED_UP_TO:
        return _CELL
    return _UNNAMED_SIZE / classes, _UNNAMED_SIZE / classes


def _size(classes: int) -> tuple[int, int]:
    width, height = _cell(classes)
    return round(width * classes), round(height * classes)


@lru_cache(maxsize=8)
def _axes(names: tuple[str, ...]) -> _Axes:
    width, height = _size(len(names))
    across, down = _cell(len(names))
    step = math.ceil(_LINE / down)  # of many classes, only some have room for a name
    rows = [_label(name) for name in names[::step]]
    columns = rows if len(names) <= _NAMED_UP_TO else []
    has_stand_in = any(label.is_stand_in for label in rows)
    too_wide = any(label.width > across - _GAP for label in columns)
    alike = len({label.text for label in rows}) < len(rows)
    if too_wide or alike or has_stand_in:
        rows = [_Label(f"{own.text}  #{at * step + 1}", own.font) for at, own in enumerate(rows)]
        columns = [_Label(f"#{at + 1}", _font()) for at in range(len(columns))]

    left = max(_LEFT, max(label.width for label in rows) + _GAP + _MARGIN)
    bottom = _MARGIN + _LINE if has_stand_in else _MARGIN
    least = _Label(_FOOTNOTE, _font()).width + _MARGIN if has_stand_in else 0
    image = Image.new("L", (max(left + width, least) + _MARGIN, _TOP + height + bottom), _WHITE)
    draw = ImageDraw.Draw(image)
    draw.text((left + width / 2, _TOP - 36), "Predicted class", _GREY, _font(), "mm")
    draw.text((left - _GAP, _TOP - 14), "Actual class", _GREY, _font(), "rm")
    for at, label in enumerate(columns):
        draw.text((left + (at + 0.5) * across, _TOP - 14), label.text, _BLACK, label.font, "mm")
    for at, label in enumerate(rows):
        middle = _TOP + (at * step + 0.5) * down
        draw.text((left - _GAP, middle), label.text, _BLACK, label.font, "rm")
    if has_stand_in:
        draw.text((_MARGIN, _TOP + height + _LINE), _FOOTNOTE, _GREY, _font(), "lm")
    return _Axes(image, left)


def _panel(evaluation: Evaluation, axes: _Axes) -> Image.Image:
    image = axes.image.copy()
    counts = evaluation.confusion.counts
    classes = len(counts)
    shares = counts / np.maximum(1, evaluation.confusion.sizes)[:, None]
    shades = Image.fromarray((245 - 205 * shares).astype(np.uint8))
    image.paste(shades.resize(_size(classes), Image.Resampling.NEAREST), (axes.left, _TOP))
    draw = ImageDraw.Draw(image)
    draw.text((image.width / 2, 18), _title(evaluation), _BLACK, _font(), "mm")
    if classes <= _NAMED_UP_TO:
        across, down = _CELL
        for (row, column), count in np.ndenumerate(counts):
            centre = (axes.left + (column + 0.5) * across, _TOP + (row + 0.5) * down)
            ink = _WHITE if shares[row, column] > 0.55 else _BLACK
            draw.text(centre, f"{count:,}", ink, _font(), "mm")
    return image


def _title(evaluation: Evaluation) -> str:
    in_sample = evaluation.kind is Kind.IN_SAMPLE
    name = "scored on its own training rows" if in_sample else evaluation.name
    title = f"{name}: {evaluation.confusion.accuracy:.2%}"
    if evaluation.unseen and evaluation.unseen.rows:
        title += f" (unseen rows: {evaluation.unseen.accuracy:.2%})"
    return title


def _label(name: str) -> _Label:
    """In the first font that has all its letters, or else as a stand-in."""
    text = _shortened(" ".join(name.split()))
    foreign = {letter for letter in text if not " " <= letter <= "~"}
    for font in _fonts():
        if all(_has_letter(font, letter) for letter in foreign):
            return _Label(text, font)
    spelled = "".join(f" U+{ord(own):04X} " if own in foreign else own for own in text)
    return _Label(_shortened(" ".join(spelled.split())), _font(), is_stand_in=True)


def _shortened(text: str) -> str:
    """Both ends stay, since long names often differ only at one of them."""
    if len(text) <= _LETTERS:
        return text
    kept = _LETTERS // 2 - 3
    return f"{text[:kept]} ... {text[-kept:]}"


@cache
def _font() -> Font:
    return ImageFont.load_default(_FONT_SIZE)


def _fonts() -> Iterator[Font]:
    """Pillow's own first, so that the usual names cost no search of the disk."""
    yield _font()
    for file in _SYSTEM_FONTS:
        if font := _system_font(file):
            yield font


@cache
def _system_font(file: str) -> Font | None:
    try:
        return ImageFont.truetype(file, _FONT_SIZE)
    except OSError:
        return None


def _has_letter(font: Font, letter: str) -> bool:
    return _drawn(font, letter) != _drawn(font, _NO_LETTER)


def _drawn(font: Font, letter: str) -> bytes:
    image = Image.new("L", (2 * _FONT_SIZE, 2 * _FONT_SIZE))
    ImageDraw.Draw(image).text((0, 0), letter, _WHITE, font)
    return image.tobytes()
