"""Training samples for the line finder: crops of drawn and real pages, bent and damaged."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import cv2
import numpy as np
from numpy.random import Generator

from flatleaf_training.lines.bending import any_view
from flatleaf_training.lines.real import LabelledPage, RealPages
from flatleaf_training.lines.targets import STRIDE, Floats, line_numbers, targets
from flatleaf_training.pool import Samples, stack
from flatleaf_training.synthetic import camera, damage, paint
from flatleaf_training.synthetic.albums import Album
from flatleaf_training.synthetic.damage import Grey
from flatleaf_training.synthetic.documents import Documents, any_genre
from flatleaf_training.synthetic.fonts import Fonts
from flatleaf_training.synthetic.surfaces import Surfaces, facets
from flatleaf_training.synthetic.text import Texts

REAL_SHARE = 0.3
PIXELS_A_PAGE = 6 * 384**2  # how much to crop from each, since drawing it costs the most
# Ranges of a page's typical ink height in the crop, in pixels, and how often each is drawn.
HEIGHTS, HEIGHT_SHARES = [(6, 10), (8, 18), (16, 40), (40, 120)], [0.25, 0.5, 0.19, 0.06]


@dataclass
class Crops:
    """A `pool.Draw`. It holds only paths until a worker first calls it."""

    fonts: Path
    text: Path
    pictures: Sequence[Path]
    real: Sequence[Path]
    side: int = 384

    def __call__(self, rng: Generator) -> Samples:
        photo = rng.random() < 0.55
        if self.real and rng.random() < REAL_SHARE:
            page = self._real_pages[rng.integers(len(self.real))].draw(rng)
            page = _damaged(rng, page, photo) if rng.random() < 0.3 else page
        else:
            page = _damaged(rng, self._drawn_page(rng), photo)
        page = _rescaled(rng, page, self.side)
        numbers = line_numbers(page.lines, page.unsure, page.grey.shape)
        count = np.clip(PIXELS_A_PAGE // self.side**2, 1, 12)
        return stack([self._crop(rng, page, numbers, photo) for _ in range(count)])

    @cached_property
    def _album(self) -> Album:
        return Album(self.pictures)

    @cached_property
    def _documents(self) -> Documents:
        return Documents(Fonts.load(self.fonts), Texts.load(self.text), self._album.paths)

    @cached_property
    def _real_pages(self) -> list[RealPages]:
        return [RealPages(folder) for folder in self.real]

    def _drawn_page(self, rng: Generator) -> LabelledPage:
        genre = any_genre(rng)
        document = self._documents.draw(
            rng, (560, 1200) if genre == "receipt" else (1200, 1200), genre
        )
        grey = cv2.cvtColor(document.pixels, cv2.COLOR_RGB2GRAY)
        if rng.random() < 0.08:  # the other side shows through
            back = cv2.blur(grey[::-1] if rng.random() < 0.2 else grey[:, ::-1], (5, 5))
            share = rng.uniform(0.04, 0.2)
            grey = cv2.addWeighted(grey, 1 - share, np.roll(back, rng.integers(99), 0), share, 0)
        if rng.random() < 0.2:
            _fade_some(rng, grey, document.lines)
        return LabelledPage(grey, document.lines, document.lines[:0])

    def _table(self, rng: Generator, size: tuple[int, int]) -> Grey:
        """What the page lies on. Stone and cloth have specks as small and sharp as print."""
        surface = Surfaces(self._album, self._album).draw(rng, size)
        grey = cv2.cvtColor(surface, cv2.COLOR_RGB2GRAY)
        for _ in range(rng.integers(4)):
            specks = damage.noise(rng, size, paint.log_uniform(rng, 1, 6))
            grey += specks ** rng.choice([1, 3]).item() * rng.normal(0, 0.02)
        return camera.to_bytes(grey)

    def _crop(self, rng: Generator, page: LabelledPage, numbers: Floats, photo: bool) -> Samples:
        reach = self.side / 2 * paint.log_uniform(rng, 0.8, 1.2)
        view = any_view(rng, _any_centre(rng, page, reach), reach, photo)
        size, places = (self.side, self.side), view.places(self.side) - 0.5
        if photo:
            ground = self._table(rng, size)
        else:
            ground = np.full(size, rng.choice([np.median(page.grey[::9, ::9]), 255, 20]), np.uint8)
        grey = cv2.remap(page.grey, places, None, cv2.INTER_LINEAR, ground, cv2.BORDER_TRANSPARENT)
        if rng.random() < 0.3:  # mottled paper
            mottle = damage.noise(rng, size, paint.log_uniform(rng, 2, 12))
            grey = cv2.convertScaleAbs(grey * (0.98 + mottle * rng.uniform(0, 0.025)))
        if photo:
            lit = grey * cv2.resize(view.light, size)
            if rng.random() < 0.15:
                lit *= np.exp(facets(rng, size) * rng.uniform(0.05, 0.35))
            exposure = rng.uniform(140, 270) / max(float(lit[::8, ::8].max()), 100)
            grey = cv2.convertScaleAbs(lit, alpha=exposure)
        return {
            "grey": grey,
            "targets": targets(page.lines, numbers, view.places(self.side // STRIDE)),
        }


def _typical_height(page: LabelledPage) -> float:
    return float(np.median(page.lines[:, 3])) if len(page.lines) else 20.0


def _fade_some(rng: Generator, grey: Grey, lines: Floats) -> None:
    """Make some lines pale beside the others, as grey headings and small print are."""
    for line in lines[rng.random(len(lines)) < 0.15]:
        if (part := grey[_bounds(line)]).size:
            part[:] = part + (np.median(part) - part) * rng.uniform(0.5, 0.82)


def _bounds(line: Floats) -> tuple[slice, slice]:
    x, y, length, height, angle = line.tolist()
    corners = cv2.boxPoints(((x, y), (length, height), np.degrees(angle)))
    (left, top), (right, bottom) = np.array([corners.min(0), corners.max(0)], int).clip(0)
    return slice(top, bottom), slice(left, right)


def _damaged(rng: Generator, page: LabelledPage, photo: bool) -> LabelledPage:
    """The page after printing and copying. Lines that were wiped out become unsure."""
    grey, size = page.grey, min(1.2 * _typical_height(page), 40)
    if rng.random() < 0.2:
        grey = damage.printed(rng, grey, size)
    if not photo and rng.random() < 0.55:
        grey = damage.faxed(rng, cv2.normalize(grey, None, 0, 270, cv2.NORM_MINMAX), size)
    elif rng.random() < 0.7:
        grey = damage.photographed(rng, grey, size, harshness=rng.uniform(0.2, 0.9))
    kept = np.array([_survives(line, page.grey, grey) for line in page.lines], bool)
    return LabelledPage(grey, page.lines[kept], np.concatenate([page.unsure, page.lines[~kept]]))


def _survives(line: Floats, before: Grey, after: Grey) -> bool:
    """Whether the line's pixels still show, and still resemble what was written."""
    old, new = before[_bounds(line)], after[_bounds(line)]
    if not new.size or new.std() <= 4:
        return False
    return bool(np.mean((old - old.mean()) * new) > 0.3 * old.std() * new.std())


def _rescaled(rng: Generator, page: LabelledPage, side: int) -> LabelledPage:
    height = paint.log_uniform(rng, *HEIGHTS[rng.choice(len(HEIGHTS), p=HEIGHT_SHARES)])
    scale = np.clip(height / _typical_height(page), 0.7 * side / max(page.grey.shape), 2.2)
    how = cv2.INTER_AREA if scale < 1 else cv2.INTER_LINEAR
    grey = cv2.resize(page.grey, None, fx=scale, fy=scale, interpolation=how)
    factors = np.array([scale] * 4 + [1], np.float32)
    return LabelledPage(grey, page.lines * factors, page.unsure * factors)


def _any_centre(rng: Generator, page: LabelledPage, reach: float) -> tuple[float, float]:
    """Mostly near a line; otherwise anywhere, but often at the page's edge."""
    if len(page.lines) and rng.random() < 0.8:
        x, y = page.lines[rng.integers(len(page.lines)), :2] + rng.uniform(-0.5, 0.5, 2) * reach
    else:
        x, y = rng.beta(0.3, 0.3, 2) * page.grey.shape[::-1]
    return x, y
