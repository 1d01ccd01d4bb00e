"""Cut lines out of a page as straight strips for a reader."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from flatleaf import Line, Page
from flatleaf.geometry import Array, Quad, as_quad, extent

# OpenCV's remap takes no more columns than a 16-bit integer counts.
WIDEST = 32000


@dataclass(frozen=True)
class Strip:
    """A line's pixels, and where on the page the edges between its columns lie."""

    pixels: Array
    """RGB uint8, of shape (height, width, 3)."""
    top: Array
    bottom: Array
    """Both of shape (width + 1, 2)."""

    @classmethod
    def cut(cls, page: Page, line: Line, height: int, stretch: float = 1.0) -> Self:
        return cls.cut_all(page, [line], height, [stretch])[0]

    @classmethod
    def cut_all(
        cls, page: Page, lines: Sequence[Line], height: int, stretches: Sequence[float]
    ) -> list[Self]:
        """Cut from the photo itself, so that the print is resampled only once."""
        edges = [_edges(*each, height) for each in zip(lines, stretches, strict=True)]
        pixels = page.picture.strips([(ends[:, 1:] + ends[:, :-1]) / 2 for ends in edges], height)
        return [cls(strip, *ends) for strip, ends in zip(pixels, edges, strict=True)]

    @property
    def width(self) -> int:
        return int(self.pixels.shape[1])

    def quad(self, start: float, end: float) -> Quad:
        """The part of the page that lies between two columns."""
        left = min(max(round(start), 0), self.width - 1)
        right = min(max(round(end), left + 1), self.width)
        return as_quad([self.top[left], self.top[right], self.bottom[right], self.bottom[left]])


def _edges(line: Line, stretch: float, height: int) -> Array:
    """The top and bottom points between a strip's columns, of shape (2, width + 1, 2)."""
    top, bottom = _rails(line)
    middle = (top + bottom) / 2
    along = np.zeros(len(middle))
    np.abs(middle[1:] - middle[:-1]).cumsum(out=along[1:])
    width = min(max(round(stretch * height * along[-1] / max(line.height, 1)), 1), WIDEST)
    edges = np.arange(width + 1) * (along[-1] / width)
    points = np.array([np.interp(edges, along, top), np.interp(edges, along, bottom)])
    return points.view(float).reshape(2, -1, 2)


def _rails(line: Line) -> tuple[Array, Array]:
    """A line's upper and lower edges, as points x + iy that face each other."""
    if len(line.spine) < 2:
        a, b, c, d = (complex(*point) for point in line.quad)
        return np.array([a, b]), np.array([d, c])
    spine = np.array(line.spine, float).view(complex)[:, 0]
    forward = np.gradient(spine)
    down = 0.5j * line.height * forward / np.abs(forward).clip(1e-9)
    return spine - down, spine + down


def is_sideways(line: Line) -> bool:
    """Whether a line runs up or down the page. Which of the two, only reading it can tell."""
    (left, top), (right, bottom) = line.quad[:2]
    width, height = extent(line.quad)
    return abs(bottom - top) > abs(right - left) and width > height
