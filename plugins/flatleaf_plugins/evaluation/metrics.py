"""How well the pages of one picture match its truth, and the totals over a set."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import astuple, dataclass
from statistics import fmean
from typing import Self

import cv2
import numpy as np
from rapidfuzz.distance import Levenshtein

from flatleaf import Page
from flatleaf.geometry import Array, Quad, bounds, homography, rectangle, transform
from flatleaf_plugins.evaluation.truth import Truth
from flatleaf_plugins.layout.boxes import areas, shared_areas

# DetEval's thresholds (Wolf and Jolion 2006).
LEAST_COVERED, LEAST_ON_TEXT = 0.8, 0.4
MOST_TALLER = 2.5  # than the true boxes that it touches; beyond that it is a paragraph
NOT_BODY = ("table", "figure", "header", "footer")
_PLAIN = str.maketrans({"‘": "'", "’": "'", "“": '"', "”": '"', "–": "-", "—": "-"})
_BROKEN_WORD = re.compile(r"(?<=[a-z])-\n(?=[a-z])")
_SPACE_BESIDE_CJK = re.compile("(?<=[\u3000-\u9fff]) | (?=[\u3000-\u9fff])")


@dataclass(frozen=True)
class Matches:
    """The counts behind precision and recall."""

    right: int = 0
    given: int = 0
    found: int = 0
    wanted: int = 0

    @classmethod
    def total(cls, parts: Iterable[Self]) -> Self:
        return cls(*map(sum, zip(*map(astuple, parts), strict=True)))

    @property
    def precision(self) -> float:
        return self.right / self.given if self.given else float(not self.wanted)

    @property
    def recall(self) -> float:
        return self.found / self.wanted if self.wanted else 1.0

    @property
    def f(self) -> float:
        return 2 * self.precision * self.recall / (self.precision + self.recall or 1)


@dataclass(frozen=True)
class Score:
    """Each figure is None where the truth says nothing about it."""

    jaccard: float | None = None
    no_page: float | None = None
    """1 if no page was reported where there is none."""
    lines: Matches | None = None
    words: Matches | None = None
    character_error: float | None = None

    @classmethod
    def of(cls, pages: Sequence[Page], truth: Truth) -> Self:
        found = pages[0].corners if pages else None
        pageless = truth.tells_corners and truth.corners is None
        return cls(
            jaccard(truth.corners, found) if truth.corners else None,
            float(bool(pages) and found is None) if pageless else None,
            line_matches(truth, _line_boxes(pages)) if truth.boxes is not None else None,
            word_matches(truth.wording, _text(pages)) if truth.wording is not None else None,
            _character_error(pages, truth),
        )

    @classmethod
    def total(cls, scores: Sequence[Self]) -> Self:
        """Lines and words are pooled; the other figures are means over pictures."""
        combined = {}
        for name in cls.__dataclass_fields__:
            if known := [value for score in scores if (value := getattr(score, name)) is not None]:
                combined[name] = (Matches.total if name in ("lines", "words") else fmean)(known)
        return cls(**combined)  # type: ignore[arg-type]

    def figures(self) -> dict[str, float]:
        figures = {
            "Jaccard": self.jaccard,
            "No page": self.no_page,
            "Line precision": self.lines and self.lines.precision,
            "Line recall": self.lines and self.lines.recall,
            "Line F": self.lines and self.lines.f,
            "Word F": self.words and self.words.f,
            "Character error": self.character_error,
        }
        return {name: value for name, value in figures.items() if isinstance(value, float)}

    @property
    def accuracy(self) -> float:
        """The figure that comes latest in the pipeline, of those that are known."""
        known = self.figures()
        names = ("Word F", "Line F", "Jaccard", "No page")
        return next((known[name] for name in names if name in known), 1.0)


def jaccard(truth: Quad, found: Quad | None) -> float:
    """Intersection over union in the plane of the true page, as SmartDoc 2015 measures it."""
    if found is None:
        return 0.0
    page = np.array(rectangle(1000, 1000), np.float32)
    outline = cv2.convexHull(transform(homography(truth, page), found).astype(np.float32))
    both = cv2.intersectConvexConvex(page, outline)[0]
    return float(both / (cv2.contourArea(page) + cv2.contourArea(outline) - both))


def line_matches(truth: Truth, found: Array) -> Matches:
    """By area, so that it costs nothing to split a line or to join the words of one."""
    wanted = np.reshape([box.box for box in truth.lines], (-1, 4))
    ignored = np.reshape([box.box for box in truth.boxes or () if box.ignore], (-1, 4))
    found = found[shared_areas(found, ignored).sum(1) <= areas(found) / 2]
    shared = shared_areas(found, wanted)
    tallest = np.where(shared > 0, wanted[:, 3] - wanted[:, 1], 0).max(1, initial=0)
    right = shared.sum(1) >= LEAST_ON_TEXT * np.maximum(areas(found), 1)
    right &= found[:, 3] - found[:, 1] <= MOST_TALLER * tallest
    covered = shared[right].sum(0) >= LEAST_COVERED * areas(wanted)
    return Matches(int(right.sum()), len(found), int(covered.sum()), len(wanted))


def word_matches(truth: str, found: str) -> Matches:
    wanted, given = word_counts(truth), word_counts(found)
    both = (wanted & given).total()
    return Matches(both, given.total(), both, wanted.total())


def word_counts(text: str) -> Counter[str]:
    return Counter(folded(text).upper().split())


def folded(text: str) -> str:
    """Without the differences that are a transcriber's taste: quotes, dashes, hyphens, spacing."""
    plain = _BROKEN_WORD.sub("", unicodedata.normalize("NFKC", text).translate(_PLAIN))
    return _SPACE_BESIDE_CJK.sub("", " ".join(plain.split()))


def _character_error(pages: Sequence[Page], truth: Truth) -> float | None:
    if truth.text is None:
        return None
    found = _text(pages, NOT_BODY if truth.blocks is not None else ())
    return Levenshtein.normalized_distance(folded(truth.text), folded(found))


def _text(pages: Sequence[Page], without: Sequence[str] = ()) -> str:
    return "\n".join(
        block.text for page in pages for block in page.blocks if block.kind not in without
    )


def _line_boxes(pages: Sequence[Page]) -> Array:
    """In the picture's pixels, as the truth is, however the page was straightened."""
    boxes = [bounds(page.to_source(line.quad)) for page in pages for line in page.lines]
    return np.reshape(boxes, (-1, 4))
