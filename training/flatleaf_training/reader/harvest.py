"""Cut real lines out of pages, and label them with PP-OCR as the teacher."""

from collections.abc import Iterator
from dataclasses import replace
from difflib import SequenceMatcher
from itertools import pairwise
from pathlib import Path

import cv2
import numpy as np

from flatleaf import InputError, Line, Page, Pipeline, Word
from flatleaf.geometry import as_quad, extent
from flatleaf.inputs import sources_of
from flatleaf_plugins.evaluation.truth import labelled_lines
from flatleaf_plugins.ocr.looks import HEIGHT, UNREADABLE
from flatleaf_plugins.ocr.strips import Strip, is_sideways
from flatleaf_training.reader.real import SPARE, RealLine
from flatleaf_training.synthetic.text import ALPHABET

SURE = 0.9  # the teacher's confidence in a word's weakest character
LONGEST = 12  # width over height; longer lines are split between words
PICTURES = {".jpg", ".jpeg", ".png", ".tif", ".tiff", ".webp", ".pdf"}


def harvest(folder: Path, unreadable: bool = False) -> Iterator[RealLine]:
    """Lines of the upright pages in a folder, whose `truth.jsonl` is used if there is one."""
    teacher = Pipeline.load("accurate", overrides={"layout": "ppocr", "ocr": "ppocr"}, jobs=1)
    find, read = teacher.plans["layout"], teacher.plans["ocr"]
    truth = labelled_lines(folder)
    for path in sorted(path for path in folder.iterdir() if path.suffix.lower() in PICTURES):
        for source in sources_of([path]):
            if isinstance(source, InputError):
                raise source
            page = teacher.open(source)
            if boxes := truth.get(path):
                labelled = [Line(box.outline, " ".join(box.text.split())) for box in boxes]
                lines = list(map(_reconciled, labelled, read(page.with_lines(labelled))[0].lines))
            elif unreadable:
                lines = [piece for line in find(page)[0].lines for piece in _unread_pieces(line)]
            else:
                lines = [p for line in read(find(page)[0])[0].lines for p in _sure_pieces(line)]
            yield from (_cut(page, line) for line in lines if _is_usable(line))


def _reconciled(truth: Line, taught: Line) -> Line:
    """The label's characters in the teacher's case, or no text where it is unclear who is right."""
    label, reading = truth.text.upper(), taught.text.upper()
    if label == reading:
        return replace(truth, text=taught.text)
    sure = all(word.confidence >= SURE for word in taught.words)
    matcher = SequenceMatcher(None, label, reading, autojunk=False)
    spaces_differ = label.replace(" ", "") == reading.replace(" ", "")
    if sure or spaces_differ or matcher.ratio() < 0.7 or len(reading) != len(taught.text):
        return replace(truth, text="")
    text = ""
    for tag, start, end, first, last in matcher.get_opcodes():
        small = text[-1:].islower() or taught.text[first:last].islower()
        missed = label[start:end].lower() if small else label[start:end]
        text += taught.text[first:last] if tag == "equal" else missed
    return replace(truth, text=text)


def _sure_pieces(line: Line) -> Iterator[Line]:
    """The line in stretches that fit a training row, but for those with a doubtful word."""
    pieces: list[list[Word]] = [[]]
    for word in line.words:
        if pieces[-1] and word.quad[1][0] - pieces[-1][0].quad[0][0] > LONGEST * line.height:
            pieces.append([])
        pieces[-1].append(word)
    edges = [line.quad[::3]]
    for before, after in pairwise(pieces):
        edges.append(np.mean([before[-1].quad[1:3], after[0].quad[::3]], axis=0))
    edges.append(line.quad[1:3])
    for words, (left, right) in zip(pieces, pairwise(edges), strict=True):
        if words and all(word.confidence >= SURE for word in words):
            yield Line(as_quad([left[0], *right, left[1]]), " ".join(word.text for word in words))


def _unread_pieces(line: Line) -> Iterator[Line]:
    width, height = extent(line.quad)
    count = int(width / height / 6) + 1
    edges = np.linspace(line.quad[::3], line.quad[1:3], count + 1)
    if width > 2 * height:
        for left, right in pairwise(edges):
            yield Line(as_quad([left[0], *right, left[1]]), UNREADABLE)


def _is_usable(line: Line) -> bool:
    known = line.text == UNREADABLE or set(line.text) <= set(ALPHABET)
    return bool(line.text) and known and line.height >= 8 and not is_sideways(line)


def _cut(page: Page, line: Line) -> RealLine:
    quad = np.array(line.quad)
    taller = quad + (quad - quad[::-1]) * SPARE / HEIGHT
    strip = Strip.cut(page, Line(as_quad(taller)), HEIGHT + 2 * SPARE)
    return RealLine.of(cv2.cvtColor(strip.pixels, cv2.COLOR_RGB2GRAY), line.text)
