"""What a small picture of the page says about its lines: weight, gaps and bullets."""

from collections.abc import Sequence
from dataclasses import replace

import cv2
import numpy as np

from flatleaf import Line, Page
from flatleaf.geometry import Array, Point, as_points, as_quad, scaled, scaling
from flatleaf_plugins.layout.arrangement.boxes import MARGIN, Box, Frame

# In pixels of the small picture.
LINE_HEIGHT = 12
SMALLEST, LARGEST = 400, 1400
# Of 255: how much darker than its paper a pixel of ink is, and how much noise may be.
INKED, NOISE = 45, 12
FADED = 0.25  # of a line's darker strokes; anything darker than this is some of its ink


class Ink:
    def __init__(self, page: Page, frame: Frame, line_height: float) -> None:
        side = np.clip(max(page.size) * LINE_HEIGHT / line_height, SMALLEST, LARGEST)
        red, green, blue = cv2.split(page.thumbnail(round(side)))
        # The darkest channel, so that coloured ink counts as fully as black.
        grey = cv2.min(cv2.min(red, green), blue)
        self.frame = frame
        self.scale = max(grey.shape) / max(page.size)
        self.line_height = max(4, round(line_height * self.scale))
        matrix = (self.scale * frame.matrix @ scaling(grey.shape[::-1], page.size))[:2]
        size = scaled((round(frame.size[0]), round(frame.size[1])), self.scale)
        if not np.allclose(matrix[:, :2], np.eye(2), atol=1.5e-3):
            grey = cv2.warpAffine(grey, matrix, size, borderMode=cv2.BORDER_REPLICATE)
        self.grey: Array = grey
        paper = cv2.morphologyEx(grey, cv2.MORPH_CLOSE, np.ones((9, 9), np.uint8))
        self.darkness: Array = cv2.subtract(cv2.divide(paper - grey, paper, scale=255), NOISE)
        self._in_line = np.zeros(grey.shape, bool)

    def window(self, left: float, top: float, right: float, bottom: float) -> tuple[slice, slice]:
        scale = self.scale
        rows = slice(max(0, round(top * scale)), max(0, round(bottom * scale)))
        return rows, slice(max(0, round(left * scale)), max(0, round(right * scale)))

    def box(self, left: float, top: float, width: float, height: float) -> Box:
        """From a rectangle of the small picture."""
        return Box(*(value / self.scale for value in (left, top, left + width, top + height)))

    def weigh(self, boxes: Sequence[Box]) -> None:
        for box in boxes:
            inset = 0.1 * box.height
            window = self.window(box.left, box.top + inset, box.right, box.bottom - inset)
            patch, self._in_line[window] = self.darkness[window], True
            if patch.size:
                box.weight = cv2.sumElems(patch)[0] / 255 / patch.shape[1] / self.scale

    def has_bullet(self, box: Box) -> bool:
        """Whether a dot or dash stands before a line. Line finders often leave it out."""
        reach, height = 0.4 * box.height, box.height * self.scale
        left, right = box.left - 2.4 * box.height, box.left + box.height
        middle = box.middle - box.slope * box.width / 2
        rows, columns = self.window(left, middle - reach, right, middle + reach)
        patch = self.darkness[rows, columns]
        runs = [(0, 0), *_runs(patch.max(0) > INKED)] if patch.size else []
        line_start = box.left * self.scale - columns.start
        for (_, before), (start, end), (after, _) in zip(runs, runs[1:], runs[2:], strict=False):
            apart = start - before > 0.45 * height and after - end >= 0.22 * height
            if apart and start + end < 2 * line_start and end - start < 0.6 * height:
                profile = patch[:, start:end].max(1)
                (top, bottom), *others = _runs(profile > profile.max() // 2)
                centred = abs(top + bottom - len(patch)) < 0.4 * height
                small = bottom - top <= min(0.5 * height, end - start + 1)
                free = not self._in_line[rows.start + top, columns.start + start]
                return centred and small and free and not others
        return False

    def parted(self, box: Box, left: float, right: float, least: float) -> list[Box]:
        """A line cut in two at its widest blank that reaches between `left` and `right`.

        Line finders sometimes run on into the next column. The line stays whole if it has no such
        blank of `least` heights.
        """
        middle = box.middle + box.slope * ((left + right) / 2 - box.centre)
        reach = 0.25 * box.height
        rows, columns = self.window(box.left, middle - reach, box.right, middle + reach)
        patch = self.darkness[rows, columns]
        if not patch.size:
            return [box]
        # Faded print must not pass for a blank, since what lies in one is never read.
        strokes = patch.max(0)
        blank = strokes < min(INKED, FADED * np.sort(strokes)[len(strokes) * 9 // 10])
        blanks = [
            ((columns.start + start) / self.scale, (columns.start + end) / self.scale)
            for start, end in _runs(blank)
            if start and end < patch.shape[1]
        ]
        within = [(start, end) for start, end in blanks if start < right and end > left]
        start, end = max(within, key=lambda blank: blank[1] - blank[0], default=(0, 0))
        return self.cut(box, start, end) if end - start >= least * box.height else [box]

    def is_crossed(self, box: Box, x: float) -> bool:
        """Whether a stroke runs down through the whole of a line."""
        reach = 2 / self.scale
        patch = self.darkness[self.window(x - reach, box.top, x + reach, box.bottom)]
        return bool(patch.size and patch.max(1).min() > 0.4 * patch.max())

    def cut(self, box: Box, start: float, end: float) -> list[Box]:
        """The parts of a line that lie before `start` and after `end`."""
        assert box.line
        margin, middle = MARGIN * box.height, (start + end) / 2
        first, last = box.left - margin, box.right + margin
        edges = np.array([first, min(start + margin, middle), max(end - margin, middle), last])
        shares = (edges - first) / (last - first)
        if np.linalg.det(self.frame.matrix) < 0:
            shares = 1 - shares
        parts = _part(box.line, *sorted(shares[:2])), _part(box.line, *sorted(shares[2:]))
        if sum(len(part.words) for part in parts) != len(box.line.words):
            return [box]
        boxes = self.frame.boxes(parts)
        self.weigh(boxes)
        return boxes if all(part.line for part in boxes) else [box]


def _runs(flags: Array) -> list[tuple[int, int]]:
    """The start and end of each stretch of true values."""
    padded = np.zeros(len(flags) + 2, bool)
    padded[1:-1] = flags
    changes = (padded[1:] != padded[:-1]).nonzero()[0].tolist()
    return list(zip(changes[::2], changes[1::2], strict=True))


def _part(line: Line, start: float, end: float) -> Line:
    """The stretch of a line between two shares of its length, with the words that lie in it."""
    a, b, c, d = corners = np.array(line.quad)

    def share(point: Point | Array) -> float:
        return float((point - corners[[0, 3]].mean(0)) @ (b - a) / ((b - a) @ (b - a)))

    quad = [a + start * (b - a), a + end * (b - a), d + end * (c - d), d + start * (c - d)]
    part = replace(line, quad=as_quad(quad))
    if line.spine:
        along = [share(point) for point in line.spine]
        knots = [start, *(knot for knot in along if start < knot < end), end]
        spine = np.stack([np.interp(knots, along, axis) for axis in np.transpose(line.spine)], 1)
        half, (first, last) = (d - a) / 2, spine[[0, -1]]
        quad = [first - half, last - half, last + half, first + half]
        part = replace(line, quad=as_quad(quad), spine=as_points(spine))
    if not line.words:
        return part
    words = [word for word in line.words if start <= share(np.mean(word.quad, 0)) < end]
    return part.read_as(words, line.confidence, line.reader or "")
