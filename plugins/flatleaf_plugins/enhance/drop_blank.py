"""`enhance.drop_blank`."""

import cv2
import numpy as np

from flatleaf import Backend, Page, Stage, hookimpl
from flatleaf.geometry import Array, within

WORKING_SIDE = 1600
# The scanner's shadow lies within this share of the page's edge.
RIM = 0.015
# Grey levels: the faintest mark that counts, and how far from even blank paper can be.
FAINTEST, UNEVENNESS = 8, 90
# Pixels at the working size. Dust is smaller than a digit.
LARGEST_SPECK = 6


class DropBlank(Stage):
    """Drop a page that has no mark on it larger than a speck of dust."""

    @hookimpl
    def enhance(self, page: Page, backend: Backend) -> list[Page]:
        size = within(page.size, WORKING_SIDE)
        # The darkest channel shows yellow ink too.
        grey = backend.download(backend.blur(page.picture.view(size), 0.8)).min(2)
        rim = round(RIM * min(size))
        return [page] if _has_marks(grey[rim : size[1] - rim, rim : size[0] - rim]) else []


def _has_marks(grey: Array) -> bool:
    paper = cv2.medianBlur(grey, 31)
    if np.ptp(paper) > UNEVENNESS or cv2.morphologyEx(paper, cv2.MORPH_GRADIENT, None).max() > 8:
        return True
    difference = cv2.absdiff(grey, paper)
    noise = 1.5 * float(np.median(difference[::4, ::4]))
    marks = (difference > max(FAINTEST, 5 * noise)).view(np.uint8)
    # A faint stroke falls apart into specks, so near ones are joined.
    joined = cv2.morphologyEx(marks, cv2.MORPH_CLOSE, np.ones((5, 5), np.uint8))
    boxes = cv2.connectedComponentsWithStats(joined)[2][1:]
    return bool((boxes[:, [cv2.CC_STAT_WIDTH, cv2.CC_STAT_HEIGHT]] > LARGEST_SPECK).any())
