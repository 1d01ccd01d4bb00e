"""The lines of text that tell how a page lies. They are found once, for `layout.tiny` too."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import cv2
import numpy as np

from flatleaf import Line, Page
from flatleaf.geometry import Array, as_quad
from flatleaf_plugins.layout.tiny import THRESHOLD, find_lines
from flatleaf_plugins.masks import grey_of
from flatleaf_plugins.ocr.strips import Strip

CLOSE_UP_HEIGHT = 32
SAMPLE_LENGTH = 10  # heights


def sight(page: Page) -> tuple[Page, "Text"]:
    """The page, which now remembers its lines, and the sure ones among them."""
    lines = page.sighted
    if lines is None:
        lines = tuple(find_lines(page, page.picture.backend))
    return replace(page, sighted=lines), Text.of([it for it in lines if it.confidence > THRESHOLD])


@dataclass(frozen=True)
class Text:
    """Lines as arrays, with an entry for each. Points are complex numbers, x + iy."""

    lines: Sequence[Line]
    start: Array
    end: Array
    height: Array

    @classmethod
    def of(cls, lines: Sequence[Line]) -> Self:
        a, b, c, d = np.array([line.quad for line in lines], float).reshape(-1, 8).view(complex).T
        return cls(lines, (a + d) / 2, (b + c) / 2, np.maximum(np.abs(d - a + c - b) / 2, 1))

    @property
    def angle(self) -> Array:
        return np.angle(self.end - self.start)

    @property
    def length(self) -> Array:
        """In heights of the line, which is about half the number of its characters."""
        return np.asarray(np.abs(self.end - self.start) / self.height)

    def only(self, chosen: Array) -> Self:
        lines = [self.lines[index] for index in np.flatnonzero(chosen).tolist()]
        return type(self)(lines, self.start[chosen], self.end[chosen], self.height[chosen])

    def level(self) -> Self:
        """The lines that run more or less from left to right."""
        return self.only(np.abs(self.angle) < 0.6)

    def samples(self, count: int) -> list[Line]:
        """The beginnings of some of the longer lines."""
        longer = np.argsort(-self.length)[: 2 * count].tolist()
        chosen = longer[:: max(1, len(longer) // count)][:count]
        return [_start(self.lines[i], min(1, SAMPLE_LENGTH / self.length[i])) for i in chosen]


def close_ups(page: Page, text: Text, count: int) -> list[Array]:
    """Some samples of the text, as slightly smoothed float32 strips of one height."""
    lines = text.samples(count)
    strips = Strip.cut_all(page, lines, CLOSE_UP_HEIGHT, [1] * len(lines))
    return [cv2.GaussianBlur(grey_of(s.pixels).astype(np.float32), (0, 0), 1) for s in strips]


def _start(line: Line, share: float) -> Line:
    if line.spine:
        return replace(line, spine=line.spine[: max(3, round(share * len(line.spine)))])
    a, b, c, d = np.array(line.quad)
    return Line(as_quad([a, a + share * (b - a), d + share * (c - d), d]))


def weighted_quantile(values: Array, weights: Array, share: float = 0.5) -> float:
    order = values.argsort()
    totals = weights[order].cumsum()
    return float(values[order][totals.searchsorted(share * totals[-1])])
