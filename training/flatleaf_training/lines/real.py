"""Real pages with labelled lines."""

import json
import math
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np
from numpy.typing import ArrayLike, NDArray

from flatleaf_plugins.evaluation.truth import labelled_lines
from flatleaf_training.lines.targets import Floats, line_numbers
from flatleaf_training.synthetic.albums import pictures_in
from flatleaf_training.synthetic.sheet import InkLine, as_rows


@dataclass(frozen=True)
class LabelledPage:
    grey: NDArray[np.uint8]
    lines: Floats  # a row for each, with the fields of `InkLine`
    unsure: Floats  # likewise, of what may or may not be text


class RealPages:
    """A folder of pictures, each with the JSON of a scan that found its lines beside it.

    If a `truth.jsonl` has boxes for a picture, those are its lines. What else the scan found is
    then left out of the loss, since labellers pass over handwriting and logos.
    """

    def __init__(self, folder: Path) -> None:
        self.paths, self._boxes = pictures_in(folder, below=False), labelled_lines(folder)
        self._pages: dict[Path, LabelledPage] = {}

    def draw(self, rng: np.random.Generator) -> LabelledPage:
        path = self.paths[rng.integers(len(self.paths))]
        if path not in self._pages:
            self._pages[path] = self._load(path)
        return self._pages[path]

    def _load(self, path: Path) -> LabelledPage:
        grey = cv2.imdecode(np.fromfile(path, np.uint8), cv2.IMREAD_GRAYSCALE)
        (page,) = json.loads(path.with_suffix(".json").read_text(encoding="utf-8"))["pages"]
        found = [_rectangle(line["quad"]) for block in page["blocks"] for line in block["lines"]]
        # A quad much higher than long is a sideways line, of which we don't know the top.
        lines = [line for line in found if line.height < 2 * line.length]
        unsure = [line for line in found if line not in lines]
        if path in self._boxes:
            lines = [_upright(*box.box) for box in self._boxes[path]]
            unsure = [line for line in found if not any(_holds(box, line) for box in lines)]
        tight = as_rows([tightened(grey, line) for line in lines])
        return LabelledPage(grey, tight, as_rows(unsure + _stray_marks(grey, tight)))


def _stray_marks(grey: NDArray[np.uint8], lines: Floats) -> list[InkLine]:
    """Marks of a character's size outside every line. Labels often miss lone characters."""
    if not len(lines):
        return []
    ink = cv2.adaptiveThreshold(grey, 1, cv2.ADAPTIVE_THRESH_MEAN_C, cv2.THRESH_BINARY_INV, 31, 25)
    marks = cv2.connectedComponentsWithStats(ink)[2][1:, :4].tolist()
    taken, size = line_numbers(lines, lines[:0], grey.shape), np.median(lines[:, 3])
    return [
        _upright(x - 2, y, x + width + 2, y + height)
        for x, y, width, height in marks
        if 0.55 * size < height < 2 * size and not taken[y + height // 2, x + width // 2]
    ]


def tightened(grey: NDArray[np.uint8], line: InkLine) -> InkLine:
    """Shrink a loose rectangle to the ink in it, as drawn pages are labelled."""
    width, height = max(2, round(line.length)), max(2, round(line.height))
    cos, sin = math.cos(line.angle), math.sin(line.angle)
    turn = np.array([[cos, -sin], [sin, cos]])
    corner = (line.x, line.y) - turn @ (width / 2, height / 2)
    matrix = np.column_stack([turn, corner + turn @ (0.5, 0.5) - 0.5])
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    strip = cv2.warpAffine(grey, matrix, (width, height), None, flags, cv2.BORDER_REPLICATE)
    contrast = np.abs(strip - np.median(strip))
    ink = contrast >= 0.35 * np.percentile(contrast, 98)
    top, bottom = _middle_run(ink.sum(1))
    columns = np.flatnonzero(ink[top:bottom].any(0))
    if not len(columns) or bottom - top < 0.4 * height:
        return line._replace(height=0.7 * height)
    # Faint ends are easily missed, and no margin is as wide as the line is high.
    left, right = min(columns[0], height // 2), max(columns[-1] + 1, width - height // 2)
    x, y = corner + turn @ ((left + right) / 2, (top + bottom) / 2)
    return InkLine(x, y, right - left, min(bottom - top, 0.9 * height), line.angle)


def _middle_run(profile: NDArray[np.int64]) -> tuple[int, int]:
    """The run of inked rows around the middle one, which leaves out the neighbours' ink."""
    middle = len(profile) // 2
    empty = np.flatnonzero(profile <= 0.03 * profile.max())
    return empty[empty < middle].max(initial=-1) + 1, empty[empty >= middle].min(
        initial=len(profile)
    )


def _rectangle(quad: ArrayLike) -> InkLine:
    a, b, c, d = np.asarray(quad) @ (1, 1j)
    centre, along, down = (a + b + c + d) / 4, (b + c - a - d) / 2, (c + d - a - b) / 2
    return InkLine(centre.real, centre.imag, abs(along), abs(down), float(np.angle(along)))


def _upright(left: float, top: float, right: float, bottom: float) -> InkLine:
    return InkLine((left + right) / 2, (top + bottom) / 2, right - left, bottom - top)


def _holds(box: InkLine, line: InkLine) -> bool:
    return abs(line.x - box.x) < box.length / 2 and abs(line.y - box.y) < box.height / 2
