"""Points, quads and homographies.

Points are (x, y) in pixels. A picture spans (0, 0) to (width, height), so the centre of its first
pixel is (0.5, 0.5). Quads run clockwise from the top left.
"""

from math import dist
from typing import Any

import cv2
import numpy as np
from numpy.typing import ArrayLike, NDArray

Array = NDArray[Any]
Size = tuple[int, int]
Point = tuple[float, float]
Quad = tuple[Point, Point, Point, Point]


def as_points(points: ArrayLike) -> tuple[Point, ...]:
    return tuple((x, y) for x, y in np.asarray(points, float).reshape(-1, 2).tolist())


def as_quad(points: ArrayLike) -> Quad:
    a, b, c, d = as_points(points)
    return a, b, c, d


def rectangle(width: float, height: float, left: float = 0, top: float = 0) -> Quad:
    right, bottom = left + width, top + height
    return (left, top), (right, top), (right, bottom), (left, bottom)


def clockwise(points: ArrayLike) -> Quad:
    """Order four corners so that the first side is the one that runs most nearly rightwards."""
    corners = np.asarray(points, float).reshape(4, 2)
    x, y = (corners - corners.mean(0)).T
    corners = corners[np.argsort(np.arctan2(y, x))]
    sides = np.roll(corners, -1, 0) - corners
    sides /= np.linalg.norm(sides, axis=1, keepdims=True).clip(1e-9)
    # Opposite sides vote together, since perspective tilts them in opposite ways.
    rightward = sides[:, 0] - np.roll(sides[:, 0], 2)
    return as_quad(np.roll(corners, -int(rightward.argmax()), 0))


def extent(quad: Quad) -> tuple[float, float]:
    """A quad's mean width and height, along its own sides."""
    a, b, c, d = quad
    return (dist(a, b) + dist(d, c)) / 2, (dist(a, d) + dist(b, c)) / 2


def bounds(points: ArrayLike) -> tuple[float, float, float, float]:
    """Left, top, right and bottom of the upright box around some points."""
    flat = np.asarray(points, float).reshape(-1, 2)
    (left, top), (right, bottom) = flat.min(0).tolist(), flat.max(0).tolist()
    return left, top, right, bottom


def homography(source: ArrayLike, target: ArrayLike) -> Array:
    """The 3×3 matrix that takes one quad to another."""
    quads = (np.asarray(quad, np.float32) for quad in (source, target))
    return np.asarray(cv2.getPerspectiveTransform(*quads))


def scaling(source: Size, target: Size) -> Array:
    """The 3×3 matrix that takes a picture of one size to the same picture at another."""
    return np.diag([target[0] / source[0], target[1] / source[1], 1.0])


def transform(matrix: Array, points: ArrayLike) -> Array:
    """Apply a homography to points of shape (..., 2)."""
    mapped: Array = np.asarray(points, float) @ matrix[:, :2].T + matrix[:, 2]
    return mapped[..., :2] / mapped[..., 2:]


def scaled(size: Size, scale: float, multiple: int = 1) -> Size:
    """A size times a scale, rounded to a multiple, as networks with strides need."""
    width, height = (max(1, round(side * scale / multiple)) * multiple for side in size)
    return width, height


def within(size: Size, long_side: float) -> Size:
    """A size reduced, if need be, so that neither side is longer than this."""
    return scaled(size, min(1, long_side / max(size)))
