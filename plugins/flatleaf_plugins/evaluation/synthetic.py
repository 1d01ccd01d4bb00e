"""Write a labelled set of rendered pages, with the truth for every stage."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, Literal

import numpy as np
from numpy.random import Generator
from PIL import Image, ImageDraw, ImageFont

from flatleaf import UsageError
from flatleaf.geometry import Array, as_points, as_quad, bounds, homography, rectangle, transform
from flatleaf_plugins.evaluation.camera import photographed, project
from flatleaf_plugins.evaluation.truth import TRUTH, Box, Truth

Kind = Literal["photo", "clean"]
PAGE = (1240, 1754)  # A4 at 150 dpi
PHOTO = (1500, 2000)
MARGIN = 110
WORDS = Path(__file__).with_name("words.txt")


def write_set(folder: Path, count: int, kind: Kind, fonts: Sequence[Path], seed: int) -> None:
    """Pillow's own font serves if none is given."""
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise UsageError(f"{folder} exists. A synthetic set needs a new or empty folder")
    faces = [_face(path) for path in fonts] or [ImageFont.load_default(10)]
    (folder / "flat").mkdir(parents=True)
    rows = []
    for number in range(count):
        rng = np.random.default_rng([seed, number])
        truth = _write_picture(rng, folder, f"page-{number:03}", kind, faces[number % len(faces)])
        rows.append(truth.model_dump_json(exclude_unset=True) + "\n")
    (folder / TRUTH).write_text("".join(rows), encoding="utf-8")


def _face(path: Path) -> Any:
    try:
        return ImageFont.truetype(path)
    except OSError as error:
        raise UsageError(f"{path} is not a font") from error


def _write_picture(rng: Generator, folder: Path, name: str, kind: Kind, face: Any) -> Truth:
    page = Image.new("L", PAGE, 255)
    lines = list(_typeset(rng, ImageDraw.Draw(page), face))
    # Written with a slash, whatever the system, so that the set can be moved to another.
    flat = f"flat/{name}.png"
    page.save(folder / flat)
    image, corners, matrix = flat, None, np.eye(3)
    if kind == "photo":
        pitch, yaw, roll = rng.normal(0, [11, 8, 2])
        corners = project(PAGE, PHOTO, pitch, yaw, roll, 30, rng.uniform(0.7, 0.95))
        image, matrix = f"{name}.jpg", homography(rectangle(*PAGE), corners)
        photo = photographed(page, corners, PHOTO, int(rng.integers(2**32)), rng.uniform(0.2, 1))
        photo.save(folder / image, quality=80)
    shape = {} if corners is None else {"corners": as_quad(corners.round(1))}
    return Truth.model_validate(
        {
            "image": image,
            **shape,
            "aspect": round(PAGE[0] / PAGE[1], 4),
            "flat": flat,
            "boxes": [_moved(line, matrix) for line in lines],
            "text": "\n".join(line.text for line in lines),
        }
    )


def _typeset(rng: Generator, draw: ImageDraw.ImageDraw, face: Any) -> Iterator[Box]:
    """A title over one or two columns of paragraphs."""
    words = WORDS.read_text(encoding="utf-8").split()
    size, columns = int(rng.integers(20, 30)), int(rng.integers(1, 3))
    body, large = (
        face.font_variant(size=em, layout_engine=ImageFont.Layout.BASIC) for em in (size, 2 * size)
    )
    title = next(_wrapped(" ".join(rng.choice(words, 4)).title(), large, PAGE[0] - 2 * MARGIN))
    yield _written(draw, large, title, MARGIN, MARGIN + size)
    pitch, gutter = size * rng.uniform(1.3, 1.6), 2.5 * size
    width = (PAGE[0] - 2 * MARGIN + gutter) / columns - gutter
    for column in range(columns):
        y = MARGIN + 4.0 * size
        while True:
            rows = list(_wrapped(_paragraph(rng, words), body, width))
            if y + pitch * len(rows) > PAGE[1] - MARGIN:
                break
            for row in rows:
                yield _written(draw, body, row, round(MARGIN + column * (width + gutter)), round(y))
                y += pitch
            y += 0.8 * pitch


def _paragraph(rng: Generator, words: Sequence[str]) -> str:
    def token() -> str:
        draw = rng.random()
        if draw < 0.05:
            return f"{10 ** rng.uniform(0, 4):,.{rng.choice([0, 2])}f}"
        return str(rng.choice(words)) + "," * (draw > 0.94)

    lengths = rng.integers(5, 16, rng.integers(2, 5))
    sentences = (" ".join(token() for _ in range(length)).rstrip(",") for length in lengths)
    return " ".join(f"{sentence[0].upper()}{sentence[1:]}." for sentence in sentences)


def _wrapped(text: str, font: ImageFont.FreeTypeFont, width: float) -> Iterator[str]:
    row, *words = text.split()
    for word in words:
        if font.getlength(f"{row} {word}") > width:
            yield row
            row = word
        else:
            row = f"{row} {word}"
    yield row


def _written(draw: ImageDraw.ImageDraw, font: Any, text: str, x: int, baseline: int) -> Box:
    draw.text((x, baseline), text, 0, font, "ls")
    box = draw.textbbox((x, baseline), text, font, "ls")
    splits = [(x + font.getlength(text[:count]), baseline) for count in range(len(text) + 1)]
    return Box(box=box, text=text, splits=as_points(splits))


def _moved(line: Box, matrix: Array) -> Box:
    quad, splits = (transform(matrix, part or ()).round(1) for part in (line.outline, line.splits))
    return Box(
        box=bounds(quad), text=line.text, ignore=False, quad=as_quad(quad), splits=as_points(splits)
    )
