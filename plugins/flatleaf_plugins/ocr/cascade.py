"""`ocr.cascade`."""

import logging
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby
from math import ceil, dist
from typing import Annotated, NamedTuple

import numpy as np
from pydantic import Field

from flatleaf import Line, ModelUnavailable, Page, Plan, Stage, Word, hookimpl, stages_of
from flatleaf.geometry import as_points, as_quad, extent
from flatleaf.tree import UNSPACED
from flatleaf_plugins.ocr.arbitration import arbitrated, readers_of
from flatleaf_plugins.ocr.vocabulary import Vocabulary

log = logging.getLogger(__name__)

# Past this share of a line, its words save too little to be worth losing their context.
MOST_OF_A_LINE = 0.6
# Given a script that it lacks, a reader writes look-alikes with less confidence than this.
LEGIBLE = 0.85
# Or it picks out the punctuation: fewer characters than this to each height of the line.
SPARSEST = 0.3
# A character beside others of another kind, one of which it resembles: cOst, 1O.50, he1p.
LOOK_ALIKE = re.compile(r"[a-z][CIOSUVWXZ01][a-z]|[A-Z][l01][A-Z]|\d[.,]?[OolI]\b|[OolI][.,]?\d")
# On a page without Chinese, one of these alone is a logo or a box to tick.
BOXES = set("口囗日曰目回田")
SURE, FAIRLY_SURE = 0.99, 0.9


class Doubt(NamedTuple):
    """Words `start` to `stop` of a page's line, as a line of their own."""

    line: int
    start: int
    stop: int
    excerpt: Line


class Cascade(Stage):
    """Read with a fast reader, and give a strong one only what the first doubts."""

    first: Annotated[Plan, stages_of("ocr")] = Field(
        "tiny", validate_default=True, description="The reader of every line."
    )
    second: Annotated[Plan, stages_of("ocr")] = Field(
        "ppocr", validate_default=True, description="The reader of doubted text."
    )
    threshold: float = Field(0.6, ge=0, le=1, description="Less confidence than this is doubt.")
    spare: float = Field(
        0.06, ge=0, le=1, description="Up to this share of a page, fairly sure words go too."
    )
    words: bool = Field(True, description="Pass on only the doubted words of a long line.")
    vocabulary: bool = Field(
        True, description="Keep a first reading that is surer or a better-known word."
    )

    @hookimpl
    def ocr(self, page: Page) -> Page:
        (page,) = self.first(page)
        lines = page.lines
        bar = self._bar(lines)
        doubts = [doubt for n, line in enumerate(lines) for doubt in self._doubts(n, line, bar)]
        if not doubts:
            return page
        try:
            (reread,) = self.second(page.with_lines(doubt.excerpt for doubt in doubts))
        except ModelUnavailable as error:
            log.debug("doubted readings are kept: %s", error)
            return page
        answers = list(zip(doubts, reread.lines, strict=True))
        if not any(map(_is_chinese, reread.lines)):
            answers = [(doubt, reading) for doubt, reading in answers if reading.text not in BOXES]
        sure = (word.text for line in lines for word in line.words if word.confidence > FAIRLY_SURE)
        vocabulary = Vocabulary.of(sure) if self.vocabulary else None
        # From the end, so that the places of a line's earlier words stay valid.
        for doubt, reading in reversed(answers):
            if vocabulary and not doubt.excerpt.unreadable:
                reading = arbitrated(doubt.excerpt, reading, vocabulary)
            lines[doubt.line] = _settled(lines[doubt.line], doubt, reading)
        return replace(page.with_readings(lines), steps=reread.steps, problems=reread.problems)

    def _bar(self, lines: Sequence[Line]) -> float:
        """The threshold for one page. It is higher on a clean page, where that costs little."""
        confidences = sorted(word.confidence for line in lines for word in line.words)
        affordable = confidences[ceil(self.spare * len(confidences)) :][:1] or [1]
        return max(self.threshold, min(affordable[0], FAIRLY_SURE) if self.spare else 0)

    def _doubts(self, index: int, line: Line, bar: float) -> list[Doubt]:
        whole = [Doubt(index, 0, len(line.words), line)]
        if line.unreadable or not (self.words and line.words):
            return whole if line.unreadable or line.confidence < bar else []
        parts = [
            Doubt(index, start, stop, _excerpt(line, start, stop))
            for start, stop in _runs([_is_doubtful(word, bar) for word in line.words])
        ]
        length = sum(extent(part.excerpt.quad)[0] for part in parts)
        return whole if length > MOST_OF_A_LINE * extent(line.quad)[0] else parts


def _is_doubtful(word: Word, bar: float) -> bool:
    # Such a word may well be printed so. It only gets a second look.
    odd = bar > 0 and word.confidence < SURE and LOOK_ALIKE.search(word.text)
    return word.confidence < bar or bool(odd)


def _runs(flags: Sequence[bool]) -> Iterator[tuple[int, int]]:
    for flag, run in groupby(range(len(flags)), flags.__getitem__):
        if flag:
            places = list(run)
            yield places[0], places[-1] + 1


def _excerpt(line: Line, start: int, stop: int) -> Line:
    """Some words, with the paper on either side as far as their neighbours or the line's ends."""
    words = line.words[start:stop]
    quads = np.array([word.quad for word in words])
    left, right = quads[0, [0, 3]], quads[-1, [1, 2]]
    forward = (right - left).mean(0) / max(dist(left.mean(0), right.mean(0)), 1e-6)
    before = line.words[start - 1].quad[1] if start else line.quad[0]
    after = line.words[stop].quad[0] if stop < len(line.words) else line.quad[1]
    left = left + forward * (0.7 if start else 1) * min(0, (before - left[0]) @ forward)
    right = right + forward * (0.7 if stop < len(line.words) else 1) * max(
        0, (after - right[0]) @ forward
    )
    middles = [left.mean(0), *quads.mean(1), right.mean(0)]
    excerpt = Line(
        as_quad([left[0], right[0], right[1], left[1]]),
        spine=as_points(middles) if line.spine else (),
    )
    return excerpt.read_as(words, min(word.confidence for word in words), line.reader or "")


def _settled(line: Line, doubt: Doubt, reading: Line) -> Line:
    if line.unreadable:
        return reading if _is_convincing(reading) else line
    if doubt.excerpt is line:
        return line if reading.unreadable else reading
    if not reading.text:
        return line
    new = reading.words or (Word(reading.text, reading.quad, reading.confidence),)
    words = (*line.words[: doubt.start], *new, *line.words[doubt.stop :])
    return line.read_as(words, min(word.confidence for word in words), readers_of(line, reading))


def _is_convincing(reading: Line) -> bool:
    length, height = extent(reading.quad)
    return reading.confidence >= LEGIBLE and len(reading.text) * height >= SPARSEST * length


def _is_chinese(reading: Line) -> bool:
    return reading.text not in BOXES and bool(UNSPACED.search(reading.text))
