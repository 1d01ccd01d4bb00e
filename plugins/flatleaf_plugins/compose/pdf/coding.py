"""Store a page as a sharp mask of its black print, over a picture of whatever else is on it.

The page is judged tile by tile. Print goes into the mask only where black and white lose nothing:
colour, pencil, shading, photos and print too small or blurred to threshold stay in the picture.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import cv2
import numpy as np

from flatleaf.geometry import Array, Quad, scaled
from flatleaf_plugins.compose.pdf.images import Coded, jpeg, stencil
from flatleaf_plugins.compose.pictures import is_black_and_white
from flatleaf_plugins.masks import fewest_channels, grown

Coding = Literal["auto", "jpeg"]
Area = tuple[int, int, int, int]

TILE, BAND = 16, 128  # pixels
HALO = 3  # pixels of grey round ink, which a mask may lose
# Brightness, with the paper at 255.
BLACK, INK, MARKED, WHITE = 90, 140, 215, 245
COLOURED = 36  # between the brightest and the darkest channel
# Sharp print has fewer grey pixels than this to each black one.
MOST_GREY = 1.6
MASK_DPI, PICTURE_DPI = 300, 200


@dataclass(frozen=True)
class Layer:
    image: Coded
    area: Area
    """Left, top, width and height on the page."""


def layers_of(
    pixels: Array, text: Sequence[Quad], dpi: float, coding: Coding, quality: int
) -> list[Layer]:
    """From the bottom up. `text` is where lines were found, if they were looked for."""
    pixels, (height, width) = fewest_channels(pixels), pixels.shape[:2]
    if coding == "jpeg":
        return [Layer(jpeg(pixels, quality), (0, 0, width, height))]
    grey = pixels if pixels.ndim == 2 else cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY)
    if is_black_and_white(pixels):
        return _mask(cv2.compare(grey, INK, cv2.CMP_LT))
    paper = _paper(grey, text)
    if paper.min() < 255:
        grey = cv2.divide(grey, _spread(paper, grey), scale=255)
    kept = _needs_picture(grey, pixels, paper)
    return _picture(pixels, kept, paper, dpi, quality) + _print(grey, kept, dpi)


def _paper(grey: Array, text: Sequence[Quad]) -> Array:
    """Each tile's background: white, unless it is a light tint under a line of text."""
    lightest = (
        cv2.dilate(grey[::2, ::2], np.ones((TILE + 1, TILE + 1), np.uint8))[
            :: TILE // 2, :: TILE // 2
        ]
        if text
        else grey[::TILE, ::TILE]
    )
    under_text = np.zeros(lightest.shape, np.uint8)
    for quad in text:
        cv2.fillConvexPoly(under_text, (np.array(quad) // TILE).astype(np.int32), 1)
    tinted = (under_text > 0) & (lightest > 170) & (lightest < 255)
    return np.where(tinted, lightest, np.uint8(255))


def _needs_picture(grey: Array, pixels: Array, paper: Array) -> Array:
    """The tiles in which a mask would lose something."""
    below, beside = (-side % TILE for side in grey.shape)
    grey = cv2.copyMakeBorder(grey, 0, below, 0, beside, cv2.BORDER_REPLICATE)
    # In bands, since a dozen masks of a whole page would not stay in the processor's cache.
    bands = [_shares(grey, top) for top in range(0, len(grey), BAND)]
    faint_marks, stray, black, marked, ink, light = np.concatenate(bands, 1)
    faint, shaded = faint_marks > 0.015, (stray > 0.25) & (paper == 255)
    black, marked = cv2.blur(black, (5, 3)), cv2.blur(marked, (5, 3))
    soft = marked - black > MOST_GREY * black + 0.02
    dark_tones = (ink > 0.9) & (light > 0.04)
    found = faint | shaded | soft | dark_tones | _coloured(pixels, paper)
    # Whole words and pictures look better than a patchwork.
    joined = cv2.morphologyEx(found.view(np.uint8), cv2.MORPH_CLOSE, np.ones((3, 7), np.uint8))
    return np.asarray(cv2.dilate(joined, np.ones((3, 3), np.uint8)) > 0)


def _shares(grey: Array, top: int) -> Array:
    """For each tile of a band: how much is faint, stray, black, marked, ink and light."""
    start = max(0, top - HALO)
    near_ink = grown(cv2.compare(grey[start : top + BAND + HALO], INK, cv2.CMP_LT), 2 * HALO + 1)
    band = grey[top : top + BAND]
    black, ink, marked, shaded = (
        cv2.compare(band, level, cv2.CMP_LT) for level in (BLACK, INK, MARKED, WHITE)
    )
    stray = cv2.subtract(shaded, near_ink[top - start :][:BAND])
    return np.array([_tiles(each) for each in (stray & marked, stray, black, marked, ink, band)])


def _coloured(pixels: Array, paper: Array) -> Array:
    if pixels.ndim == 2:
        return np.zeros(paper.shape, bool)
    half = (
        cv2.resize(pixels, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_NEAREST)
        if min(pixels.shape[:2]) > 1
        else pixels
    )
    red, green, blue = cv2.split(half)
    most, least = cv2.max(cv2.max(red, green), blue), cv2.min(cv2.min(red, green), blue)
    coloured = cv2.compare(most - least, COLOURED, cv2.CMP_GT)
    anywhere, in_ink = (
        cv2.resize(mask, paper.shape[::-1], interpolation=cv2.INTER_AREA) > 3
        for mask in (coloured, coloured & cv2.compare(least, BLACK, cv2.CMP_LT))
    )
    return np.asarray(np.where(paper == 255, anywhere, in_ink))


def _tiles(image: Array) -> Array:
    """The mean of each tile, from 0 to 1."""
    for _ in range(TILE.bit_length() - 1):
        image = cv2.resize(image, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
    return np.asarray(image / np.float32(255))


def _spread(tiles: Array, like: Array) -> Array:
    """Each tile's value at each of its pixels."""
    return np.asarray(tiles.repeat(TILE, 1).repeat(TILE, 0)[: like.shape[0], : like.shape[1]])


def _print(grey: Array, kept: Array, dpi: float) -> list[Layer]:
    if kept.any():
        grey = cv2.max(grey, _spread(kept * np.uint8(255), grey))
    left, top, width, height = area = cv2.boundingRect(cv2.compare(grey, INK, cv2.CMP_LT))
    if not width:
        return []
    grey = grey[top : top + height, left : left + width]
    if dpi < 0.8 * MASK_DPI:
        # Grey edges say where the outline runs within a pixel.
        grey = cv2.resize(grey, scaled((width, height), min(MASK_DPI / dpi, 2)))
    return [Layer(stencil(grey < INK), area)]


def _mask(ink: Array) -> list[Layer]:
    return [Layer(stencil(ink > 0), (0, 0, ink.shape[1], ink.shape[0]))]


def _picture(pixels: Array, kept: Array, paper: Array, dpi: float, quality: int) -> list[Layer]:
    wanted = kept | (paper < 255)
    left, top, width, height = cv2.boundingRect(wanted.view(np.uint8))
    if not width:
        return []
    tiles = np.s_[top : top + height, left : left + width]
    part = pixels[top * TILE :, left * TILE :][: height * TILE, : width * TILE]
    area = left * TILE, top * TILE, part.shape[1], part.shape[0]
    picture = np.full_like(part, 255)
    if (tinted := (wanted & ~kept)[tiles]).any():
        bare = cv2.dilate(part, np.ones((11, 11), np.uint8))
        cv2.copyTo(bare, _spread(tinted.view(np.uint8), part), picture)
    cv2.copyTo(part, _spread(kept[tiles].view(np.uint8), part), picture)
    return [Layer(jpeg(fewest_channels(_coarse(picture, dpi)), quality), area)]


def _coarse(picture: Array, dpi: float) -> Array:
    """At half its size if that shows as much, and else no finer than the eye needs."""
    size = picture.shape[1::-1]
    half = cv2.resize(picture, scaled(size, 0.5), interpolation=cv2.INTER_AREA)
    if dpi > 1.7 * PICTURE_DPI:
        return _coarse(half, dpi / 2)
    detail = cv2.absdiff(picture, cv2.resize(half, size)).reshape(size[1], -1)
    if dpi > 0.7 * PICTURE_DPI and cv2.countNonZero(cv2.compare(detail, 40, cv2.CMP_GT)) < 20:
        return np.asarray(half)
    return (
        np.asarray(cv2.resize(picture, scaled(size, PICTURE_DPI / dpi)))
        if dpi > 1.15 * PICTURE_DPI
        else picture
    )
