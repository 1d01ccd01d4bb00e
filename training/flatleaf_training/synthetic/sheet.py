"""A sheet of paper to write on, which remembers where each line went."""

import math
import re
from dataclasses import dataclass, replace
from typing import Literal, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageDraw, ImageFont

Colour = tuple[int, int, int]
Align = Literal["left", "centre", "right", "justify"]
MEANINGFUL = re.compile(r"[^\W_]|[$€£¥%&#@]")  # a row of dots or stars is no line
LONE_MARKS = ("-", ":")  # each is a line when it stands alone, as high as a digit
WIDEST_SPACE = 1.0  # ems; justifying stops there, as a wider gap would split the line


class Box(NamedTuple):
    left: float
    top: float
    right: float
    bottom: float

    @property
    def width(self) -> float:
        return self.right - self.left

    @property
    def height(self) -> float:
        return self.bottom - self.top


class InkLine(NamedTuple):
    """The tightest rectangle around a line's ink."""

    x: float  # of the centre
    y: float
    length: float
    height: float
    angle: float = 0.0  # of reading, in radians clockwise from rightwards


def as_rows(lines: list[InkLine]) -> NDArray[np.float32]:
    return np.array(lines, np.float32).reshape(-1, len(InkLine._fields))


@dataclass(frozen=True)
class Pen:
    """A way of writing. Distances are in ems."""

    font: ImageFont.FreeTypeFont
    colour: Colour = (0, 0, 0)
    stretch: float = 1.0
    tracking: float = 0.0
    spacing: float = 0.0  # added to each space
    wobble: float = 0.0  # how far words stray from the baseline
    underline: bool = False

    @property
    def em(self) -> float:
        return self.font.size

    def scaled(self, factor: float) -> Self:
        return replace(self, font=self.font.font_variant(size=max(6, round(self.em * factor))))

    def width(self, text: str) -> float:
        extra = self.tracking * len(text) + self.spacing * text.count(" ")
        return (self.font.getlength(text) + extra * self.em) * self.stretch

    def fit(self, text: str, width: float) -> str:
        """As much of the text as fits, cut at a space if there is one."""
        while (needed := self.width(text)) > max(width, 0):
            text = text[: int(len(text) * max(width, 0) / needed)]
            text = text.rpartition(" ")[0] or text
        return text.strip()


class Sheet:
    def __init__(self, rng: np.random.Generator, size: tuple[int, int], paper: Colour) -> None:
        self.rng = rng
        self.paper = paper
        self.image = Image.new("RGB", size, paper)
        self.draw = ImageDraw.Draw(self.image)
        self.lines: list[InkLine] = []

    def write(self, pen: Pen, text: str, row: Box, align: Align = "left") -> float:
        """Write what fits of `text` between the sides of `row`, on its bottom; return its end."""
        text = pen.fit(text, row.width)
        spare = row.width - pen.width(text)
        if align == "justify" and " " in text:
            room = WIDEST_SPACE - pen.width(" ") / pen.em
            wider = min(spare / text.count(" ") / pen.em / pen.stretch, max(room, 0))
            pen = replace(pen, spacing=pen.spacing + wider)
        left = row.left + {"centre": spare / 2, "right": spare}.get(align, 0)
        ink = self._ink(pen, text)
        if (bounds := ink.getbbox()) is None:
            return left
        corner = round(left + bounds[0] - pen.em), round(row.bottom + bounds[1] - 1.5 * pen.em)
        ink = ink.crop(bounds)
        self.image.paste(pen.colour, corner, ink)
        end, middle = corner[0] + ink.width, corner[0] + ink.width / 2
        if text in LONE_MARKS:
            self.lines.append(InkLine(middle, row.bottom - 0.35 * pen.em, ink.width, 0.7 * pen.em))
        elif MEANINGFUL.search(text):
            self.lines.append(InkLine(middle, corner[1] + ink.height / 2, ink.width, ink.height))
        if pen.underline:
            self.rule(left, end, row.bottom + 0.12 * pen.em, pen.colour, pen.em / 16)
        return end

    def write_turned(self, pen: Pen, text: str, x: float, y: float, angle: float) -> None:
        """Write `text` around a centre, at an angle, unless other text is there."""
        ink = self._ink(pen, text)
        if (bounds := ink.getbbox()) is None:
            return
        ink = ink.crop(bounds)
        turned = ink.rotate(-math.degrees(angle), Image.Resampling.BILINEAR, expand=True)
        left, top = round(x - turned.width / 2), round(y - turned.height / 2)
        if self.is_free(Box(left, top, left + turned.width, top + turned.height), pen.em / 2):
            self.image.paste(pen.colour, (left, top), turned)
            self.lines.append(InkLine(x, y, ink.width, ink.height, angle))

    def write_downwards(self, pen: Pen, text: str, x: float, top: float) -> None:
        """Stack upright characters, as Chinese and Japanese may."""
        for index, character in enumerate(text):
            self.draw.text((x, top + (index + 0.5) * pen.em), character, pen.colour, pen.font, "mm")
        length = len(text) * pen.em
        self.lines.append(InkLine(x, top + length / 2, length, 0.95 * pen.em, math.pi / 2))

    def rule(self, left: float, right: float, y: float, colour: Colour, weight: float = 1) -> None:
        self.draw.line((left, y, right, y), colour, max(1, round(weight)))

    def fill(self, box: Box, colour: Colour) -> None:
        if box.width > 0 and box.height > 0:
            self.draw.rectangle(box, colour)

    def paste(self, picture: Image.Image, box: Box, opacity: float = 1.0) -> None:
        size = max(1, round(box.width)), max(1, round(box.height))
        picture = picture.convert("RGB").resize(size, Image.Resampling.BILINEAR)
        cover = Image.new("L", size, round(255 * opacity))
        self.image.paste(picture, (round(box.left), round(box.top)), cover)

    def is_free(self, box: Box, margin: float = 0) -> bool:
        """Whether no line comes within `margin` of the box."""
        x, y, length, height, angle = as_rows(self.lines).T
        cos, sin = np.abs(np.cos(angle)), np.abs(np.sin(angle))
        gap_x = np.abs(2 * x - box.left - box.right) - box.width - length * cos - height * sin
        gap_y = np.abs(2 * y - box.top - box.bottom) - box.height - length * sin - height * cos
        return bool((np.maximum(gap_x, gap_y) > 2 * margin).all())

    def _ink(self, pen: Pen, text: str) -> Image.Image:
        """The text's coverage. It starts one em from the left, 1.5 ems from the top."""
        width, margin = pen.width(text) / pen.stretch, pen.em / pen.stretch
        ink = Image.new("L", (round(width + 2 * margin), round(2.3 * pen.em)))
        draw, x = ImageDraw.Draw(ink), margin
        pieces = [word + " " for word in text.split(" ")] if pen.spacing or pen.wobble else [text]
        for piece in text if pen.tracking else pieces:
            baseline = round(pen.em * (1.5 + self.rng.normal(0, pen.wobble)))
            draw.text((round(x), baseline), piece, 255, pen.font, "ls")
            x += pen.width(piece) / pen.stretch
        return ink.resize((round(ink.width * pen.stretch), ink.height), Image.Resampling.BILINEAR)
