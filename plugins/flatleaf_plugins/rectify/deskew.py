"""`rectify.deskew`."""

import math

import cv2
import numpy as np
from pydantic import Field

from flatleaf import Backend, Declined, Page, Stage, hookimpl
from flatleaf.geometry import Array, within
from flatleaf_plugins.rectify.perspective import paper_colour
from flatleaf_plugins.sighting import Text, sight, weighted_quantile

# In heights of a line.
SHORTEST_LINE, LEAST_TEXT = 4, 20
MARK_CONTRAST = 50


class Deskew(Stage):
    """Level the text of a page whose edges do not show, such as a crooked scan."""

    least: float = Field(0.4, ge=0, le=45, description="Degrees of skew that are left as they are.")

    @hookimpl
    def rectify(self, page: Page, backend: Backend) -> Page:
        if page.corners is not None:
            raise Declined("the page's edges have set its angle")
        page, text = sight(page)
        angle = _skew(text.only(text.length > SHORTEST_LINE))
        if abs(math.degrees(angle)) <= self.least:
            return page
        # Marks near the corners may swing out of the frame, which then grows to hold them.
        marks = (_marks(page, backend) - complex(*page.size) / 2) * np.exp(-1j * angle)
        reach = np.abs([marks.real, marks.imag]).max(1, initial=0)
        growth = np.maximum(1, 2 * reach / page.size)
        growth = growth.max() if page.source.keeps_size else growth
        width, height = np.ceil(np.multiply(growth, page.size)).astype(int).tolist()
        cos, sin = math.cos(angle), math.sin(angle)
        matrix = np.array([[cos, -sin, page.width / 2], [sin, cos, page.height / 2], [0, 0, 1]])
        matrix = matrix @ [[1, 0, -width / 2], [0, 1, -height / 2], [0, 0, 1]]
        level = page.warped(matrix, (width, height), paper_colour(page))
        return level.with_findings(skew=round(math.degrees(angle), 2))


def _skew(text: Text) -> float:
    """The angle from the nearest axis that most lines share, or 0 if they do not agree."""
    if text.length.sum() < LEAST_TEXT:
        return 0
    weights = text.length**2
    rough = np.angle(weights @ np.exp(4j * text.angle)) / 4
    angles = rough + np.angle(np.exp(4j * (text.angle - rough))) / 4
    skew = weighted_quantile(angles, weights)
    scatter = weighted_quantile(np.abs(angles - skew), weights)
    return skew if abs(skew) > 1.5 * scatter else 0


def _marks(page: Page, backend: Backend) -> Array:
    """Where there is ink, as complex numbers."""
    size = within(page.size, 500)
    grey = backend.grey(page.picture.view(size))
    bare = backend.morphology(grey, "close", (9, 9))
    ink = cv2.subtract(backend.download(bare), backend.download(grey)) > MARK_CONTRAST
    rows, columns = np.nonzero(ink)
    return np.asarray((columns + 0.5 + 1j * (rows + 0.5)) * page.width / size[0])
