"""What the stages that find a page share."""

import cv2
import numpy as np

from flatleaf import Declined, Page
from flatleaf.geometry import Array


def decline_if_uncroppable(page: Page) -> None:
    if page.source.keeps_size:
        raise Declined("a PDF page keeps its size")


def sides_of(corners: Array) -> Array:
    """From each corner to the next."""
    return np.asarray(np.roll(corners, -1, 0) - corners)


def inward_normals(corners: Array) -> Array:
    """Of a clockwise quad's sides, with unit length."""
    sides = sides_of(corners)
    return np.asarray(sides[:, ::-1] * [-1, 1] / np.linalg.norm(sides, axis=1, keepdims=True))


def slant(corners: Array) -> float:
    """The slope of the side that is least square to the frame."""
    sides = np.abs(sides_of(corners))
    return float((sides.min(1) / sides.max(1)).max())


def fitted_line(points: Array) -> Array:
    """The line (a, b, c), with ax + by + c = 0, that most of the points lie on."""
    dx, dy, x, y = cv2.fitLine(points.astype(np.float32), cv2.DIST_HUBER, 0, 0.01, 0.01).ravel()
    return np.array([dy, -dx, dx * y - dy * x], float)
