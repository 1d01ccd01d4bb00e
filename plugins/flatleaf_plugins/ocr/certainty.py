"""How likely a CTC reading is to be right, word by word and as a whole."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from flatleaf.geometry import Array
from flatleaf_plugins.ocr.ctc import BLANK

SPACE = -1  # the last class
_TINY = 1e-7
_NOTHING_READ = math.log(_TINY)


class Odds(NamedTuple):
    """Log odds as the network states them, before calibration."""

    words: Array
    line: float


class Calibration(NamedTuple):
    """Platt scaling: from the network's log odds to how often such a reading is right."""

    slope: float = 1.0
    offset: float = 0.0

    def __call__(self, odds: Array | float) -> Array:
        probability: Array = 1 / (1 + np.exp(-(self.slope * odds + self.offset)))
        return probability


def odds(frames: Array, path: Array, ends: Sequence[int]) -> list[Odds]:
    """Judge a path, one class a frame, through probabilities of shape (frames, classes).

    They hold several lines, which end at the frames `ends`, so that NumPy is called only once.
    A word answers for its characters, for what may have been missed between and beside them, and
    for the space on either side.
    """
    borders = np.array([0, *ends])
    spaces = path == frames.shape[1] + SPACE
    best = np.where(spaces, BLANK, path)
    starts, stops, line = _words(best, spaces, borders)
    # Between words, one space more changes nothing, but there must be one at least.
    between = np.sort(np.append(starts, stops)).searchsorted(np.arange(len(best)), "right") % 2 == 0
    agreed = _running_log(_agreement(frames, best, borders) + between * frames[:, SPACE])
    no_space = _running_log(1 - frames[:, SPACE])
    follows, leads = line == _shifted(line, 1, -1), line == _shifted(line, -1, -1)
    before = np.where(follows, np.roll(stops, 1), borders[line])
    after = np.where(leads, np.roll(starts, -1), borders[line + 1])
    spaced = leads * np.log1p(_TINY - np.exp(no_space[after] - no_space[stops]))
    words = _log_odds(agreed[after] - agreed[before] + spaced + _shifted(spaced, 1, 0))
    lines = _log_odds(np.diff(agreed[borders]) + np.bincount(line, spaced, len(ends)))
    by_line = np.split(words, line.searchsorted(range(1, len(ends))))
    return [
        Odds(own, whole if len(own) else _NOTHING_READ)
        for own, whole in zip(by_line, lines.tolist(), strict=True)
    ]


def _words(best: Array, spaces: Array, borders: Array) -> tuple[Array, Array, Array]:
    """Each word's first frame, the frame after its last, and its line."""
    marks = np.flatnonzero(best != BLANK)
    line = borders.searchsorted(marks, "right") - 1
    word = spaces.cumsum()[marks] + line
    first, last = (word != _shifted(word, step, -1) for step in (1, -1))
    return marks[first], marks[last] + 1, line[first]


def harmless(path: Array, borders: Array) -> list[Array]:
    """Two more classes for each frame that leave the text as it is, or else the frame's own.

    A character that might start a frame sooner or later is no doubt about the character.
    """
    before, after = np.roll(path, 1), np.roll(path, -1)
    before[borders[:-1]] = after[borders[1:] - 1] = BLANK
    spare = (path == BLANK) & (before != after)
    return [
        np.where((other == path) | spare, neighbour, path)
        for neighbour, other in ((before, after), (after, before))
    ]


def _agreement(frames: Array, best: Array, borders: Array) -> Array:
    """Each frame's probability of a class that leaves the text as it is."""
    index = np.arange(len(best))
    agreement: Array = frames[index, best].astype(np.float64)
    for classes in harmless(best, borders):
        agreement += frames[index, classes] * (classes != best)
    return agreement


def _shifted(values: Array, step: int, filler: int) -> Array:
    """Each value's neighbour: the one before it for a step of 1, the one after for -1."""
    return np.concatenate([[filler], values, [filler]])[1 - step :][: len(values)]


def _running_log(probabilities: Array) -> Array:
    return np.append(0, np.log(probabilities.clip(_TINY, 1), dtype=np.float64).cumsum())


def _log_odds(log_probability: Array) -> Array:
    log_probability = np.clip(log_probability, -40, -_TINY)
    result: Array = log_probability - np.log(-np.expm1(log_probability))
    return result
