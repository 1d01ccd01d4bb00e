"""What paper lies on: tables, floors, cloth and whatever a photo shows."""

from dataclasses import dataclass

import cv2
import numpy as np
from numpy.random import Generator

from flatleaf_training.synthetic import paint
from flatleaf_training.synthetic.albums import Album, Floats
from flatleaf_training.synthetic.paint import Size


@dataclass(frozen=True)
class Surfaces:
    textures: Album
    photos: Album

    def draw(self, rng: Generator, size: Size) -> Floats:
        """One surface, or a table whose edges show another."""
        picture = self.material(rng, size)
        for _ in range(rng.choice(3, p=[0.68, 0.22, 0.1])):
            angle = rng.integers(4) * np.pi / 2 + rng.normal(0, 0.3)
            edge = (0.5 + paint.direction(angle) * rng.uniform(0.1, 0.48)) * size
            beyond = (paint.ramp(size, edge, angle) * max(size) / rng.uniform(1, 3)).clip(0, 1)
            picture = paint.over(picture, self.material(rng, size), beyond)
        return picture

    def material(self, rng: Generator, size: Size) -> Floats:
        choice = rng.random()
        if choice < 0.5 and self.textures:
            return self._texture(rng, size)
        if choice < 0.7 and self.photos:
            return self.photo(rng, size)
        return plain(rng, size, paint.colour(rng, 0.03, 0.9, tint=0.35))

    def photo(self, rng: Generator, size: Size) -> Floats:
        if not self.photos:
            return blotches(rng, size)
        return paint.patch(rng, self.photos.pick(rng), size, paint.log_uniform(rng, 0.9, 2.2))

    def pale(self, rng: Generator, size: Size, paper: Floats) -> Floats:
        """A surface of nearly the paper's colour."""
        base = paper * rng.uniform(0.8, 1.04) + rng.normal(0, 0.012, 3).astype(np.float32)
        picture = plain(rng, size, base)
        if rng.random() < 0.3:
            return paint.shade(picture, 1 + facets(rng, size) * rng.uniform(0.02, 0.1))
        if rng.random() < 0.4 and self.textures:
            texture = self._texture(rng, size)
            detail = texture - paint.filled(size, np.array(cv2.mean(texture)[:3], np.float32))
            picture += detail * rng.uniform(0.1, 0.6)
        return picture

    def _texture(self, rng: Generator, size: Size) -> Floats:
        texture = paint.patch(rng, self.textures.pick(rng), size, paint.log_uniform(rng, 0.3, 1.6))
        return paint.tinted(texture, paint.colour(rng, 0.7, 1, 0.15) * 1.15).clip(0, 1)


def plain(rng: Generator, size: Size, base: Floats) -> Floats:
    """One colour with some of: mottling, grain, wrinkles, seams."""
    gain = 1 + paint.noise(rng, size, rng.uniform(2, 12)) * paint.log_uniform(rng, 0.002, 0.04)
    if rng.random() < 0.5:
        cells = rng.permutation([rng.uniform(40, 200), paint.log_uniform(rng, 2, 200)])
        gain += paint.noise(rng, size, *cells) * paint.log_uniform(rng, 0.004, 0.06)
    if rng.random() < 0.3:
        gain += wrinkles(rng, size) * rng.uniform(0.02, 0.12)
    if rng.random() < 0.2:
        gain *= 1 - _seams(rng, size) * rng.uniform(0.1, 0.7)
    return paint.shade(paint.filled(size, base), gain)


def wrinkles(rng: Generator, size: Size) -> Floats:
    """The shading of crumpled paper or cloth: facets that meet in ridges."""
    height = sum(
        np.abs(paint.noise(rng, (128, 128), *rng.uniform(0.5, 1.5, 2) * cells)) / cells
        for cells in (3, 7, 14)[: rng.integers(1, 4)]
    )
    slope = cv2.Sobel(height, cv2.CV_32F, *rng.permutation([0, 1]).tolist())
    shading: Floats = cv2.resize(slope / (1.5 * slope.std() + 1e-6), size)
    return shading


def facets(rng: Generator, size: Size) -> Floats:
    """The shading of paper that was crushed and spread out: sharp creases, as straight as edges."""
    shading, typical = np.zeros(size[::-1], np.float32), paint.log_uniform(rng, 0.08, 0.4)
    for _ in range(rng.integers(8, 90)):
        start, angle = rng.random(2) * size, rng.uniform(0, 7)
        length = max(size) * typical * paint.log_uniform(rng, 0.4, 2.5)
        apex = paint.direction(angle + rng.uniform(0.03, 1.2)) * rng.uniform(0.3, 1)
        corners = start + length * np.array([(0, 0), paint.direction(angle), apex])
        shading += paint.polygon(size, corners) * rng.normal(0, 0.6)
    shading += 0.5 * wrinkles(rng, size)
    return shading


def blotches(rng: Generator, size: Size) -> Floats:
    """Stands in for a photo when none was given."""
    channels = [paint.noise(rng, size, rng.uniform(2, 20)) for _ in range(3)]
    return (0.5 + 0.2 * np.dstack(channels)).clip(0, 1)


def _seams(rng: Generator, size: Size) -> Floats:
    angle, pitch = rng.uniform(0, np.pi), rng.uniform(0.08, 0.5)
    turns = [0, np.pi / 2][: rng.integers(1, 3)]
    offsets = [paint.ramp(size, rng.random(2) * size, angle + turn) / pitch for turn in turns]
    distance = np.min([np.abs(offset - np.rint(offset)) for offset in offsets], axis=0) * pitch
    seams: Floats = (1 - distance / rng.uniform(0.003, 0.01)).clip(0, 1)
    return seams
