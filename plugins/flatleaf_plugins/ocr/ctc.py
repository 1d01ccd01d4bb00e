"""Turn the frames of a reader trained with CTC (Graves et al. 2006) into placed words."""

from collections.abc import Iterator, Sequence
from itertools import groupby, pairwise
from statistics import median
from typing import NamedTuple

import numpy as np

from flatleaf import Network, Word
from flatleaf.geometry import Array
from flatleaf.tree import UNSPACED
from flatleaf_plugins.ocr.strips import Strip

BLANK = 0


class Character(NamedTuple):
    text: str
    column: float
    """Where in the strip its middle is."""
    confidence: float


def alphabet_of(network: Network) -> list[str]:
    """The text of each of a reader's classes: the blank, its characters, and the space."""
    return ["", *network.metadata["character"].split("\n"), " "]


def characters(
    best: Array, probability: Array, ends: Sequence[int], alphabet: Sequence[str], stride: float
) -> list[list[Character]]:
    """Collapse each frame's best class and its probability, for lines that end at `ends`.

    Frames are `stride` columns wide.
    """
    borders = np.array([0, *ends])
    changes = np.ones(len(best) + 1, bool)
    changes[1:-1], changes[borders] = best[1:] != best[:-1], True
    edges = np.flatnonzero(changes)
    inked = best[edges[:-1]] != BLANK
    starts, stops = edges[:-1][inked], edges[1:][inked]
    origins = borders[borders.searchsorted(starts, "right") - 1]
    texts = [alphabet[label] for label in best[starts].tolist()]
    middles = ((starts + stops) / 2 - origins) * stride
    peaks = np.maximum.reduceat(probability, edges[:-1])[inked]
    found = list(map(Character, texts, middles.tolist(), peaks.tolist()))
    return [found[start:stop] for start, stop in pairwise(starts.searchsorted(borders))]


def words(read: Sequence[Character], strip: Strip) -> list[Word]:
    """Group characters into words, each as confident as its weakest character."""
    groups = list(_groups(read))
    if not groups:
        return []
    spans = _spans([group for group, _ in groups], strip)
    return [
        Word(
            "".join(character.text for character in group),
            strip.quad(start, end),
            min(character.confidence for character in group),
            space_before,
        )
        for (group, space_before), (start, end) in zip(groups, spans, strict=True)
    ]


def _groups(read: Sequence[Character]) -> Iterator[tuple[list[Character], bool]]:
    """Runs of characters between spaces, with each Chinese character a run of its own."""
    for is_space, run in groupby(read, key=lambda character: character.text.isspace()):
        if is_space:
            continue
        word, space_before = list(run), True
        if not UNSPACED.search("".join(character.text for character in word)):
            yield word, space_before
            continue
        for unspaced, part in groupby(word, key=lambda c: bool(UNSPACED.match(c.text))):
            for group in [[character] for character in part] if unspaced else [list(part)]:
                yield group, space_before
                space_before = False


def _spans(groups: list[list[Character]], strip: Strip) -> list[tuple[float, float]]:
    """Each word's first and last column. CTC marks only a point within each character."""
    columns = [character.column for group in groups for character in group]
    height = strip.pixels.shape[0]
    pitch = median(b - a for a, b in pairwise(columns)) if len(columns) > 2 else 0.5 * height
    reach = min(0.7 * pitch, 0.5 * height)
    between = [(left[-1].column + right[0].column) / 2 for left, right in pairwise(groups)]
    return [
        (max(group[0].column - reach, before), min(group[-1].column + reach, after))
        for group, (before, after) in zip(groups, pairwise([0, *between, strip.width]), strict=True)
    ]
