"""`ocr.tiny`."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, replace

import cv2
from pydantic import Field

from flatleaf import (
    Backend,
    FileOption,
    Line,
    ModelUnavailable,
    Network,
    Page,
    Stage,
    Word,
    hookimpl,
)
from flatleaf_plugins.ocr import ctc
from flatleaf_plugins.ocr.certainty import Calibration
from flatleaf_plugins.ocr.looks import HEIGHT, STRETCH, UNREADABLE, VIEWS, Look, look
from flatleaf_plugins.ocr.reading import read_page
from flatleaf_plugins.ocr.spelling import Speller
from flatleaf_plugins.ocr.strips import Strip
from flatleaf_plugins.weights import shipped

TRUSTED_BESIDE_UNREADABLE = 0.8
HOPELESS = 0.005  # a line with no surer word than this is a texture


class TinyReader(Stage):
    """Read Latin-script print with flatleaf's own small network, and mark what it cannot read."""

    weights: FileOption | None = Field(None, description="Weights from `flatleaf train reader`.")
    vocabulary: bool = Field(
        True, description="Where the print leaves a letter in doubt, prefer a known word."
    )
    looks: int = Field(
        len(VIEWS), ge=1, le=len(VIEWS), description="How often to look at a doubted line."
    )

    @hookimpl
    def ocr(self, page: Page, backend: Backend) -> Page:
        model = _model(backend.network(self.weights or shipped("reader")))
        speller = Speller(model.alphabet) if self.vocabulary else None
        views = VIEWS[: self.looks]

        def read(lines: Sequence[Line]) -> list[Line]:
            strips = Strip.cut_all(page, lines, HEIGHT, [STRETCH] * len(lines))
            greys = [cv2.cvtColor(strip.pixels, cv2.COLOR_RGB2GRAY) for strip in strips]
            looks = look(backend, model.network, model.alphabet, greys, speller, views)
            return list(map(model.read, lines, strips, looks))

        return read_page(page, read)


def skim(page: Page, lines: Sequence[Line]) -> list[Line]:
    """Read some lines only to see how well they read."""
    reader = TinyReader(vocabulary=False, looks=1)
    return reader.ocr(page.with_lines(lines), page.picture.backend).lines if lines else []


@dataclass(frozen=True)
class _Model:
    network: Network
    alphabet: list[str]
    word_confidence: Calibration
    line_confidence: Calibration

    def read(self, line: Line, strip: Strip, seen: Look) -> Line:
        found, odds = seen
        confidences = self.word_confidence(odds.words).tolist()
        words = [
            Word(word.text, word.quad, confidence, word.space_before)
            for word, confidence in zip(ctc.words(found, strip), confidences, strict=True)
        ]
        legible = [word for word in words if UNREADABLE not in word.text]
        if len(legible) == len(words) and max(confidences, default=1) > HOPELESS:
            return line.read_as(words, float(self.line_confidence(odds.line)), "tiny")
        # Beside another script, a doubtful word is most likely more of that script.
        trusted = [word for word in legible if word.confidence >= TRUSTED_BESIDE_UNREADABLE]
        return replace(line.read_as(trusted, 0.0, "tiny"), unreadable=True)


def _model(network: Network) -> _Model:
    if not network.metadata.keys() >= {"character", "calibration"}:
        raise ModelUnavailable(
            "ocr.tiny needs weights from `flatleaf train reader`; "
            "these hold no alphabet or no calibration"
        )
    calibration = json.loads(network.metadata["calibration"])
    word, line = (Calibration(*calibration[level]) for level in ("word", "line"))
    return _Model(network, ctc.alphabet_of(network), word, line)
