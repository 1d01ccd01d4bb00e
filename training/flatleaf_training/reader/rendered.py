"""Synthetic line strips: set, cluttered, cut as a line finder would cut them, and damaged."""

import unicodedata
from dataclasses import replace
from random import Random
from typing import NamedTuple

import cv2
import numpy as np
from numpy.random import Generator

from flatleaf_plugins.ocr.looks import HEIGHT, STRETCH, UNREADABLE
from flatleaf_training.reader import clutter
from flatleaf_training.reader.clutter import Box
from flatleaf_training.reader.typeset import BASELINE, EM, MARGIN, Composer, Setting
from flatleaf_training.synthetic import damage
from flatleaf_training.synthetic.damage import Grey, Plane
from flatleaf_training.synthetic.fonts import Fonts
from flatleaf_training.synthetic.text import ALPHABET, SCRIPT_LETTERS, Texts

WORKING_HEIGHT = 48


class Sample(NamedTuple):
    """A strip and its text, in which `UNREADABLE` stands once for whatever is not Latin print."""

    pixels: Grey
    text: str
    unreadable: tuple[float, float] = (0, 0)
    """Where that part starts and ends, as shares of the width."""
    centres: tuple[float, ...] = ()
    """Likewise, where each character but the spaces is, if that is known."""

    def strip(self) -> Grey:
        """At the height and stretch at which a scan cuts its lines."""
        height, width = self.pixels.shape
        size = round(width * HEIGHT * STRETCH / height), HEIGHT
        strip: Grey = cv2.resize(self.pixels, size, interpolation=cv2.INTER_AREA)
        return strip


class Renderer:
    def __init__(self, fonts: Fonts, texts: Texts) -> None:
        self.fonts, self.texts = fonts, texts
        self.scripts = [s for s in texts.scripts[1:] if fonts.draws(SCRIPT_LETTERS[s])]
        self.scripts += [s for s in self.scripts if s in ("cyrillic", "chinese", "greek")]

    def draw(self, rng: Generator, aspect: float) -> Sample | None:
        """A strip about `aspect` times as wide as high at most, or None if nothing fitted."""
        dice = Random(int(rng.integers(2**62)))
        # Paper that curls away from the camera narrows print far more than any typeface does.
        stretch = dice.uniform(0.55, 0.8) if dice.random() < 0.05 else dice.lognormvariate(0, 0.15)
        line = Composer(dice, max(aspect - 0.5, 0.7) * EM / stretch)
        ink, text, span = self._content(rng, dice, line)
        box = cv2.boundingRect(ink)
        if not text or not box[2]:
            return None
        ink = _reweighted(dice, ink[:, : box[0] + box[2] + MARGIN].copy())
        if dice.random() < 0.4:
            clutter.add_neighbours(dice, ink, box)
        if dice.random() < 0.27:
            clutter.add_rules(dice, ink, box)
        if dice.random() < 0.03:
            clutter.add_stroke(dice, ink)
        strip, columns, size = _cut(rng, dice, ink, box, stretch)
        if dice.random() < 0.05:
            strip = clutter.shaded(rng, strip)
        if dice.random() < 0.03:
            clutter.fade_words(dice, strip)
        pixels = damage.damaged(rng, ~strip, size * min(stretch, 1))
        if sum(map(str.isalnum, text)) > 3 and UNREADABLE not in text and dice.random() < 0.02:
            return Sample(pixels[::-1, ::-1], UNREADABLE, (0.02, 0.98))
        places = np.minimum([*span, *line.centres], box[0] + box[2])
        start, end, *centres = np.searchsorted(columns, places) / len(columns)
        if UNREADABLE in text:
            return Sample(pixels, text, unreadable=(start, end))
        return Sample(pixels, text, centres=tuple(centres))

    def _content(
        self, rng: Generator, dice: Random, line: Composer
    ) -> tuple[Grey, str, tuple[float, float]]:
        kind, length = dice.random(), line.end - MARGIN
        if kind < 0.012:
            length = dice.uniform(min(EM, length), length)
            return clutter.not_text(rng, int(length)), UNREADABLE, (MARGIN, MARGIN + length)
        if kind > 0.09:
            return line.ink, " ".join(self._latin(rng, dice, line).split()), (0, 0)
        mixed = length > 6 * EM and dice.random() < 0.4
        before = after = ""
        if mixed and dice.random() < 0.7:
            before = self._latin(rng, dice, line, words=2, end=dice.choice("   ("))
        start = line.x
        if not self._foreign(rng, dice, line, dice.randint(1, 3 if mixed else 7)):
            return line.ink, "", (0, 0)
        span = start, line.x
        if mixed:
            line.x += EM * 0.35
            after = " " + self._latin(rng, dice, line, words=3)
        return line.ink, " ".join((before + UNREADABLE + after).split()), span

    def _latin(
        self, rng: Generator, dice: Random, line: Composer, words: int = 99, end: str = ""
    ) -> str:
        text = " ".join(self.texts.line(rng).split()[:words]) + end
        rare = [character for character in text if not character.isascii()]
        needs = "a" + rare[0] if rare and self.fonts.draws("a" + rare[0]) else "a"
        setting = Setting.random(dice, self.fonts.pick(rng, needs=needs))
        label, colon, value = text.partition(":")
        if not (value.startswith(" ") and dice.random() < 0.4):
            return line.write(text, setting)
        # A form's blank, filled in with another typeface.
        written = line.write(label + colon + " ", setting)
        if dice.random() < 0.4:
            line.x += dice.uniform(0, 1.5) * EM
        return written + line.write(value[1:], Setting.random(dice, self.fonts.pick(rng)))

    def _foreign(self, rng: Generator, dice: Random, line: Composer, words: int) -> bool:
        """Write handwriting or another script. False if the result could pass for Latin print."""
        if not self.scripts or dice.random() < 0.2:
            font = self.fonts.pick(rng, "handwriting")
            written = line.write(
                self.texts.line(rng), replace(Setting.random(dice, font), wobble=1.5)
            )
            return font.style == "handwriting" and len(written.strip()) > 1
        script = dice.choice(self.scripts)
        text = self.texts.prose(rng, words, script)
        text = dice.choice([text, text, text.capitalize(), text.upper()])
        font = self.fonts.pick(rng, needs=SCRIPT_LETTERS[script])
        if script == "arabic":
            text = _joined_arabic(text)
        setting = replace(Setting.random(dice, font), small_capitals=False)
        return bool(set(line.write(text, setting)) - set(ALPHABET) - _LOOK_LATIN)


_LOOK_LATIN = set("аеорсухіјѕАВЕКМНОРСТУХІЈЅЗοινόΑΒΕΖΗΙΚΜΝΟΡΤΥΧμ一ー")
_ARABIC_FORMS = {
    (chr(int(parts[1], 16)), parts[0]): chr(code)
    for code in range(0xFE80, 0xFEF5)
    if len(parts := unicodedata.decomposition(chr(code)).split()) == 2
}


def _joined_arabic(text: str) -> str:
    """Each letter in its joining form, from left to right."""
    forms, joins = [], False
    for letter, following in zip(text, text[1:] + " ", strict=True):
        onward = (letter, "<initial>") in _ARABIC_FORMS and following != " "
        form = [["<isolated>", "<initial>"], ["<final>", "<medial>"]][joins][onward]
        forms.append(_ARABIC_FORMS.get((letter, form), letter))
        joins = onward
    return "".join(reversed(forms))


def _reweighted(dice: Random, ink: Grey) -> Grey:
    """Ink that has spread, or bold made by striking twice."""
    if dice.random() > 0.15:
        return ink
    spread: Grey = cv2.dilate(ink, np.ones(dice.choice([(1, 2), (2, 2), (1, 3), (2, 1)]), np.uint8))
    return spread


def _cut(
    rng: Generator, dice: Random, ink: Grey, box: Box, stretch: float
) -> tuple[Grey, Plane, float]:
    """A slanted, curling strip; where in `ink` its columns lie; and the font's size in it."""
    left, top, width, height = box
    if height < 0.6 * EM:  # a dash or a word of short letters is not blown up
        top, bottom = min(top, BASELINE - int(0.65 * EM)), max(top + height, BASELINE)
        height = bottom - top
    rows = height / dice.triangular(0.45, 1.02, 0.72)
    slack = max(rows - height, 0) / 2
    start = left - rows * dice.triangular(-0.02, 0.45, 0.1) / stretch
    end = left + width + rows * dice.triangular(-0.02, 0.45, 0.1) / stretch
    scale = WORKING_HEIGHT / rows
    columns = max(8, round((end - start) * scale * stretch))
    along = np.linspace(-1, 1, columns, dtype=np.float32)
    drift = np.full(columns, dice.gauss(0, 0.3), np.float32) + along * dice.gauss(0, 0.25)
    x = (start + end) / 2 + along * (end - start) / 2
    if dice.random() < 0.3:
        waves = damage.noise(rng, (2, columns), WORKING_HEIGHT * dice.uniform(1.5, 6))
        drift += waves[0] * dice.uniform(0, 0.6) + along * dice.gauss(0, 0.4)
        x += (1 - along**2) * width * dice.gauss(0, 0.025) * (width > 3 * EM)
    middle = top + height / 2 + np.tanh(drift) * (slack + 1.5)
    down = np.linspace(-rows / 2, rows / 2, WORKING_HEIGHT, dtype=np.float32)[:, None]
    slant = dice.choices([0, dice.gauss(0, 0.1), dice.uniform(0.1, 0.3)], [52, 38, 10])[0]
    strip = cv2.remap(ink, x + down * slant, middle + down, cv2.INTER_LINEAR)
    return strip, x, EM * scale
