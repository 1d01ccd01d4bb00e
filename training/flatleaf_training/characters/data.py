"""Strips of rendered text on backgrounds, with the columns between their characters."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import cv2
import numpy as np
from numpy.random import Generator

from flatleaf_plugins.ocr.characters import HEIGHT, STRETCH
from flatleaf_training.pool import Samples, stack
from flatleaf_training.reader.typeset import BASELINE, EM, ROWS, glyph
from flatleaf_training.synthetic import damage, paint
from flatleaf_training.synthetic.albums import Album, Floats
from flatleaf_training.synthetic.damage import Grey
from flatleaf_training.synthetic.fonts import Font, Fonts
from flatleaf_training.synthetic.signs import Signs
from flatleaf_training.synthetic.text import ALPHABET, Texts

WIDTH = 384
MOST_SEGMENTS = 40
STRIPS_A_DRAW = 32
_LENGTH = 14 * EM


@dataclass
class Strips:
    """A `pool.Draw` of "grey" (HEIGHT, WIDTH), "splits" and "labels".

    Segment i lies between splits i and i + 1. Its label indexes the alphabet, or is -1 where there
    is none. Margins are segments too, labelled as spaces.
    """

    fonts: Path
    text: Path
    pictures: Sequence[Path]

    def __call__(self, rng: Generator) -> Samples:
        font = self._signs.fonts.pick(rng)
        return stack([self._strip(rng, font) for _ in range(STRIPS_A_DRAW)])

    @cached_property
    def _signs(self) -> Signs:
        return Signs(Fonts.load(self.fonts), Texts.load(self.text), Album(self.pictures))

    def _strip(self, rng: Generator, font: Font) -> Samples:
        font = self._signs.fonts.pick(rng) if rng.random() < 0.4 else font
        ink, splits, text = _typeset(rng, font, self._text(rng))
        if not ink.any():
            ink, splits, text = _typeset(rng, self._signs.fonts.pick(rng), "a")
        ink, splits = _framed(rng, ink, splits)
        grey = 255 - ink
        if rng.random() < 0.7:
            grey = damage.damaged(rng, grey, 34) if rng.random() < 0.6 else _softened(rng, grey)
        if rng.random() < 0.15:
            share = rng.uniform(0.1, 0.4)
            grey = cv2.addWeighted(
                grey, 1 - share, self._signs.ground(rng, WIDTH, HEIGHT), share, 0
            )
        edges = np.concatenate([[0], splits, [WIDTH]])
        labels = np.array([ALPHABET.index(character) for character in f" {text} "])
        labels[(edges[1:] > WIDTH) | (np.diff(edges) < 2)] = -1
        return {
            "grey": grey,
            "splits": _filled(edges, MOST_SEGMENTS + 1, 2 * WIDTH).astype(np.float32),
            "labels": _filled(labels, MOST_SEGMENTS, -1).astype(np.int16),
        }

    def _text(self, rng: Generator) -> str:
        texts, choice = self._signs.texts, rng.random()
        if choice < 0.06:
            return "".join(rng.choice(list(ALPHABET), 20))
        text = texts.prose(rng, 7) if choice < 0.4 else texts.line(rng)
        return f"{text} {texts.line(rng)}" if rng.random() < 0.7 else text


def _typeset(rng: Generator, font: Font, text: str) -> tuple[Grey, Floats, str]:
    """The ink, the columns before, between and after the characters, and those that were drawn."""
    text = "".join(c for c in text if c in ALPHABET and glyph(font, c))
    ink = np.zeros((ROWS, _LENGTH + 4 * EM), np.uint8)
    tracking = EM * rng.choice([0, 0, rng.normal(0, 0.02), rng.uniform(0, 0.15)])
    space = rng.choice([1, 1, rng.uniform(0.85, 2.5)])
    splits, drawn = [float(EM)], ""
    for character in " ".join(text.split())[: MOST_SEGMENTS - 2]:
        shape = glyph(font, character)
        if shape is None or splits[-1] > _LENGTH:
            break
        kerning = EM * 0.07 * (character in "TVWYAPFr" and rng.random() < 0.3)
        left = max(0, round(splits[-1] + shape.left + tracking / 2))
        place = ink[BASELINE + shape.top :, left:][: len(shape.ink), : shape.ink.shape[1]]
        np.maximum(place, shape.ink[: len(place), : place.shape[1]], out=place)
        gap = max(shape.advance, 0.22 * EM) * space + 2 * max(tracking, 0)
        splits.append(
            splits[-1] + (gap if character == " " else shape.advance - kerning) + tracking
        )
        drawn += character
    return ink, np.array(splits, np.float32), drawn


def _framed(rng: Generator, ink: Grey, splits: Floats) -> tuple[Grey, Floats]:
    """Cut the ink out as loosely and askew as a line finder might, with its neighbours' edges."""
    rows = np.flatnonzero(ink.any(1))
    top, bottom = min(rows[0], BASELINE - 0.55 * EM), max(rows[-1] + 1, BASELINE)
    if rng.random() < 0.5:  # the rest of the line has tall letters
        top, bottom = min(top, BASELINE - 0.74 * EM), max(bottom, BASELINE + 0.21 * EM)
    if rng.random() < 0.3:
        pitch = round(max(bottom - top + 2, EM * rng.uniform(1, 1.3)))
        ink = ink | np.roll(ink, (pitch, 77), (0, 1)) | np.roll(ink, (-pitch, -53), (0, 1))
    above, below = rng.triangular(-0.03, 0.15, 0.42, 2) * (bottom - top)
    down = HEIGHT / (bottom - top + above + below)
    across = down * STRETCH * paint.log_uniform(rng, 0.75, 1.25)
    slant, slope = rng.normal(0, [0.06, 0.003]) * rng.choice([0, 1])
    margin = rng.uniform(0, 0.6) * HEIGHT
    matrix = np.array([[across, slant, 0], [slope, down, 0]])
    middle = (top - above + bottom + below) / 2
    matrix[:, 2] = (margin, HEIGHT / 2) - matrix[:, :2] @ (splits[0], middle) - 0.5
    matrix[:, 2] += matrix[:, :2].sum(1) / 2
    framed = cv2.warpAffine(ink, matrix, (WIDTH, HEIGHT), flags=cv2.INTER_LINEAR)
    return framed, (splits - splits[0]) * across + margin


def _softened(rng: Generator, grey: Grey) -> Grey:
    """Clean print of few pixels, enlarged."""
    scale = rng.uniform(0.45, 1)
    small = cv2.resize(grey, None, fx=scale / STRETCH, fy=scale, interpolation=cv2.INTER_AREA)
    return np.asarray(cv2.resize(small, (WIDTH, HEIGHT)))


def _filled(values: np.ndarray, length: int, filler: float) -> np.ndarray:
    return np.pad(values, (0, length - len(values)), constant_values=filler)
