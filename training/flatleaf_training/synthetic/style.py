"""The fonts, colours and language that one document keeps to."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from PIL import Image, ImageFont

from flatleaf_training.synthetic import fonts as catalogue
from flatleaf_training.synthetic.figures import any_colour
from flatleaf_training.synthetic.sheet import Align, Colour, Pen
from flatleaf_training.synthetic.text import SCRIPT_LETTERS, Kind, Script, Texts

_JOINED_SCRIPTS = {"arabic", "devanagari"}
_SQUARE_SCRIPTS = {"chinese", "japanese"}
# Their punctuation takes a whole square, and so leaves a gap that must not end the line.
_AMONG_SQUARES = [",  ", ",  ", ".  ", ":  ", " (", ") ", " 12 ", "2019", "7.5%", " AB "]


@dataclass(frozen=True)
class Style:
    rng: np.random.Generator
    texts: Texts
    script: Script
    characters: frozenset[str]  # what all three pens can write
    body: Pen
    title: Pen
    filler: Pen  # fills in forms and tables
    accent: Colour
    leading: float  # ems between baselines
    align: Align
    pictures: Sequence[Path]
    ruled: float = 1.0  # scales the chance of drawn rules

    def prose(self, ems: float) -> str:
        """Running text, a little longer than so many ems."""
        text = self.texts.prose(self.rng, int(ems / 2) + 1, self.script)
        if self.script in _SQUARE_SCRIPTS:
            for place in self.rng.integers(1, len(text) + 1, len(text) // 8):
                text = text[:place] + self.rng.choice(_AMONG_SQUARES) + text[place:]
        return self._writable(text.replace(". ", ".  ") if self.rng.random() < 0.3 else text)

    def label(self, words: int) -> str:
        return " ".join(self._phrase("heading").split()[:words])

    def entry(self) -> str:
        return self._phrase(None)

    def column(self) -> Callable[[], str]:
        """A source of values that are all of one kind."""
        kinds: list[Kind] = ["amount", "amount", "short", "item", "heading", "date", "code"]
        if self.rng.random() < 0.3:  # quantities
            ones = self.rng.choice([0.8, 0.3, 0.1])
            return lambda: self._writable(str(self.rng.geometric(ones)))
        kind, nil = kinds[self.rng.integers(len(kinds))], self.rng.choice([0, 0, 0.1, 0.4])
        return lambda: "-" if self.rng.random() < nil else self._phrase(kind)

    def picture(self) -> Image.Image:
        return Image.open(self.pictures[self.rng.choice(len(self.pictures))])

    def _phrase(self, kind: Kind | None) -> str:
        if self.script == "latin" or kind in ("amount", "date", "code"):
            return self._writable(self.texts.line(self.rng, kind))
        return self.prose(self.rng.uniform(0, 7))

    def _writable(self, text: str) -> str:
        return "".join(filter(self.characters.__contains__, text)).strip()


def any_style(
    rng: np.random.Generator,
    fonts: catalogue.Fonts,
    texts: Texts,
    pictures: Sequence[Path],
    em: int,
    hand: catalogue.Style | None = None,
) -> Style:
    """A style whose body text is `em` pixels in size, in a font of the kind `hand`."""
    scripts = [script for script in texts.scripts if fonts.draws(SCRIPT_LETTERS[script])]
    script = scripts[rng.integers(len(scripts))] if rng.random() < 0.17 else "latin"
    if rng.random() < 0.05 and "chinese" in scripts:
        script = "chinese"
    needs = SCRIPT_LETTERS[script]
    body = fonts.pick(rng, hand, needs)
    title = fonts.pick(rng, hand, needs) if rng.random() < 0.6 else body
    filler = fonts.pick(rng, "handwriting" if rng.random() < 0.5 else "typewriter", needs)
    filler = filler if rng.random() < 0.3 else body
    ink = any_colour(rng, 0, rng.choice([20, 20, 60, 150]))
    pen = _pen(rng, body, em, ink, script)
    alignments: list[Align] = ["left", "left", "left", "justify", "justify", "centre"]
    return Style(
        rng,
        texts,
        script,
        body.characters & title.characters & filler.characters,
        body=pen,
        title=_pen(rng, title, em, ink if rng.random() < 0.6 else any_colour(rng, 0, 210), script),
        filler=pen if filler is body else _pen(rng, filler, em, any_colour(rng, 0, 90), script),
        accent=any_colour(rng, 0, rng.choice([120, 256])),
        leading=rng.triangular(0.95, 1.15, 1.9)
        + 0.12 * (script != "latin" or hand == "handwriting"),
        align=alignments[rng.integers(len(alignments))],
        pictures=pictures,
    )


def inverted(style: Style) -> Style:
    """The same style for a dark ground."""
    body, title, filler = (
        replace(pen, colour=(255 - pen.colour[0], 255 - pen.colour[1], 255 - pen.colour[2]))
        for pen in (style.body, style.title, style.filler)
    )
    return replace(style, body=body, title=title, filler=filler)


def _pen(
    rng: np.random.Generator, font: catalogue.Font, em: int, colour: Colour, script: Script
) -> Pen:
    face = font.at(em)
    if script in _JOINED_SCRIPTS:
        return Pen(face.font_variant(layout_engine=ImageFont.Layout.RAQM), colour)
    if font.style == "handwriting":
        return Pen(
            face, colour, rng.uniform(0.85, 1.4), 0, rng.uniform(0, 0.5), rng.uniform(0, 0.07)
        )
    if script in _SQUARE_SCRIPTS and rng.random() < 0.25:  # nearly handwriting
        return Pen(face, colour, rng.uniform(0.8, 1.1), rng.uniform(0, 0.3), wobble=0.06)
    stretch = rng.uniform(0.65, 1.25) if rng.random() < 0.25 else 1.0
    return Pen(face, colour, stretch, spacing=rng.choice([0, 0, 0, 0, 0.15, 0.3]))
