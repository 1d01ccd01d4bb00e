"""Pages and photos of them, for benchmarks, tests and the sample.

python benchmarks/staged.py examples/sample.jpg
"""

import sys
import textwrap
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from PIL import ExifTags, Image, ImageDraw, ImageFont

from flatleaf.geometry import Size
from flatleaf_plugins.evaluation.camera import photographed, project

PROSE = (
    "The ferry leaves the north pier at 7:45 each morning, and returns before dusk. Tickets cost "
    "12.50 for adults, while children travel free. Bicycles go on the lower deck. In winter the "
    "crossing may be cancelled at short notice, so ring the harbour office before you set out. "
    "Walkers will find a marked path from the landing to the lighthouse, about four miles each "
    "way. It climbs through heather and follows the cliff, where puffins nest from April until "
    "August. Please keep dogs on a lead, close every gate behind you, and carry your litter home. "
    "The old schoolhouse now serves tea, soup and fresh bread. Its garden has 38 kinds of apple, "
    "some of which grow nowhere else. Volunteers meet there on the first Saturday of the month."
)


def printed(lines: Sequence[str], size: Size = (1240, 1754), font_size: int = 34) -> Image.Image:
    """A sheet with lines of print. One that starts with "# " is a heading."""
    sheet = Image.new("RGB", size, "white")
    draw = ImageDraw.Draw(sheet)
    x = y = size[0] * 0.09
    for line in lines:
        heading = line.startswith("# ")
        font = ImageFont.load_default(font_size * (1.8 if heading else 1))
        draw.text((x, y), line.removeprefix("# "), (20, 50, 130) if heading else "black", font)
        y += font_size * (2.6 if heading else 1.45)
    return sheet


def dense_text(seed: int) -> list[str]:
    """Lines that fill an A4 page at 10 points."""
    words = np.random.default_rng(seed).choice(PROSE.split(), 1100)
    return textwrap.wrap(" ".join(words), 100)[:52]


def save_photo(photo: Image.Image, path: Path, focal_mm: int = 26, quality: int = 90) -> Path:
    exif = Image.Exif()
    exif.get_ifd(ExifTags.IFD.Exif)[ExifTags.Base.FocalLengthIn35mmFilm] = focal_mm
    photo.save(path, quality=quality, exif=exif)
    return path


def dense_photo(path: Path, seed: int, photo: Size = (3024, 4032)) -> str:
    """Save a phone photo of a dense A4 page, and return its text."""
    lines = dense_text(seed)
    sheet = printed(lines, (2480, 3508), 42)
    pitch, yaw, roll = np.random.default_rng(seed).uniform(-1, 1, 3) * (14, 8, 4)
    corners = project(sheet.size, photo, pitch, yaw, roll, 26, 0.92)
    save_photo(photographed(sheet, corners, photo, seed), path)
    return "\n".join(lines)


def small_print(path: Path) -> str:
    """Save an A4 page of 6-point print, scanned at 300 dpi, and return its text."""
    words = np.random.default_rng(6).choice(PROSE.split(), 3000)
    lines = textwrap.wrap(" ".join(words), 170)[:84]
    printed(lines, (2480, 3508), 25).save(path, quality=90, dpi=(300, 300))
    return "\n".join(lines)


def thumbnail(path: Path) -> str:
    """Save a note of 240 × 320 pixels, and return its text."""
    lines = textwrap.wrap(PROSE, 30)[:12]
    printed(lines, (240, 320), 14).save(path, quality=90)
    return "\n".join(lines)


def sample(path: Path) -> None:
    sentences = PROSE.replace(". ", ".\n").split("\n")
    lines = ["# Visiting the island"]
    for start, stop in (0, 4), (4, 7), (7, 10):
        lines += [*textwrap.wrap(" ".join(sentences[start:stop]), 62), ""]
    sheet, photo = printed(lines), (1500, 2000)
    corners = project(sheet.size, photo, -20, 7, 5, 26, 0.9)
    save_photo(photographed(sheet, corners, photo), path, quality=80)


if __name__ == "__main__":
    sample(Path(sys.argv[1]))
