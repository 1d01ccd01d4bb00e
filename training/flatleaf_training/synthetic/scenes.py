"""Whole pictures for the page finder: photos with and without paper, scans and screenshots."""

from dataclasses import dataclass

import cv2
import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from flatleaf_training.synthetic import camera, clutter, paint, paper
from flatleaf_training.synthetic.albums import Floats
from flatleaf_training.synthetic.camera import UNIT_SQUARE
from flatleaf_training.synthetic.paint import Size
from flatleaf_training.synthetic.prints import Prints, gutter


@dataclass(frozen=True)
class Scene:
    pixels: NDArray[np.uint8]
    extent: Floats  # 1 on the page, including what is hidden or torn off; all over a scan
    quads: tuple[Floats, ...] = ()
    unsure: Floats | None = None  # 1 where `extent` may be wrong


@dataclass(frozen=True)
class Scenes:
    prints: Prints
    short: int  # the shorter side of a frame

    def draw(self, rng: Generator) -> Scene:
        kinds = {
            self.photo: 0.62,
            self.several_pages: 0.08,
            self.scan: 0.18,
            self.no_page: 0.12,
            self.real: 0.16 if self.prints.labelled else 0,
        }
        shares = np.array(list(kinds.values()))
        return list(kinds)[rng.choice(len(kinds), p=shares / shares.sum())](rng)

    def photo(self, rng: Generator) -> Scene:
        sheet = self.prints.draw(rng)
        quad, size = _framing(rng, sheet.shape[1] / sheet.shape[0], self.short)
        pale = rng.random() < 0.4
        picture = self._table(rng, size, _paper_colour(sheet) if pale else None)
        picture, sheet = self._underlay(rng, picture, sheet, quad)
        laid = _bent(rng, sheet, quad, size)
        picture = paper.rest_on(rng, picture, laid, outlined=pale)
        if rng.random() < 0.2:
            picture = clutter.add_hand(rng, picture, quad)
        if rng.random() < 0.08:
            picture = clutter.add_pen(
                rng, picture, quad[rng.integers(4)] * 0.7 + quad.mean(0) * 0.3
            )
        return Scene(camera.capture(rng, camera.light(rng, picture)), laid.extent, (quad,))

    def several_pages(self, rng: Generator) -> Scene:
        width, height = size = (round(self.short * rng.uniform(1.2, 1.8)), self.short)
        picture, extent, quads = self._table(rng, size), np.zeros((height, width), np.float32), []
        columns, rows = rng.choice([(2, 1), (2, 1), (3, 1), (4, 1), (2, 2)])
        cell = (width // columns, height // rows)
        for place in np.ndindex(columns, rows):
            sheet = self.prints.draw(rng)
            quad = camera.view(rng, min(sheet.shape[1] / sheet.shape[0], 1.2 * cell[0] / cell[1]))
            quad = camera.frame(rng, quad, cell, rng.uniform(0.65, 0.95))
            quad += np.multiply(place, cell)
            laid = _bent(rng, sheet, quad, size)
            picture, extent = (
                paper.rest_on(rng, picture, laid, True),
                np.maximum(extent, laid.extent),
            )
            quads.append(quad)
        return Scene(camera.capture(rng, camera.light(rng, picture)), extent, tuple(quads))

    def scan(self, rng: Generator) -> Scene:
        """A frame that is all page: a scan, a screenshot or a close-up."""
        choice = rng.random()
        sheet = self.prints.page(rng) if rng.random() < 0.4 else self.prints.draw(rng)
        if choice < 0.25:
            picture = self.prints.screenshot(rng, _any_size(rng, self.short))
        elif choice < 0.4:
            picture = _on_scanner(rng, self.prints.page(rng), _any_size(rng, self.short))
        elif choice < 0.7:
            sheet = self.prints.decorated(rng, sheet) if rng.random() < 0.6 else sheet
            zoom, turn = rng.uniform(0.7, 1.5), rng.random() < 0.3
            close = paint.patch(rng, sheet, _any_size(rng, self.short), zoom, turn)
            picture = camera.light(rng, paper.shaded(rng, close, paper.relief(rng)))
        else:
            picture = self.prints.decorated(rng, sheet) if rng.random() < 0.5 else sheet
        pixels = camera.capture(rng, picture) if rng.random() < 0.5 else camera.to_bytes(picture)
        return Scene(pixels, np.ones(pixels.shape[:2], np.float32))

    def no_page(self, rng: Generator) -> Scene:
        size = _any_size(rng, self.short)
        if rng.random() < 0.55:
            picture = camera.light(rng, self.prints.surfaces.photo(rng, size), 0.3)
        else:
            picture = camera.light(rng, self._table(rng, size))
        return Scene(camera.capture(rng, picture), np.zeros(size[::-1], np.float32))

    def real(self, rng: Generator) -> Scene:
        """A labelled photo from another viewpoint, on a surface where it leaves the frame bare."""
        photo, quad = self.prints.labelled.pick(rng)
        if quad is None:
            return Scene(camera.to_bytes(photo), np.zeros(photo.shape[:2], np.float32))
        aspect = np.linalg.norm(quad[1] - quad[0]) / np.linalg.norm(quad[3] - quad[0])
        placed, size = _framing(rng, float(aspect), self.short)
        matrix = cv2.getPerspectiveTransform(quad - 0.5, placed - 0.5)
        picture = cv2.warpPerspective(
            paint.blur(photo, 0.35 * max(photo.shape) / max(size)), matrix, size
        )
        shown = cv2.warpPerspective(np.ones(photo.shape[:2], np.float32), matrix, size)
        around = paint.filled(size, _border_colour(photo, quad))
        if rng.random() < 0.5:
            around = self.prints.surfaces.material(rng, size)
        picture = camera.light(rng, picture + paint.shade(around, 1 - shown), 0.5)
        extent = paper.lay(photo, photo[..., 0], placed, size).extent
        return Scene(camera.capture(rng, picture), extent, (placed,), _beside_sides(placed, size))

    def _table(self, rng: Generator, size: Size, like: Floats | None = None) -> Floats:
        surfaces = self.prints.surfaces
        picture = surfaces.draw(rng, size) if like is None else surfaces.pale(rng, size, like)
        for _ in range(rng.choice([0, 0, 0, 1, 2, 4])):
            picture = clutter.add_object(rng, picture, surfaces)
        return picture

    def _strays(self, rng: Generator, picture: Floats, quad: Floats) -> Floats:
        """Other papers, which lie partly under the page or outside the frame."""
        sheet = self.prints.draw(rng)
        for _ in range(rng.integers(1, 4)):
            aside = paint.direction(rng.uniform(0, 7)) * rng.uniform(0.7, 1.4)
            picture = _beside(
                rng, picture, sheet, quad, camera.view(rng, 1) * 1.6 + 0.5 + aside, 0.7
            )
        return picture

    def _underlay(
        self, rng: Generator, picture: Floats, sheet: Floats, quad: Floats
    ) -> tuple[Floats, Floats]:
        """Perhaps a pile, a clipboard, a facing page or stray papers: the picture and the sheet."""
        choice = rng.random()
        if choice < 0.06:
            pile = paint.filled((8, 8), _paper_colour(sheet) * rng.uniform(0.85, 1))
            place = UNIT_SQUARE + rng.normal(0, 0.012, 2) + rng.normal(0, 0.004, (4, 2))
            picture = _beside(rng, picture, pile, quad, place)
        elif choice < 0.12:
            board = self.prints.surfaces.material(rng, (128, 128)) * 0.7
            place = UNIT_SQUARE + (UNIT_SQUARE * 2 - 1) * rng.uniform(0.02, 0.15, 2)
            picture = _beside(rng, picture, board, quad, place)
        elif choice < 0.22:
            facing = self.prints.page(rng)
            facing = paint.tinted(facing, _paper_colour(sheet) / _paper_colour(facing).clip(0.5))
            facing = paint.shade(facing, gutter(rng, paint.size_of(facing))[:, ::-1])
            place = UNIT_SQUARE - [1, 0] + rng.normal(0, 0.04, 2) * (1 - UNIT_SQUARE[:, :1])
            picture = _beside(rng, picture, facing, quad, place, 0.7)
            sheet = paint.shade(sheet, gutter(rng, paint.size_of(sheet)))
        elif choice < 0.32:
            picture = self._strays(rng, picture, quad)
        return picture, sheet


def _beside(
    rng: Generator,
    picture: Floats,
    sheet: Floats,
    quad: Floats,
    place: np.ndarray,
    most: float = np.inf,
) -> Floats:
    """Lay a sheet at `place`, in the plane where the page at `quad` is the unit square.

    It is left out if over `most` of it would be in the frame, which would make it a page to find.
    """
    size = paint.size_of(picture)
    to_frame = cv2.getPerspectiveTransform(UNIT_SQUARE, quad)
    corners = cv2.perspectiveTransform(place[None].astype(np.float32), to_frame)[0]
    if not cv2.isContourConvex(corners) or np.abs(corners).max() > 3 * max(size):
        return picture  # it reaches the horizon
    shown, _ = cv2.intersectConvexConvex(corners, (UNIT_SQUARE * size).astype(np.float32))
    if shown > most * cv2.contourArea(corners):
        return picture
    return paper.rest_on(rng, picture, paper.lay(sheet, np.ones_like(sheet[..., 0]), corners, size))


def _any_size(rng: Generator, short: int) -> Size:
    long = round(short * rng.choice([1, 4 / 3, 4 / 3, 1.5, 16 / 9, 2.1]))
    return (short, long) if rng.random() < 0.6 else (long, short)


def _framing(rng: Generator, aspect: float, short: int) -> tuple[Floats, Size]:
    """Where a page's corners fall, and the frame: distant, usual, cropped tight or too close."""
    quad, choice = camera.view(rng, aspect), rng.random()
    span = np.ptp(quad, axis=0)
    if choice < 0.22:
        width, height = np.rint(short * (span / span.min()).clip(1, 2)).astype(int).tolist()
        return camera.frame(rng, quad, (width, height), rng.uniform(0.93, 1)), (width, height)
    size = _any_size(rng, short)
    if choice < 0.4:
        return camera.frame(rng, quad, size, rng.uniform(0.3, 0.6)), size
    if (size[0] > size[1]) != (span[0] > span[1]) and rng.random() < 0.8:
        size = size[::-1]
    if choice < 0.78:
        return camera.frame(rng, quad, size, rng.uniform(0.6, 0.97)), size
    quad = camera.frame(rng, quad, size, rng.uniform(0.85, 1.2))
    return quad + (rng.normal(0, 0.07, 2) * size).astype(np.float32), size


def _bent(rng: Generator, sheet: Floats, quad: Floats, size: Size) -> paper.Laid:
    cover = paper.worn_cover(rng, paint.size_of(sheet))
    if rng.random() < 0.1:
        sheet, cover = paper.lose_corner(rng, sheet, cover)
    height = paper.relief(rng)
    parallax = paint.direction(rng.uniform(0, 7)) * rng.uniform(0.3, 1)
    return paper.lay(
        paper.shaded(rng, sheet, height), cover, quad, size, height[..., None] * parallax
    )


def _on_scanner(rng: Generator, sheet: Floats, size: Size) -> Floats:
    """A sheet under a scanner's white lid, perhaps with a copier's dark margins."""
    quad = ((UNIT_SQUARE - 0.5) * paint.size_of(sheet)).astype(np.float32)
    quad = camera.frame(rng, quad, size, rng.uniform(0.5, 1.02))
    laid = paper.lay(sheet, np.ones(sheet.shape[:2], np.float32), quad, size)
    picture = paint.over(paint.filled(size, np.ones(3, np.float32)), laid.colours, laid.cover)
    for side in np.flatnonzero(rng.random(4) < 0.25):
        streak = UNIT_SQUARE[[side, side - 1]] * size + rng.normal(0, 4, (2, 2))
        picture = paint.shade(picture, 1 - paint.stroke(size, [streak], rng.uniform(1, 12)))
    return picture


def _beside_sides(quad: Floats, size: Size) -> Floats:
    """Labels give only corners, and between them real paper may bulge or sag."""
    ends = np.stack([quad, np.roll(quad, -1, axis=0)], axis=1)
    middles = np.array([[0.87, 0.13], [0.13, 0.87]]) @ ends
    return paint.stroke(size, middles, 0.1 * np.sqrt(cv2.contourArea(quad)))


def _paper_colour(sheet: Floats) -> Floats:
    return np.percentile(sheet[::9, ::9].reshape(-1, 3), 70, axis=0).astype(np.float32)


def _border_colour(photo: Floats, quad: Floats) -> Floats:
    outside = paint.polygon(paint.size_of(photo), quad) < 0.5
    return np.array(cv2.mean(photo, outside.astype(np.uint8))[:3], np.float32)
