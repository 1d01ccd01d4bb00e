"""`ocr.ppocr`."""

from collections.abc import Sequence
from functools import lru_cache, partial
from statistics import fmean

import numpy as np
from pydantic import Field, field_validator

from flatleaf import Backend, Line, Model, ModelStore, Network, Page, hookimpl
from flatleaf.backend import Best, Precision
from flatleaf.geometry import Array, extent
from flatleaf_plugins.ocr import ctc
from flatleaf_plugins.ocr.direction import in_reading_order
from flatleaf_plugins.ocr.languages import MAIN, reader_for
from flatleaf_plugins.ocr.reading import read_page
from flatleaf_plugins.ocr.strips import Strip
from flatleaf_plugins.ppocr import PPOCRStage, reader_graph

HEIGHT = 48
FRAME = 8
PADDING = 8
# CTC drops letters and spaces that get fewer frames than this.
FRAMES_PER_CHARACTER = 2.1
# Usual print has a little more, and sharp print makes do with fewer.
SLIGHT_SQUEEZE = 0.92
SQUEEZE, SURE_THOUGH_SQUEEZED = 0.8, 0.98
# It misses far more spaces than it invents, so this much probability of one is enough.
LIKELY_SPACE = 0.1
# What it reads with less confidence than this is mostly stamps, specks and rules.
NOISE = 0.6


class PPOCRReading(PPOCRStage):
    """A stage that needs the recogniser for a language."""

    language: str = Field("en", description="Picks the model, for scripts that the main one lacks.")

    @field_validator("language")
    @classmethod
    def _has_reader(cls, language: str) -> str:
        reader_for(language)
        return language

    def needs(self) -> list[Model]:
        script = reader_for(self.language)
        name = f"PP-OCRv6_{self.size}_rec" if script == MAIN else f"{script}_PP-OCRv5_mobile_rec"
        return [self.model(name)]


class PPOCRReader(PPOCRReading):
    """Read each line with PP-OCR's recogniser."""

    precision: Precision = Field("reduced", description="Reduced is about twice as fast.")

    @hookimpl
    def ocr(self, page: Page, backend: Backend, models: ModelStore) -> Page:
        def read_at(lines: Sequence[Line], stretches: list[float]) -> list[Line]:
            network = backend.network(reader_graph(models, *self.needs()), self.precision)
            strips = Strip.cut_all(page, lines, HEIGHT, stretches)
            frames = backend.classify(network, _as_batch, strips)
            return list(map(partial(_reading, _alphabet(network)), lines, strips, frames))

        def read(lines: Sequence[Line]) -> list[Line]:
            readings = read_at(lines, [_stretch(line) for line in lines])
            crowded = [
                index
                for index, line in enumerate(lines)
                if _is_prose(line) and readings[index].confidence < SURE_THOUGH_SQUEEZED
            ]
            again = read_at([lines[i] for i in crowded], [1] * len(crowded)) if crowded else []
            for index, reading in zip(crowded, again, strict=True):
                readings[index] = reading
            return readings

        return read_page(page, read)


def _is_prose(line: Line) -> bool:
    """Whether a line is unread, long and finely resolved, and so likely to bear squeezing."""
    length, height = extent(line.quad)
    return not line.text and height >= 32 and length >= 20 * height


def _stretch(line: Line) -> float:
    """Give each character the frames it needs, if an earlier reader has counted them."""
    if _is_prose(line):
        return SQUEEZE
    if len(line.text) < 4 or line.unreadable:
        return SLIGHT_SQUEEZE
    length, height = extent(line.quad)
    pitch = HEIGHT * length / max(height, 1) / (len(line.text) + 1)
    return min(max(FRAMES_PER_CHARACTER * FRAME / pitch, SQUEEZE), 1.3)


def _as_batch(strip: Strip) -> Array:
    # It learnt from BGR in [-1, 1], padded with zeros on the right.
    width = _padded(strip.width)
    batch = np.zeros((1, 3, HEIGHT, width), np.float32)
    batch[0, :, :, : strip.width] = strip.pixels.transpose(2, 0, 1)[::-1] * np.float32(2 / 255) - 1
    return batch


def _padded(width: int) -> int:
    return -(-(width + PADDING) // FRAME) * FRAME


def _reading(alphabet: list[str], line: Line, strip: Strip, frames: Best) -> Line:
    best, probability, space = (values[0] for values in frames)
    best[(best == ctc.BLANK) & (space > LIKELY_SPACE)] = len(alphabet) - 1
    stride = _padded(strip.width) / len(best)
    (found,) = ctc.characters(best, probability, [len(best)], alphabet, stride)
    confidence = fmean([c.confidence for c in found if not c.text.isspace()] or [0])
    words = in_reading_order(ctc.words(found, strip)) if confidence >= NOISE else []
    return line.read_as(words, confidence, "ppocr")


@lru_cache(4)
def _alphabet(network: Network) -> list[str]:
    return ctc.alphabet_of(network)
