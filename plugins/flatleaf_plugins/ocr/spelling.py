"""Let known words settle the letters that a reader's network cannot tell from the print.

This corrects no spelling: it only chooses among readings that the network itself finds plausible.
"""

import math
from collections.abc import Sequence
from itertools import groupby, pairwise
from typing import NamedTuple

import numpy as np

from flatleaf.geometry import Array
from flatleaf_plugins.ocr.certainty import SPACE, harmless
from flatleaf_plugins.ocr.vocabulary import Vocabulary

# In log odds. A frame that is surer than this, 55 to 1, is never overruled.
REACH = 4.0
MOST_DOUBTS = 4  # in a word; each combination of them is tried, if that is within reach too


class Doubt(NamedTuple):
    """A frame that may be of another class, which would change the text."""

    cost: float
    """The log odds against that."""
    frame: int
    rival: int


class Span(NamedTuple):
    """The frames between two sure spaces."""

    start: int
    path: list[int]
    doubts: list[Doubt]


class Speller:
    """Serves one page, whose language it learns from the first lines that it is shown."""

    def __init__(self, alphabet: Sequence[str]) -> None:
        self._alphabet = alphabet
        # No list knows where punctuation belongs, so only classes of one family are rivals.
        self._families = np.array([_family(text) for text in alphabet])
        self._vocabulary: Vocabulary | None = None

    def reweigh(self, frames: Array, ends: Sequence[int]) -> None:
        """Change in place the (frames, classes) probabilities of lines that end at `ends`."""
        spans = self._spans(frames, np.array([0, *ends]))
        if self._vocabulary is None:
            self._vocabulary = Vocabulary.of(self._text(s.path) for s in spans if not s.doubts)
        for span in spans:
            if span.doubts:
                self._settle(frames, span, self._vocabulary)

    def _spans(self, frames: Array, borders: Array) -> list[Span]:
        path = frames.argmax(1)
        doubts = self._doubts(frames, path, borders)
        places = np.array([doubt.frame for doubt in doubts], int)
        spaces = np.flatnonzero(path == len(self._alphabet) + SPACE)
        edges = np.union1d(np.setdiff1d(spaces, places), borders)
        labels, shares = path.tolist(), pairwise(places.searchsorted(edges).tolist())
        return [
            Span(start, labels[start:stop], sorted(doubts[first:last])[:MOST_DOUBTS])
            for (start, stop), (first, last) in zip(pairwise(edges.tolist()), shares, strict=True)
        ]

    def _doubts(self, frames: Array, path: Array, borders: Array) -> list[Doubt]:
        chosen = frames[np.arange(len(path)), path]
        unsure = np.flatnonzero((chosen < 1 / (1 + math.exp(-REACH))) & (self._families[path] > 0))
        others = frames[unsure] * (self._families == self._families[path[unsure], None])
        rows = np.arange(len(unsure))
        for classes in path, *harmless(path, borders):
            others[rows, classes[unsure]] = 0
        rivals = others.argmax(1)
        costs = np.log(chosen[unsure] / others[rows, rivals].clip(1e-9))
        return list(map(Doubt, *(each[costs < REACH].tolist() for each in (costs, unsure, rivals))))

    def _settle(self, frames: Array, span: Span, vocabulary: Vocabulary) -> None:
        """Give each doubted frame the odds of the best reading with its rival to that without."""
        readings = [(span.path, 0.0)]
        for cost, frame, rival in span.doubts:
            at = frame - span.start
            readings += [
                ([*path[:at], rival, *path[at + 1 :]], so_far + cost)
                for path, so_far in readings
                if so_far + cost < REACH
            ]
        scored = [(vocabulary.favour(self._text(path)) - cost, path) for path, cost in readings]
        scored.sort(reverse=True)
        for _, frame, rival in span.doubts:
            at = frame - span.start
            kept, changed = (
                next(score for score, path in scored if path[at] == label)
                for label in (span.path[at], rival)
            )
            both = frames[frame, span.path[at]] + frames[frame, rival]
            frames[frame, rival] = both / (1 + math.exp(kept - changed))
            frames[frame, span.path[at]] = both - frames[frame, rival]

    def _text(self, path: Sequence[int]) -> str:
        return "".join([self._alphabet[label] for label, _ in groupby(path)])


def _family(text: str) -> int:
    """1 for letters, digits, the space and the blank; 2 for decimal marks; 0 for the rest."""
    return 1 if text.isalnum() or not text.strip() else 2 * (text in ".,")
