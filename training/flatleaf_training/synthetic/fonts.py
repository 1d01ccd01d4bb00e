"""A catalogue of the fonts under a folder, by style and by the characters that they can draw."""

import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path
from typing import Literal, Self

import numpy as np
from fontTools.ttLib import TTFont
from PIL import ImageFont

Style = Literal["office", "typewriter", "mono", "pixel", "handwriting", "other"]

# Font files say little that is reliable about their style, so it is told from the family's name.
# The first match wins. `office` holds the look-alikes of Arial, Times, Calibri, Verdana and so on.
_FAMILIES: dict[Style, str] = {
    "handwriting": "dkg|breip|kristi|delphine|steve|ecolier|rufscript|homemade|caveat|cedarville"
    "|reenie|muellerhoff|haviland|pen script|nanum pen|your grace|rock salt|bad script|because we",
    "pixel": "^px |terminus|spleen|dotgothic|vt323|glass tty|doto",
    "typewriter": "typewriter|typist|courier prime$|nimbus mono|freemono|special elite|cursor"
    "|latin modern mono|lm mono|liberation mono",
    "mono": "mono|code|coding|hack|consol|anonymous|ocr|3270|lekton|ipagothic|courier",
    "office": "liberation|nimbus|carlito|caladea|dejavu|tahoma|open sans|^roboto$|gelasio|c059"
    "|p052|urw|^lato|source sans",
}
# These draw symbols or capitals where the text has small letters, which would make labels wrong.
_MISLEADING = re.compile(
    "caps|bebas|cinzel|symbol|ding|marlett|d050000|math|outline|stencil|initials|keyboard"
    "|hairline|thin|ultralight|extralight|osp-din|adf style",
    re.IGNORECASE,
)
_SUFFIXES = {".ttf", ".otf", ".ttc"}
_PRINT_SHARES: dict[Style, float] = {
    "office": 0.3,
    "typewriter": 0.09,
    "mono": 0.06,
    "pixel": 0.03,
    "other": 0.52,
}


@dataclass(frozen=True)
class Font:
    """One face. Of a collection file, it is the first."""

    path: Path
    family: str = field(compare=False)
    style: Style = field(compare=False)
    slanted: bool = field(compare=False)
    characters: frozenset[str] = field(compare=False, repr=False)

    def covers(self, text: str) -> bool:
        return self.characters.issuperset(text)

    def at(self, size: int) -> ImageFont.FreeTypeFont:
        """The face at `size` pixels to the em, for Pillow to draw with."""
        return _sized(self.path, size)


@lru_cache(maxsize=2048)
def _sized(path: Path, size: int) -> ImageFont.FreeTypeFont:
    return ImageFont.truetype(path, size, layout_engine=ImageFont.Layout.BASIC)


def read_font(path: Path) -> Font | None:
    """Describe a font file, or give None if it is of no use for drawing labelled text."""
    with TTFont(path, fontNumber=0, lazy=True) as face:
        family, name = str(face["name"].getBestFamilyName()), str(face["name"].getBestFullName())
        characters = frozenset(map(chr, face.getBestCmap() or ())) | {" "}
        slanted = face["post"].italicAngle != 0
    if _MISLEADING.search(f"{name} {path.stem}"):
        return None
    styles = (style for style, names in _FAMILIES.items() if re.search(names, family.lower()))
    return Font(path, family, next(styles, "other"), slanted, characters)


class Fonts:
    """Draws fonts at random, so that a family with many weights is no likelier than others."""

    def __init__(self, fonts: Iterable[Font]) -> None:
        self.all = list(fonts)
        self._choices: dict[tuple[Style | None, str], tuple[list[Font], np.ndarray]] = {}

    @classmethod
    def load(cls, folder: Path) -> Self:
        """Catalogue every font under `folder`, such as /usr/share/fonts."""
        paths = sorted(path for path in folder.rglob("*") if path.suffix.lower() in _SUFFIXES)
        fonts = cls(font for path in paths if (font := read_font(path)))
        if not fonts.all:
            raise ValueError(f"{folder} holds no usable .ttf, .otf or .ttc font")
        return fonts

    def pick(self, rng: np.random.Generator, style: Style | None = None, needs: str = "a") -> Font:
        """A font that draws the few characters in `needs`, in `style` if there is such a one.

        With no style, it is a printed one, of each style about as often as documents show it.
        """
        if style is None:
            styles = list(_PRINT_SHARES)
            style = styles[rng.choice(len(styles), p=list(_PRINT_SHARES.values()))]
        fonts, cumulative = self._candidates(style, needs)
        if not fonts:
            fonts, cumulative = self._candidates(None, needs)
        if not fonts:
            raise LookupError(f"no font draws {needs!r}")
        return fonts[int(np.searchsorted(cumulative, rng.random() * cumulative[-1]))]

    def draws(self, text: str) -> bool:
        """Whether any font covers `text`."""
        return bool(self._candidates(None, text)[0])

    def _candidates(self, style: Style | None, needs: str) -> tuple[list[Font], np.ndarray]:
        if (style, needs) not in self._choices:
            fonts = [
                font for font in self.all if style in (None, font.style) and font.covers(needs)
            ]
            self._choices[style, needs] = fonts, np.cumsum(_weights(fonts))
        return self._choices[style, needs]


def _weights(fonts: list[Font]) -> list[float]:
    """Equal weight for each family, and within it a little less for italics."""
    own = [0.6 if font.slanted else 1.0 for font in fonts]
    totals: dict[str, float] = defaultdict(float)
    for font, weight in zip(fonts, own, strict=True):
        totals[font.family] += weight
    return [weight / totals[font.family] for font, weight in zip(fonts, own, strict=True)]
