"""`ocr.characters`."""

from collections.abc import Sequence
from statistics import fmean

import cv2
import numpy as np
from pydantic import Field

from flatleaf import Backend, FileOption, Line, Network, Page, Stage, hookimpl
from flatleaf.geometry import Array
from flatleaf_plugins.ocr import ctc
from flatleaf_plugins.ocr.reading import read_page
from flatleaf_plugins.ocr.strips import Strip
from flatleaf_plugins.weights import shipped

HEIGHT = 32
STRETCH = 1.5  # so that even an i spans several steps of the window
STEP = 2  # columns between the splitter's windows
WINDOW = 64  # columns that the classifier sees
NARROWEST = 3


class Characters(Stage):
    """Split each line into characters with a sliding window, and classify them one by one."""

    threshold: float = Field(0.35, gt=0, lt=1, description="The least probability of a split.")
    splitter: FileOption | None = Field(None, description="From `flatleaf train characters`.")
    classifier: FileOption | None = Field(None, description="From `flatleaf train characters`.")

    @hookimpl
    def ocr(self, page: Page, backend: Backend) -> Page:
        def read(lines: Sequence[Line]) -> list[Line]:
            strips = Strip.cut_all(page, lines, HEIGHT, [STRETCH] * len(lines))
            pairs = zip(lines, strips, strict=True)
            return backend.map(lambda pair: self._read(page, backend, *pair), pairs)

        return read_page(page, read)

    def splits(self, page: Page, line: Line, grey: Array) -> Array:
        """The columns of a line's strip at which one character ends and the next begins."""
        network = page.picture.backend.network(self.splitter or shipped("splits"))
        logits = network(grey[None, None].astype(np.float32))[0].ravel()
        return np.asarray(peaks((1 + np.tanh(logits / 2)) / 2, self.threshold) * STEP + 0.5)

    def _read(self, page: Page, backend: Backend, line: Line, strip: Strip) -> Line:
        grey = cv2.cvtColor(strip.pixels, cv2.COLOR_RGB2GRAY)
        inner = self.splits(page, line, grey)
        inner = inner[(inner >= NARROWEST) & (inner <= strip.width - NARROWEST)]
        edges = np.concatenate([[0], inner, [strip.width]])
        network = backend.network(self.classifier or shipped("characters"))
        words = ctc.words(_classified(network, grey, edges), strip)
        return line.read_as(words, fmean([word.confidence for word in words] or [0]), "characters")


def peaks(values: Array, threshold: float) -> Array:
    """Where the local maxima above a threshold lie, to a fraction of a step."""
    padded = np.pad(values, 1)
    before, after = padded[:-2], padded[2:]
    at = np.flatnonzero((values > threshold) & (values > before) & (values >= after))
    return np.asarray(at + (after - before)[at] / (before + values + after)[at])


def _classified(network: Network, grey: Array, edges: Array) -> list[ctc.Character]:
    """Name each segment from a window around it, in which a second channel marks the segment."""
    left, right = edges[:-1, None], edges[1:, None]
    columns = np.rint((left + right - WINDOW) / 2).astype(int) + np.arange(WINDOW)
    windows = np.empty((len(columns), 2, HEIGHT, WINDOW), np.float32)
    windows[:, 0] = grey.take(columns, axis=1, mode="clip").swapaxes(0, 1)
    windows[:, 1] = 255 * ((columns + 0.5 >= left) & (columns + 0.5 < right))[:, None]
    logits = network(windows)[0][:, :, 0, 0]
    confidence = 1 / np.exp(logits - logits.max(1, keepdims=True)).sum(1)
    alphabet, middles = network.metadata["alphabet"], (left + right).ravel() / 2
    named = zip(logits.argmax(1), middles.tolist(), confidence.tolist(), strict=True)
    return [ctc.Character(alphabet[label], *rest) for label, *rest in named]
