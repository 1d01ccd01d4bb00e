"""From the page finder's maps to each sheet's outline and rough corners."""

from dataclasses import dataclass
from itertools import combinations
from typing import NamedTuple

import cv2
import numpy as np

from flatleaf.geometry import Array, Size, clockwise, rectangle

FINE_SIDE = 384  # the extent is soft, so it places an outline more finely than its own pixels
FRAME = np.array(rectangle(1, 1), np.float32)
SMALLEST_SHEET = 0.015  # of the frame
SMALLEST_COMPANION = 0.2  # of the largest sheet
SURE = 0.86
LEVELS = (0.3, 0.7, 0.85)
LEAST_TIP_HEAT = 0.2
TIP_REACH = 0.03  # how far from the outline a corner may lie


class Maps(NamedTuple):
    """Probabilities, each of shape (side, side), whatever the picture's proportions."""

    extent: Array
    edge: Array
    corner: Array


@dataclass(frozen=True)
class Sheet:
    corners: Array
    outline: Array
    """Many points round the paper, which may bulge between its corners or leave the frame."""
    confidence: float

    def misses(self, points: Array) -> Array:
        """Which points lie outside the outline."""
        outline = self.outline.astype(np.float32)
        return np.array(
            [cv2.pointPolygonTest(outline, it, False) < 0 for it in points.tolist()], bool
        )


def find_sheets(maps: Maps, size: Size) -> list[Sheet]:
    """The sheets in a picture of `size`, the largest first."""
    fine = cv2.resize(maps.extent, (FINE_SIDE, FINE_SIDE))
    return [_best_fit(maps, fine, outline, size) for outline in _outlines(fine, 0.5)]


def _best_fit(maps: Maps, fine: Array, first: Array, size: Size) -> Sheet:
    """On a pale table the extent leaks or falls short, and another of its levels fits better."""
    confidence, corners, outline = _fit(maps, first)
    if confidence < SURE:
        others = [o for level in LEVELS for o in _outlines(fine, level) if _overlap(o, first) > 0.4]
        fits = [(confidence, corners, outline), *(_fit(maps, other) for other in others)]
        confidence, corners, outline = max(fits, key=lambda fit: fit[0])
    return Sheet(np.array(clockwise(corners * size)), outline * size, confidence)


def _fit(maps: Maps, outline: Array) -> tuple[float, Array, Array]:
    cut_off = on_frame(outline).mean() > 0.03  # then what looks like a tip may be the frame's work
    corners = None if cut_off else _through_tips(outline, _peaks(maps.corner))
    corners = _along_sides(outline) if corners is None else corners
    return _confidence(maps, outline, corners), corners, outline


def on_frame(points: Array, size: Size = (1, 1)) -> Array:
    """Which points lie at the picture's border, where paper ends without showing an edge."""
    return np.asarray((np.abs(points / size - 0.5) > 0.498).any(-1))


def _outlines(extent: Array, level: float) -> list[Array]:
    """As for all that follows, the frame is the unit square."""
    fine = extent > level
    contours, _ = cv2.findContours(fine.view(np.uint8), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_NONE)
    outlines = [
        (contour[:, 0] / np.float32(len(fine) - 1)).astype(np.float32) for contour in contours
    ]
    outlines.sort(key=cv2.contourArea, reverse=True)
    least = max([SMALLEST_SHEET, *(SMALLEST_COMPANION * cv2.contourArea(o) for o in outlines[:1])])
    return [outline for outline in outlines if cv2.contourArea(outline) > least]


def _peaks(heat: Array) -> Array:
    """The corners that the network sees, the likeliest first."""
    rows, columns = np.nonzero(
        (heat > LEAST_TIP_HEAT) & (heat == cv2.dilate(heat, np.ones((7, 7))))
    )
    order = np.argsort(-heat[rows, columns])
    return np.asarray((np.column_stack([columns, rows])[order] + 0.5) / len(heat), np.float32)


def _through_tips(outline: Array, tips: Array) -> Array | None:
    """The quad of four seen corners. Only they tell a folded sheet's corners from its creases."""
    near = [
        tip for tip in tips if abs(cv2.pointPolygonTest(outline, tip.tolist(), True)) < TIP_REACH
    ]
    quads = (cv2.convexHull(np.array(four))[:, 0] for four in combinations(near[:6], 4))
    return next((quad for quad in quads if len(quad) == 4 and _overlap(quad, outline) > 0.85), None)


def _along_sides(outline: Array) -> Array:
    """The quad that holds the outline most tightly. Its corners may lie outside the frame."""
    hull = cv2.convexHull(outline)
    tolerance = 0.004 * cv2.arcLength(hull, True)
    while len(polygon := cv2.approxPolyDP(hull, tolerance, True)[:, 0]) > 9:
        tolerance *= 1.3
    quads: list[Array] = [cv2.boxPoints(cv2.minAreaRect(hull)), *_extensions(polygon)]
    # What lies outside the frame is unknown, so it counts for little.
    return min(quads, key=lambda quad: _shared(quad, FRAME) + 0.1 * cv2.contourArea(quad))


def _extensions(polygon: Array) -> Array:
    """The quads round a convex polygon that four of its sides make."""
    vertices = np.column_stack([polygon, np.ones(len(polygon))])
    lines = np.cross(vertices, np.roll(vertices, -1, 0))
    lines /= np.linalg.norm(lines[:, :2], axis=1, keepdims=True)
    fours = lines[np.array(list(combinations(range(len(lines)), 4)), int).reshape(-1, 4)]
    corners = np.cross(fours, np.roll(fours, -1, 1))
    corners = corners[corners[..., 2].min(1) > 0.25]  # a turn's sine: none is flat or a spike
    return np.asarray(corners[..., :2] / corners[..., 2:], np.float32)


def _confidence(maps: Maps, outline: Array, corners: Array) -> float:
    """High where the sheet is surely paper, is ringed by an edge, and has four sides."""
    side = len(maps.extent)
    cells = np.rint(outline * (side - 1)).astype(np.int32)
    inside = cv2.fillPoly(np.zeros((side, side), np.uint8), [cells], 1)
    columns, rows = cells[~on_frame(outline)].T
    ringed = maps.edge[rows, columns].mean() if len(rows) else 1
    areas = cv2.contourArea(outline), _shared(corners, FRAME)
    return float(cv2.mean(maps.extent, inside)[0] * ringed * min(areas) / max(areas))


def _shared(first: Array, second: Array) -> float:
    return float(cv2.intersectConvexConvex(first, second)[0])


def _overlap(first: Array, second: Array) -> float:
    """Of two outlines' convex hulls."""
    first, second = cv2.convexHull(first), cv2.convexHull(second)
    shared = _shared(first, second)
    return float(shared / (cv2.contourArea(first) + cv2.contourArea(second) - shared))
