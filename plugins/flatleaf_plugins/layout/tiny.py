"""`layout.tiny`."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np
from pydantic import Field

from flatleaf import Backend, FileOption, Image, Line, Page, Stage, hookimpl
from flatleaf.geometry import Array, Point, extent
from flatleaf_plugins.layout.bands import trace_lines
from flatleaf_plugins.layout.scales import Scales, tiled
from flatleaf_plugins.ocr.tiny import skim
from flatleaf_plugins.weights import shipped

SCALES = Scales(first_look=0.8e6, smallest=11, best=18, largest=90, blur=2)
STRIDE = 4
# Peak probabilities. Lone marks and faint words fall between the two, and so do specks and creases.
THRESHOLD, FAINTEST = 0.93, 0.5
LEGIBLE = 0.98  # the reader's confidence, which tells them apart
SHORTEST_WORD = 2.5  # heights
LIKELY = 0.85  # the peak probability at which a line of that length need not read well
HEADLINE = 120  # pixels; a higher line may be lost or in pieces, unless it is seen from afar


class TinyDetector(Stage):
    """Find lines, straight or bent and in any script, with our own small network."""

    threshold: float = Field(
        THRESHOLD,
        gt=0,
        lt=1,
        description="Under this peak probability, a line is checked by reading.",
    )
    weights: FileOption | None = Field(None, description="A model from `flatleaf train lines`.")

    @hookimpl
    def layout(self, page: Page, backend: Backend) -> Page:
        # Lines that were seen before the page was flattened are found better now.
        if page.sighted is None or page.picture.mapping.mesh or self.model_fields_set:
            lines: Sequence[Line] = find_lines(page, backend, self.weights, self.threshold)
        else:
            lines = page.sighted
        faint = [line for line in lines if line.confidence <= self.threshold]
        readings = zip(faint, skim(page, faint), strict=True)
        specks = {line.quad for line, reading in readings if not _is_text(line, reading)}
        return page.with_lines(replace(it, confidence=0) for it in lines if it.quad not in specks)


def find_lines(
    page: Page, backend: Backend, weights: Path | None = None, threshold: float = THRESHOLD
) -> list[Line]:
    """With their peak probabilities as confidence. Those under `threshold` may be no lines."""
    network = backend.network(weights or shipped("lines"))

    def maps(grey: Array) -> Array:
        band, shape = network(grey[None, None].astype(np.float32))
        return np.concatenate([band[0], shape[0]])

    def look(grey: Image, peak: float) -> list[Line]:
        whole = tiled(backend, backend.download(grey), maps, STRIDE)
        return trace_lines(whole[:4], whole[4:], peak)

    def look_near_and_far(image: Image) -> list[Line]:
        grey = backend.grey(image)
        small, back = SCALES.afar(backend, grey, 1 / 3)
        far = [line.moved(back) for line in look(small, threshold)]
        return _with_headlines(look(grey, min(threshold, FAINTEST)), far)

    return SCALES.find(page, look_near_and_far, lambda line: line.confidence > threshold)


def _is_text(faint: Line, reading: Line) -> bool:
    length, height = extent(faint.quad)
    if length > SHORTEST_WORD * height and faint.confidence > LIKELY:
        # It may be in a script or a hand that only a later reader knows.
        return reading.unreadable or any(map(str.isalnum, reading.text))
    # Dust reads well too, as a dot or a quote.
    return reading.confidence >= LEGIBLE and bool(reading.text.strip(".,'\"`·•°* "))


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
