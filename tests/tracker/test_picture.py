import io

import numpy as np
import pytest
from PIL import Image, ImageDraw

from parity_bench.result.confusion import Confusion
from parity_bench.result.evaluation import Evaluation
from parity_bench.result.kinds import Kind
from parity_bench.tracker import picture

LONG = ("ventricular tachycardia", "ventricular tachyarrhythmia")
CHINESE = ("正常心律", "心房颤动")


@pytest.fixture
def texts_of(monkeypatch):
    """Draw a picture, and return its texts. Each must lie within its panel."""
    texts, draw_text = [], ImageDraw.ImageDraw.text

    def record(draw, place, text, ink, font, anchor=None):
        if anchor:  # without one, a letter is only tried out
            left, top, right, bottom = draw.textbbox(place, text, font, anchor)
            assert 0 <= left <= right <= draw.im.size[0]
            assert 0 <= top <= bottom <= draw.im.size[1]
            texts.append(text)
        draw_text(draw, place, text, ink, font, anchor)

    def draw(*names):
        picture._axes.cache_clear()
        confusion = Confusion(np.eye(len(names), dtype=np.int64) * 7, 1.0)
        evaluation = Evaluation(Kind.TEST, (), confusion, 10, None, None)
        Image.open(io.BytesIO(picture.confusion_png([evaluation], names))).verify()
        return texts

    monkeypatch.setattr(ImageDraw.ImageDraw, "text", record)
    yield draw
    picture._axes.cache_clear()


def test_short_names_stand_on_both_axes_and_need_no_system_font(texts_of, monkeypatch):
    monkeypatch.setattr(picture, "_system_font", pytest.fail)
    texts = texts_of("even", "odd")
    assert texts.count("even") == texts.count("odd") == 2


def test_long_names_are_whole_and_letters_without_a_font_have_a_stand_in(texts_of, monkeypatch):
    monkeypatch.setattr(picture, "_SYSTEM_FONTS", ())
    texts = texts_of(*LONG, *CHINESE)
    assert {
        "ventricular tachycardia  #1",
        "ventricular tachyarrhythmia  #2",
        "U+6B63 U+5E38 U+5FC3 U+5F8B  #3",
        "U+5FC3 U+623F U+98A4 U+52A8  #4",
        *("#1", "#2", "#3", "#4"),
    } < set(texts)
    assert any("classes.json" in text for text in texts)


def test_a_system_font_draws_the_letters_that_it_has(texts_of, monkeypatch):
    from matplotlib.font_manager import findfont

    monkeypatch.setattr(picture, "_SYSTEM_FONTS", ("absent.ttf", findfont("DejaVu Sans")))
    texts = texts_of("норма", "心")
    assert {"норма  #1", "U+5FC3  #2"} < set(texts)


@pytest.mark.parametrize("classes", [2, 13, 300])
def test_names_that_differ_only_where_they_are_cut_are_told_apart(texts_of, classes):
    texts = texts_of(*(f"{'a' * 200}{number}{'z' * 200}" for number in range(classes)))
    names = [text for text in texts if text.startswith("aaa")]
    assert len(set(names)) == len(names) >= min(classes, 13)
    assert max(map(len, names)) < 60
