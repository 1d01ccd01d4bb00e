"""Photos whose pages' corners are known, at a size and in a font that training never drew."""

import cv2
import numpy as np
from PIL import Image, ImageDraw, ImageFont

from flatleaf_training.synthetic import camera, paint, paper

FRAME = (960, 1280)
QUAD = np.float32([[190, 170], [800, 215], [850, 1110], [110, 1060]])
WOOD, WHITE = (0.45, 0.3, 0.18), (0.95, 0.95, 0.94)
WORDS = ["the", "survey", "of", "river", "mills", "found", "ledgers", "with", "harvest", "totals"]


def printed(size=(700, 990), colour=WHITE, ink="black", margin=60, em=18):
    image = Image.new("RGB", size, tuple(round(255 * c) for c in colour))
    draw, font, rng = ImageDraw.Draw(image), ImageFont.load_default(em), np.random.default_rng(0)
    for y in range(margin, size[1] - margin - em, round(1.6 * em)):
        words = list(rng.choice(WORDS, 20))
        while font.getlength(" ".join(words)) > size[0] - 2 * margin:
            words.pop()
        draw.text((margin, y), " ".join(words), ink, font)
    return np.float32(image) / 255


def table(rng, colour=WOOD, grain=0.04, size=FRAME):
    streaks = 1 + grain * paint.noise(rng, size, 90, 4)
    return paint.shade(paint.filled(size, np.float32(colour)), streaks)


def put(rng, surface, sheet, quad=QUAD, cover=None, shift=None):
    cover = np.ones(sheet.shape[:2], np.float32) if cover is None else cover
    laid = paper.lay(sheet, cover, np.float32(quad), paint.size_of(surface), shift)
    return paper.rest_on(rng, surface, laid, outlined=True)


def shoot(rng, picture):
    """Light from one side, a soft lens and a little noise."""
    light = 0.88 + 0.15 * paint.ramp(paint.size_of(picture), (480, 640), rng.uniform(0, 7))
    grain = 0.006 * rng.standard_normal(picture.shape, np.float32)
    return camera.to_bytes(paint.blur(paint.shade(picture, light), 0.8) + grain)


def holds(corners, points):
    quad = np.float32(corners)
    return all(
        cv2.pointPolygonTest(quad, point, False) >= 0 for point in np.float64(points).tolist()
    )
