"""Checks that a crop spares the print. Cropping too little costs nothing that matters."""

from collections.abc import Callable

import cv2
import numpy as np

from flatleaf import Declined
from flatleaf.geometry import Array, homography, rectangle, transform
from flatleaf_plugins.locate.quads import slant
from flatleaf_plugins.locate.sheets import SURE, Sheet

STROKE = np.ones((7, 7), np.uint8)  # wider than a stroke of print, in a picture 1,000 px long
EDGE_WIDTH = 7  # pixels round an outline, where the paper's own edge would look like a stroke
FEWEST_MARKS = 12  # pixels
MARGIN = 0.012  # of the page, kept beyond the last print
BLIND_MARGIN = 0.008  # of the page, kept beyond a doubtful side
SCANNERS_MARGIN = 0.1  # of a scan; cutting off less than this gains nothing
MOST_MISSED = 0.15  # of the page; a quad that is further off would also distort it
SHAKY = 0.78  # a confidence
LEVEL = 0.006  # a slope; no hand holds a camera this level
SAME_PAPER = 20  # levels
RULE = 0.78  # of the paper's brightness, at most
SQUARE = rectangle(1, 1)


def widened(
    sheet: Sheet, pixels: Array, grey: Array, text: Callable[[], Array]
) -> tuple[Array, Array]:
    """The sheet's corners, moved out until they hold any print that they would cut off, and its
    outline. That is empty if it missed some text, since flattening would crop to it after all.

    `text` gives the quads of the lines on no other sheet. It is slow, and asked only in doubt.
    """
    to_page = homography(sheet.corners, SQUARE)
    bulges = _filled(sheet.outline, grey, -EDGE_WIDTH)
    bulges &= ~_filled(sheet.corners, grey, -EDGE_WIDTH // 2)
    marks = _print_in(bulges, grey, cv2.mean(grey, _filled(sheet.outline, grey, 1))[0])
    margins = _margins(to_page, marks) if len(marks) >= FEWEST_MARKS else np.zeros(4)
    doubtful = _unmarked_sides(to_page, pixels) & (sheet.confidence < SURE)
    doubtful |= sheet.confidence < SHAKY  # then even a plain side may be a fold
    if not doubtful.any():
        return _grown(to_page, margins), sheet.outline
    # Creases in a cloth look like print, so here only the line finder's word counts.
    points = text().reshape(-1, 2)
    beyond = _margins(to_page, points[sheet.misses(points)]) * doubtful
    if beyond.max() > MOST_MISSED:
        raise Declined("there is text far outside the outline")
    margins = np.maximum(margins, beyond) + BLIND_MARGIN * doubtful
    return _grown(to_page, margins), sheet.outline[:0] if beyond.any() else sheet.outline


def _margins(to_page: Array, points: Array) -> Array:
    """How far each side must move out to hold some points."""
    x, y = transform(to_page, points).T
    return np.asarray((np.max([-y, x - 1, y - 1, -x], axis=1, initial=-1) + MARGIN).clip(0))


def _across_sides(to_page: Array, pixels: Array, margin: float) -> Array:
    """Colours along the four sides, each moved out by `margin`."""
    corners = _grown(to_page, np.full(4, margin))
    points = np.linspace(corners, np.roll(corners, -1, 0), 32, axis=1).astype(np.float32)
    return np.asarray(cv2.remap(pixels, points, None, cv2.INTER_LINEAR, None, cv2.BORDER_REPLICATE))


def _unmarked_sides(to_page: Array, pixels: Array) -> Array:
    """Which sides have the same colour on both hands, and so may run through the paper."""
    inner, outer = (_across_sides(to_page, pixels, margin) for margin in (-0.02, 0.02))
    return np.asarray(np.median(cv2.absdiff(inner, outer).max(2), axis=1) < SAME_PAPER)


def is_printed_frame(sheet: Sheet, pixels: Array, grey: Array) -> bool:
    """Whether a dark rule runs all round, with the same paper on both hands.

    A sheet on a table of its own colour has a thin shadow too, but not on every side.
    """
    to_page = homography(sheet.corners, SQUARE)
    if _unmarked_sides(to_page, pixels).sum() < 3:
        return False
    levels = np.array([_across_sides(to_page, grey, at) for at in np.linspace(-0.02, 0.02, 21)])
    ruled = levels.min(0) < RULE * np.minimum(levels[:3].max(0), levels[-3:].max(0))
    return bool((ruled.mean(1) > 0.6).all())


def _grown(to_page: Array, margins: Array) -> Array:
    """The page's corners, with each side from the top one moved out by a share of the page."""
    top, right, bottom, left = margins
    grown = rectangle(1 + left + right, 1 + top + bottom, -left, -top)
    return transform(np.linalg.inv(to_page), grown)


def _print_in(mask: Array, grey: Array, paper: float) -> Array:
    """The points in a mask that are thin and dark, on a ground nearly as light as `paper`."""
    if not mask.any():
        return np.empty((0, 2))
    ground = cv2.morphologyEx(grey, cv2.MORPH_CLOSE, STROKE)
    marks = cv2.compare(grey, cv2.convertScaleAbs(ground, alpha=0.87), cv2.CMP_LT)
    points = cv2.findNonZero(mask & marks & cv2.compare(ground, 0.72 * paper, cv2.CMP_GT))
    return np.empty((0, 2)) if points is None else np.reshape(points, (-1, 2))


def is_part_of_page(sheet: Sheet, grey: Array) -> bool:
    """Whether this is only a box or a panel of a scan or a screen, with more print outside it."""
    outside = ~_filled(sheet.corners, grey, EDGE_WIDTH)
    is_scan = _is_scanner_white(grey, outside)
    if not (is_scan or slant(sheet.corners) < LEVEL):
        return False
    if is_scan and cv2.mean(outside)[0] < SCANNERS_MARGIN * 255:
        return True
    contrast = cv2.morphologyEx(grey, cv2.MORPH_GRADIENT, STROKE)
    marks = outside & cv2.compare(contrast, 60, cv2.CMP_GT)
    return bool(cv2.countNonZero(marks) > FEWEST_MARKS * STROKE.shape[0])


def _is_scanner_white(grey: Array, outside: Array) -> bool:
    """A camera's exposure seldom makes most of a picture, or of a table, pure white."""
    white = cv2.compare(grey, 248, cv2.CMP_GT)
    return bool(max(cv2.mean(white)[0], cv2.mean(white, outside)[0]) > 0.45 * 255)


def _filled(polygon: Array, like: Array, grown: int) -> Array:
    """A polygon's mask, grown or shrunk by some pixels."""
    points = [cv2.approxPolyDP(np.rint(polygon).astype(np.int32), 1, True)]
    mask = cv2.fillPoly(np.zeros_like(like), points, 255)
    return np.asarray(cv2.polylines(mask, points, True, 255 if grown > 0 else 0, 2 * abs(grown)))
