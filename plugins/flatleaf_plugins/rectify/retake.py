"""`rectify.retake`."""

import logging

import cv2
import numpy as np

from flatleaf import Page, Stage, hookimpl
from flatleaf_plugins.masks import reduced
from flatleaf_plugins.sighting import Text, close_ups, sight, weighted_quantile

log = logging.getLogger(__name__)

# The height of a line's box in the photo's pixels, which is about 1.3 times the size of its type.
SMALLEST_LINE = 8.5
LEAST_DETAIL = 0.33  # legible pages have 0.4 or more
LEAST_TEXT = 80  # heights of a line
ADVICE = {
    "small": "the print is too small to read; take it again from nearer",
    "blurred": "the page is too blurred to read; take it again",
}


class Retake(Stage):
    """Warn of a page that is too blurred or too small to read, and record that as `retake`."""

    @hookimpl
    def rectify(self, page: Page) -> Page:
        page, _ = sight(page)
        text = Text.of(page.sighted or ())  # Badly blurred lines are among the doubtful ones.
        text = text.only(text.length > 2)
        fault = _of_text(page, text) if text.length.sum() > LEAST_TEXT else _of_marks(page)
        if fault is None:
            return page
        log.warning("%s: %s", page.source.label, ADVICE[fault])
        return page.with_findings(retake=fault)


def _of_text(page: Page, text: Text) -> str | None:
    ends = page.to_source([(line.quad[0], line.quad[3]) for line in text.lines])
    heights = np.linalg.norm(ends[:, 1] - ends[:, 0], axis=1)
    if weighted_quantile(heights, text.length) < SMALLEST_LINE:
        return "small"
    return "blurred" if _detail(page, text) < LEAST_DETAIL else None


def _detail(page: Page, text: Text) -> float:
    """How much of the text's contrast lies between one stroke and the next."""
    strips = close_ups(page, text, 5)
    shares = [cv2.Sobel(strip, -1, 1, 0, ksize=1).std() / (strip.std() + 1e-3) for strip in strips]
    return float(np.median(shares))


def _of_marks(page: Page) -> str | None:
    """For paper without lines to be made out: it is at fault if it has marks, but no sharp ones."""
    if page.corners is None and not page.source.focal_length:
        return None
    backend = page.picture.backend
    size = reduced(page.size, 0.25e6)
    grey = backend.blur(backend.grey(page.picture.view(size)), 0.7)
    broad, fine = (
        backend.download(backend.divide(grey, backend.morphology(grey, "close", (side, side))))
        for side in (25, 3)
    )
    inner = np.s_[size[1] // 16 : -size[1] // 16, size[0] // 16 : -size[0] // 16]
    marked, sharp = (np.count_nonzero(part[inner] < 240) for part in (broad, fine))
    if marked < 0.04 * size[0] * size[1] or sharp > 0.035 * marked:
        return None
    return "blurred" if min(page.size) > 400 else "small"
