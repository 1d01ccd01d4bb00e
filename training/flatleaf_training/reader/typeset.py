"""Set a line of text glyph by glyph, as a typesetter or a typewriter would."""

import re
from dataclasses import dataclass
from functools import lru_cache
from random import Random
from typing import NamedTuple

import cv2
import numpy as np
from PIL import Image, ImageDraw

from flatleaf_training.synthetic.damage import Grey
from flatleaf_training.synthetic.fonts import Font

EM = 40
BASELINE = 2 * EM
ROWS = 7 * EM // 2
MARGIN = EM
# Pairs that most proportional fonts draw closer together.
_KERNED = re.compile(
    r"[TVWYPF][aeoruyA.,]|[AL][TVWYy]|[ryvw][.,]|11|\d[.,]|[.,]\d| [ATJvwy]|[Afkry] "
)
_LIGATURES = {"fi": "ﬁ", "fl": "ﬂ"}


class Glyph(NamedTuple):
    ink: Grey
    left: int
    top: int
    advance: float


@lru_cache(maxsize=200_000)
def glyph(font: Font, character: str, size: int = EM) -> Glyph | None:
    """Drawn at `size`, whose hinting shapes it, and brought to `EM`.

    None where the font lacks the character, or claims it and draws nothing.
    """
    if character not in font.characters:
        return None
    face = font.at(size)
    left, top, right, bottom = map(int, face.getbbox(character, anchor="ls"))
    picture = Image.new("L", (max(right - left, 1), max(bottom - top, 1)))
    ImageDraw.Draw(picture).text((-left, -top), character, 255, face, anchor="ls")
    shape = _scaled(Glyph(np.asarray(picture), left, top, face.getlength(character)), EM / size)
    fits = -BASELINE + EM // 4 < shape.top < EM - len(shape.ink) and shape.left > -MARGIN
    return shape if character == " " or (shape.ink.any() and fits) else None


@dataclass(frozen=True)
class Setting:
    """How a stretch of text is set. Lengths are in pixels at `EM`."""

    font: Font
    tracking: float = 0.0
    word_space: float = 1.0  # a multiple of the font's own
    wobble: float = 0.0  # how far each character strays from its place
    kerning: bool = False
    small_capitals: bool = False
    old_style: bool = False  # digits as high as small letters, some hanging below the line
    size: int = EM  # at which glyphs are drawn; a screen's few pixels distort shapes and gaps

    @classmethod
    def random(cls, dice: Random, font: Font) -> "Setting":
        fixed = font.style in ("typewriter", "mono", "pixel")
        tracking = dice.choices([0, dice.gauss(0, 0.02), dice.uniform(0, 0.22)], [55, 39, 6])[0]
        justified = not fixed and dice.random() < 0.4
        struck = font.style == "handwriting" or (font.style == "typewriter" and dice.random() < 0.5)
        return cls(
            font,
            tracking=max(tracking, -0.04) * EM,
            word_space=(dice.triangular(0.65, 1.9, 0.8) if justified else 1) + max(tracking, 0) * 3,
            wobble=dice.uniform(0.3, 1.1) if struck else dice.choice([0, 0, 0.3]),
            kerning=not fixed and dice.random() < 0.6,
            small_capitals=not fixed and dice.random() < 0.02,
            old_style=not fixed and dice.random() < 0.12,
            size=dice.choice([11, 13, 14, 16]) if dice.random() < 0.08 else EM,
        )


class Composer:
    """A line under way. `ink` is 255 where there is ink, with room around for neighbours."""

    def __init__(self, dice: Random, length: float) -> None:
        self.dice = dice
        self.end = MARGIN + length
        self.ink = np.zeros((ROWS, int(self.end) + 3 * MARGIN), np.uint8)
        self.x: float = MARGIN
        self.centres: list[float] = []  # of every character but spaces

    def write(self, text: str, setting: Setting) -> str:
        """Add as much as there is room for, and give back what was drawn."""
        written = ""
        for piece in re.findall("f[il]|." if setting.kerning else ".", text):
            shapes = self._shapes(piece, setting)
            if not shapes:
                continue
            if self.x + sum(shape.advance for shape in shapes) > self.end:
                break
            if piece == " " and self.x + 1.5 * EM > self.end:  # spares most words from being cut
                break
            if setting.kerning and _KERNED.fullmatch(written[-1:] + piece):
                self.x -= EM * self.dice.uniform(0.03, 0.07 if " " in written[-1] + piece else 0.1)
            start = self.x
            for shape in shapes:
                self._strike(shape, setting, piece == " ")
            count = len(piece.strip())
            self.centres += [start + (self.x - start) * (n + 0.5) / count for n in range(count)]
            written += piece.upper() if setting.small_capitals and piece.isascii() else piece
        return written

    def _shapes(self, piece: str, setting: Setting) -> list[Glyph]:
        def drawn(text: str) -> list[Glyph]:
            return [shape for each in text if (shape := glyph(setting.font, each, setting.size))]

        if setting.small_capitals and piece.islower():
            return [_scaled(capital, 0.78) for capital in drawn(piece.upper()) if piece.isascii()]
        if setting.old_style and piece in "01234579":
            return [_old_style(digit, hangs=piece > "2") for digit in drawn(piece)]
        return drawn(_LIGATURES.get(piece, "")) or drawn(piece)

    def _strike(self, shape: Glyph, setting: Setting, is_space: bool) -> None:
        if is_space:
            wide = self.dice.uniform(1.5, 3.5) if self.dice.random() < 0.08 else 1
            self.x += max(shape.advance, 0.19 * EM) * setting.word_space * wide + setting.tracking
            return
        ink, left, top = shape.ink, self.x + shape.left, float(BASELINE + shape.top)
        if setting.wobble:
            left += self.dice.gauss(0, setting.wobble)
            top += self.dice.gauss(0, setting.wobble)
            ink = cv2.convertScaleAbs(ink, alpha=1 - 0.3 * setting.wobble * self.dice.random() ** 2)
        place = self.ink[max(round(top), 0) :, max(round(left), 0) :][: len(ink), : ink.shape[1]]
        np.maximum(place, ink[: len(place), : place.shape[1]], out=place)
        self.x += shape.advance + setting.tracking


def _scaled(shape: Glyph, scale: float) -> Glyph:
    size = [max(1, round(side * scale)) for side in shape.ink.shape[::-1]]
    ink = cv2.resize(shape.ink, size, interpolation=cv2.INTER_AREA)
    return Glyph(ink, round(shape.left * scale), round(shape.top * scale), shape.advance * scale)


def _old_style(digit: Glyph, hangs: bool) -> Glyph:
    height, width = digit.ink.shape
    if digit.top > -0.62 * EM:  # the font's own are old-style already
        return digit
    top = round(digit.top * 0.78)
    ink = digit.ink if hangs else cv2.resize(digit.ink, (width, height + digit.top - top))
    return digit._replace(ink=ink, top=top)
