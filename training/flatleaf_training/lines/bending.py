"""A small part of a sheet that is tilted, curled or crumpled, as a camera sees it."""

import math
from dataclasses import dataclass

import cv2
import numpy as np

from flatleaf_training.lines.targets import Floats

GRID = 96  # points a side at which the paper's relief is worked out


@dataclass(frozen=True)
class View:
    """Where on the page each point of a square crop lies. The crop spans -1 to 1 both ways."""

    matrix: Floats  # a homography from the crop to the page
    shift: Floats  # the relief's (x, y) displacement, over the crop
    light: Floats  # the share of light that the paper gets, over the crop

    def places(self, side: int) -> Floats:
        """The page's (x, y) for each of `side` × `side` cells."""
        points = np.dstack(_grid(side)) + cv2.resize(self.shift, (side, side))
        return np.asarray(cv2.perspectiveTransform(points, self.matrix))


def any_view(
    rng: np.random.Generator, centre: tuple[float, float], reach: float, photo: bool
) -> View:
    """A view of the page up to `reach` pixels from `centre`. Only a photo is bent and shaded."""
    slant = rng.normal(0, rng.choice([0.04, 0.2, 0.45]) if photo else rng.choice([0, 0.01, 0.03]))
    angle = slant + rng.choice(4, p=[0.86, 0.06, 0.02, 0.06]) * math.pi / 2
    cos, sin = reach * math.cos(angle), reach * math.sin(angle)
    placing = np.array([[cos, -sin, centre[0]], [sin, cos, centre[1]], [0, 0, 1]])
    narrowing = 0.3 if photo and rng.random() < 0.15 else 0.09
    spread = [[narrowing, 0.08 * photo, 0], [0, 0.09, 0], [0.04 * photo, 0.04 * photo, 0]]
    matrix = (placing @ (np.eye(3) + rng.normal(0, spread).clip(-0.3))).astype(np.float32)
    relief, light = np.zeros((GRID, GRID), np.float32), np.ones((GRID, GRID), np.float32)
    if photo:
        relief = _curl(rng) + _creases(rng, rng.choice([0, 1, 3, 10, 20]))
        light = _lit(rng, relief) * _shadow(rng)
    # Raised paper seems to move away from the camera's foot, mostly up or down the page.
    lean = np.array([rng.normal(0, 0.4), rng.choice([-1, 1]) * rng.uniform(0.3, 1)], np.float32)
    return View(matrix, relief[..., None] * lean, light)


def _grid(side: int) -> tuple[Floats, ...]:
    steps = np.linspace(1 / side - 1, 1 - 1 / side, side, dtype=np.float32)
    return np.meshgrid(steps, steps)


def _clouds(rng: np.random.Generator, cells: int) -> Floats:
    knots = rng.standard_normal((cells, cells), np.float32)
    return np.asarray(cv2.resize(knots, (GRID, GRID), interpolation=cv2.INTER_CUBIC))


def _curl(rng: np.random.Generator) -> Floats:
    cells = int(rng.integers(2, 6))
    return _clouds(rng, cells) * (rng.uniform(0, 0.22) / cells)


def _creases(rng: np.random.Generator, count: int) -> Floats:
    """Ridges and valleys with flat sides, which fade towards their ends."""
    x, y = _grid(GRID)
    relief = np.zeros_like(x)
    for _ in range(count):
        angle, width = rng.uniform(0, math.pi), rng.uniform(0.04, 0.3 + 1 / count)
        dx, dy = x - rng.uniform(-1, 1), y - rng.uniform(-1, 1)
        across = dx * math.cos(angle) + dy * math.sin(angle)
        along = (dy * math.cos(angle) - dx * math.sin(angle)) / (width * rng.uniform(2, 7))
        slope = rng.uniform(-0.45, 0.45) / count**0.15
        relief += slope * (width - np.abs(across)).clip(0) * np.exp(-(along**2))
    return relief


def _lit(rng: np.random.Generator, relief: Floats) -> Floats:
    down, right = np.gradient(relief, 2 / GRID)
    facing = rng.normal(0, 0.6) * down + rng.normal(0, 0.6) * right
    return np.asarray((1 + facing).clip(0.35, 1.2))


def _shadow(rng: np.random.Generator) -> Floats:
    depth, hardness = rng.choice([0.1, rng.uniform(0.1, 0.65)]), math.exp(rng.uniform(0, 3.5))
    cover = (_clouds(rng, int(rng.integers(2, 6))) * hardness).clip(0, 1)
    return np.asarray(1 - float(depth) * cover)
