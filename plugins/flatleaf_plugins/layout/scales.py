"""Show a line finder the page at the scale that suits its text, in tiles that fit in memory."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np

from flatleaf import Backend, Image, Line, Page
from flatleaf.geometry import Array, scaled, scaling

FindLines = Callable[[Image], list[Line]]

TILE = 1280
TILE_OVERLAP = 32


@dataclass(frozen=True)
class Scales:
    """What a line finder sees well. Heights are those of its lines, in its own pixels."""

    first_look: float
    """The area at which a page is seen first."""
    smallest: float
    largest: float
    best: float
    multiple: int = 32
    blur: float = 0
    """How much taller than they are it may see lines on a page that was much shrunk."""
    least_enlargement: float = 1
    """A slighter one than this is not worth a costly network's time."""

    def find(
        self, page: Page, find_lines: FindLines, is_sure: Callable[[Line], bool] = lambda _: True
    ) -> list[Line]:
        """Look once, and again if the print of the sure lines turns out too small or too large."""
        area = page.width * page.height
        finest = min(2.0, math.sqrt(16 * self.first_look / area))
        scale = min(finest, math.sqrt(self.first_look / area))
        if 1 < scale < self.least_enlargement:
            scale = 1
        lines = self._at(page, scale, find_lines)
        if not (heights := [line.height for line in lines if is_sure(line)]):
            # Print may be too small to see at all, but only if the picture has detail to spare.
            return self._at(page, 2 * scale, find_lines) if scale < 0.5 else lines
        small, usual = np.percentile(heights, [20, 50]).tolist()
        smallest = self.smallest + self.blur * (scale < 0.75)
        if small * scale < smallest and finest > 1.2 * scale:
            return self._at(page, min(finest, self.best / small), find_lines)
        if small * scale > self.largest:
            return self._at(page, self.largest / 2 / usual, find_lines) or lines
        return lines

    def afar(self, backend: Backend, image: Image, scale: float) -> tuple[Image, Array]:
        """A copy in which large lettering shows whole, and the matrix that takes it back."""
        size = image.shape[1], image.shape[0]
        small = scaled(size, scale, self.multiple)
        return backend.resize(image, small), scaling(small, size)

    def _at(self, page: Page, scale: float, find_lines: FindLines) -> list[Line]:
        size = scaled(page.size, scale, self.multiple)
        to_page = scaling(size, page.size)
        return [line.moved(to_page) for line in find_lines(page.picture.view(size))]


def tiled(
    backend: Backend,
    pixels: Array,
    network: Callable[[Array], Array],
    stride: int = 1,
    tile: int = TILE,
) -> Array:
    """Run a network over a picture of any size. Its maps are (..., height, width) / `stride`."""
    height, width = pixels.shape[:2]
    tiles = [(rows, columns) for rows in _spans(height, tile) for columns in _spans(width, tile)]
    maps = backend.map(lambda spans: network(pixels[spans[0][0], spans[1][0]]), tiles)
    whole = np.empty((*maps[0].shape[:-2], height // stride, width // stride), maps[0].dtype)
    for (down, across), part in zip(tiles, maps, strict=True):
        rows, kept_rows, columns, kept_columns = (
            slice(span.start // stride, span.stop // stride) for span in (*down, *across)
        )
        kept = np.s_[..., kept_rows, kept_columns]
        whole[..., rows, columns][kept] = part[kept]
    return whole


def _spans(length: int, tile: int) -> Iterator[tuple[slice, slice]]:
    """Overlapping stretches of an axis, each with the part of itself that is to be kept."""
    count = math.ceil(length / tile)
    step = math.ceil(length / count / TILE_OVERLAP) * TILE_OVERLAP
    for start in range(0, length, step):
        before = min(start, TILE_OVERLAP)
        yield slice(start - before, start + step + TILE_OVERLAP), slice(before, before + step)
