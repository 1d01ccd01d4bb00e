"""`layout.tiny`."""

from pathlib import Path

import cv2
import numpy as np
from pydantic import Field

from flatleaf import Backend, FileOption, Image, Line, Page, Stage, hookimpl
from flatleaf.geometry import Array, Point, extent
from flatleaf_plugins.layout.bands import trace_lines
from flatleaf_plugins.layout.scales import Scales, tiled
from flatleaf_plugins.weights import shipped

SCALES = Scales(first_look=0.8e6, smallest=11, best=16, largest=90)
STRIDE = 4
THRESHOLD = 0.85
HEADLINE = 120  # pixels; a higher line may be lost or in pieces, unless it is seen from afar


class TinyDetector(Stage):
    """Find lines, straight or bent and in any script, with our own small network."""

    threshold: float = Field(
        THRESHOLD, gt=0, lt=1, description="The least peak probability of a line."
    )
    weights: FileOption | None = Field(None, description="A model from `flatleaf train lines`.")

    @hookimpl
    def layout(self, page: Page, backend: Backend) -> Page:
        # Lines that were seen before the page was flattened are found better now.
        if page.sighted is None or page.picture.mapping.mesh or self.model_fields_set:
            return page.with_lines(find_lines(page, backend, self.weights, self.threshold))
        return page.with_lines(page.sighted)


def find_lines(
    page: Page, backend: Backend, weights: Path | None = None, threshold: float = THRESHOLD
) -> list[Line]:
    network = backend.network(weights or shipped("lines"))

    def maps(grey: Array) -> Array:
        band, shape = network(grey[None, None].astype(np.float32))
        return np.concatenate([band[0], shape[0]])

    def look(grey: Image) -> list[Line]:
        whole = tiled(backend, backend.download(grey), maps, STRIDE)
        return trace_lines(whole[:4], whole[4:], threshold)

    def look_near_and_far(image: Image) -> list[Line]:
        grey = backend.grey(image)
        small, back = SCALES.afar(backend, grey, 1 / 3)
        return _with_headlines(look(grey), [line.moved(back) for line in look(small)])

    return SCALES.find(page, look_near_and_far)


def _with_headlines(lines: list[Line], far: list[Line]) -> list[Line]:
    """Put each large line that was seen from afar in the place of its pieces."""
    for whole in (line for line in far if line.height > HEADLINE):
        outline = np.array(whole.quad, np.float32)
        pieces = [line for line in lines if cv2.pointPolygonTest(outline, _centre(line), False) > 0]
        # From afar, a paragraph of small print can pass for a line too.
        small_print = sum(extent(line.quad)[0] for line in pieces if line.height < whole.height / 2)
        if small_print < 0.7 * extent(whole.quad)[0]:
            lines = [line for line in lines if line not in pieces] + [whole]
    return sorted(lines, key=lambda line: _centre(line)[1])


def _centre(line: Line) -> Point:
    (left, top), _, (right, bottom), _ = line.quad
    return (left + right) / 2, (top + bottom) / 2
