"""`locate.contour`."""

from collections.abc import Iterator
from typing import NamedTuple

import cv2
import numpy as np
from pydantic import Field

from flatleaf import Backend, Declined, Page, Stage, hookimpl
from flatleaf.geometry import Array, clockwise, within
from flatleaf_plugins.locate.quads import (
    decline_if_uncroppable,
    fitted_line,
    inward_normals,
    sides_of,
    slant,
)

WORKING_SIDE = 640
SMALLEST_SHARE = 0.06
# A side is looked at this many pixels inside and outside itself.
REACH = 4
EDGE_CONTRAST = 10


class Outline(NamedTuple):
    corners: Array
    support: float
    """The share of its worst side that lies on an edge."""


class Contour(Stage):
    """Find the page as the best four-sided outline among the photo's edges.

    It declines when unsure, and the whole frame is kept.
    """

    support: float = Field(0.75, gt=0, le=1, description="How much of each side must show an edge.")

    @hookimpl
    def locate(self, page: Page, backend: Backend) -> Page:
        decline_if_uncroppable(page)
        size = within(page.size, WORKING_SIDE)
        if min(size) < 8 * REACH:
            raise Declined("the picture is too small to show an outline")
        image = page.picture.view(size)
        # Closing wipes out the print, whose edges would outnumber the paper's.
        bare = backend.download(backend.blur(backend.morphology(image, "close", (7, 7)), 1))
        outlines = [_judged(quad, bare) for shape in _shapes(bare) if (quad := _quad(shape)).size]
        sure = [outline for outline in outlines if outline.support >= self.support]
        if not sure:
            raise Declined("no outline shows all four sides")
        corners, support = max(sure, key=lambda outline: _area(outline.corners) * outline.support)
        if _is_printed_box(corners, backend.download(image), bare):
            raise Declined("the outline seems to be printed on the page")
        return page.with_corners(page.to_source(corners * page.size / size), support)


def _shapes(bare: Array) -> Iterator[Array]:
    """The large closed outlines, by edges and by brightness."""
    darkest = np.minimum.reduce(cv2.split(bare))
    masks = [cv2.threshold(darkest, 0, 255, cv2.THRESH_OTSU)[1]]
    for threshold in (30, 90):
        edges = cv2.dilate(cv2.Canny(bare, threshold / 3, threshold), np.ones((3, 3), np.uint8))
        masks.append(255 - edges)  # Thickened, so that small gaps join no two regions.
    for mask in masks:
        contours, hierarchy = cv2.findContours(mask, cv2.RETR_CCOMP, cv2.CHAIN_APPROX_NONE)
        for index, contour in enumerate(contours):
            is_hole = hierarchy[0, index, 3] >= 0
            if not is_hole and cv2.contourArea(contour) > SMALLEST_SHARE * mask.size:
                yield contour[:, 0] + 0.5


def _quad(shape: Array) -> Array:
    """Where the shape's four sides meet, or nothing if it does not have four."""
    hull = cv2.convexHull(shape.astype(np.float32))
    rough = cv2.approxPolyDP(hull, 0.025 * cv2.arcLength(hull, True), True)
    if len(rough) != 4:
        return np.empty(0)
    corners = np.array(clockwise(rough))
    sides = [_side(shape, *ends) for ends in zip(corners, np.roll(corners, -1, 0), strict=True)]
    meetings = np.cross(np.roll(sides, 1, 0), sides)
    if (np.abs(meetings[:, 2]) < 0.3).any():  # A page has no corner as sharp or as flat as this.
        return np.empty(0)
    return np.asarray(meetings[:, :2] / meetings[:, 2:])


def _side(shape: Array, start: Array, end: Array) -> Array:
    """The line (a, b, c), with ax + by + c = 0, that fits the shape between two rough corners."""
    length = np.linalg.norm(end - start)
    dx, dy = (end - start) / length
    along, across = ((shape - start) @ [[dx, -dy], [dy, dx]] / length).T
    near = shape[(np.abs(along - 0.5) < 0.42) & (np.abs(across) < 0.04)]
    return fitted_line(near if len(near) > 2 else np.array([start, end]))


def _judged(corners: Array, bare: Array) -> Outline:
    """Paper is lighter than what lies beside it, all along each side."""
    sides, inward = sides_of(corners), REACH * inward_normals(corners)[:, None]
    points = corners[:, None] + np.linspace(0.04, 0.96, 48)[:, None] * sides[:, None]
    inside, outside = (
        cv2.remap(
            bare,
            (points + offset - 0.5).astype(np.float32),
            None,
            cv2.INTER_LINEAR,
            borderMode=cv2.BORDER_REPLICATE,
        ).astype(int)
        for offset in (inward, -inward)
    )
    on_edge = (inside - outside).max(2) > EDGE_CONTRAST
    return Outline(corners, float(on_edge.mean(1).min()))


def _is_printed_box(corners: Array, image: Array, bare: Array) -> bool:
    """Whether an outline is square to the frame with print around it, as on a scan or a screen."""
    if slant(corners) > 0.05:
        return False
    around = np.ones(image.shape[:2], np.uint8)
    cv2.fillConvexPoly(around, corners.round().astype(np.int32), 0)
    around = cv2.erode(around, np.ones((2 * REACH + 1,) * 2, np.uint8)) > 0
    lightless = cv2.morphologyEx(image, cv2.MORPH_OPEN, np.ones((7, 7), np.uint8))
    marks = cv2.cvtColor(cv2.subtract(bare, lightless), cv2.COLOR_RGB2GRAY) > 70
    return bool((marks & around).sum() > 60)


def _area(corners: Array) -> float:
    return float(cv2.contourArea(corners.astype(np.float32)))
