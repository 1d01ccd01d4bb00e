"""A sheet as an object: its wear, its bends, and how it lies in a photo."""

from dataclasses import dataclass

import cv2
import numpy as np
from numpy.random import Generator

from flatleaf_training.synthetic import paint
from flatleaf_training.synthetic.albums import Floats
from flatleaf_training.synthetic.camera import UNIT_SQUARE
from flatleaf_training.synthetic.paint import Size
from flatleaf_training.synthetic.surfaces import facets, wrinkles

GRID = 96  # samples across a sheet's relief


@dataclass(frozen=True)
class Laid:
    """A sheet drawn into a frame."""

    colours: Floats
    cover: Floats  # where there is paper
    extent: Floats  # where there would be, were nothing torn off or rounded


def worn_cover(rng: Generator, size: Size) -> Floats:
    """Where a sheet has paper: all over, or but for rounded corners, holes or a torn edge."""
    cover, short, choice = np.ones(size[::-1], np.float32), min(size), rng.random()
    if choice < 0.12:
        radius = short * rng.uniform(0.02, 0.08)
        inner = UNIT_SQUARE * (np.array(size) - 2 * radius) + radius
        rim = paint.stroke(size, [[*inner, inner[0]]], 2 * radius + 1)
        return np.maximum(paint.polygon(size, inner), rim)
    if choice < 0.19:
        rows = np.linspace(0, size[1], rng.choice([4, 5, 20, 30]))[1:-1]
        holes = [[[short * 0.04, row]] * 2 for row in rows]
        return cover - paint.stroke(size, holes, short * rng.uniform(0.015, 0.035))
    if choice < 0.26:
        ragged = np.abs(paint.noise(rng, (size[0], 1), rng.uniform(4, 50))) * short * 0.012
        cover *= (np.arange(1, size[1] + 1)[:, None] - ragged).clip(0, 1)
    return cover


def lose_corner(rng: Generator, sheet: Floats, cover: Floats) -> tuple[Floats, Floats]:
    """Tear a corner off, or fold it over."""
    size = paint.size_of(sheet)
    unit = UNIT_SQUARE[rng.integers(4)]
    corner, reach = unit * size, (1 - 2 * unit) * min(size) * rng.uniform(0.06, 0.28, 2)
    crease = np.linspace(corner + reach * [1, 0], corner + reach * [0, 1], 9)
    if rng.random() < 0.5:
        crease[1:-1] += rng.normal(0, min(size) * 0.012, (7, 2))
    else:
        flap = paint.polygon(size, [crease[0], corner + reach, crease[-1]])
        sheet = paint.over(sheet, paint.colour(rng, 0.7, 1, 0.02), flap)
    beyond = [crease[-1] - reach * [1, 0], corner - reach, crease[0] - reach * [0, 1]]
    return sheet, cover * (1 - paint.polygon(size, [*crease, *beyond]))


def relief(rng: Generator) -> Floats:
    """How far each part of a sheet rises from curls, folds and crumples. Its corners stay put."""
    size = (GRID, GRID)
    height = paint.noise(rng, size, 2) * 0.002
    if rng.random() < 0.3:
        along = paint.ramp(size, rng.random(2) * GRID, _crease_angle(rng))
        height += np.maximum(along, 0) ** rng.choice([2, 3]) * rng.normal(0, 0.3)
    if rng.random() < 0.3:
        for _ in range(rng.integers(1, 5)):
            across = paint.ramp(size, rng.uniform(0.2, 0.8, 2) * GRID, _crease_angle(rng))
            height += np.abs(across) * rng.normal(0, 0.09)
    if rng.random() < 0.15:
        height += np.abs(paint.noise(rng, size, rng.uniform(2, 7))) * rng.uniform(0.003, 0.018)
    return levelled(height)


def levelled(height: Floats) -> Floats:
    """A relief tilted so that its corners touch the table."""
    weights = np.linspace([1, 0], [0, 1], GRID, dtype=np.float32)
    level: Floats = height - weights @ height[:: GRID - 1, :: GRID - 1] @ weights.T
    return level.clip(-0.12, 0.12)


def shaded(rng: Generator, sheet: Floats, height: Floats) -> Floats:
    """Darken the slopes that face away from the light."""
    size = paint.size_of(sheet)
    slope = np.tensordot(rng.normal(0, 0.5, 2), np.gradient(height * GRID), 1).astype(np.float32)
    gain = cv2.resize(1 + (slope - slope.max() / 2).clip(-0.45, 0.08), size)
    if rng.random() < 0.2:
        gain += (facets if rng.random() < 0.5 else wrinkles)(rng, size) * rng.uniform(0.01, 0.08)
    return paint.shade(sheet, gain)


def lay(
    sheet: Floats, cover: Floats, quad: Floats, size: Size, shift: Floats | None = None
) -> Laid:
    """Draw a sheet with its corners at `quad`. `shift` moves its parts, as shares of its sides."""
    span = np.linalg.norm(quad - np.roll(quad, -1, axis=0), axis=1).reshape(2, 2).mean(0)
    width, height = np.maximum(np.rint(span), 8).astype(int).tolist()
    layers = cv2.resize(np.dstack([sheet, cover]), (width, height), interpolation=cv2.INTER_AREA)
    x, y = _sheet_coordinates(quad, size)
    if shift is not None:
        last = len(shift) - 1
        moved = cv2.remap(
            shift, x * last, y * last, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE
        )
        x, y = x + moved[..., 0], y + moved[..., 1]
    x, y = x * width - 0.5, y * height - 0.5
    layers = cv2.remap(layers, x, y, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
    extent = cv2.remap(np.ones((height, width), np.float32), x, y, cv2.INTER_LINEAR)
    return Laid(cv2.cvtColor(layers, cv2.COLOR_RGBA2RGB), layers[..., 3] * extent, extent)


def rest_on(rng: Generator, surface: Floats, sheet: Laid, outlined: bool = False) -> Floats:
    """Put a sheet down. Its thin shadow comes and goes along the edge, unless `outlined`."""
    size = paint.size_of(surface)
    reach = max(size) * paint.log_uniform(rng, 0.0012, 0.004 if outlined else 0.012)
    shadow = paint.blur(paint.shifted(sheet.cover, rng.normal(0, reach * 0.8, 2)), reach)
    lift = (0.7 + 0.45 * paint.noise(rng, size, 4)).clip(0.15 if outlined else 0, 1.3)
    depth = rng.uniform(0.12 if outlined else 0, 0.55)
    return paint.over(paint.shade(surface, 1 - shadow * lift * depth), sheet.colours, sheet.cover)


def _crease_angle(rng: Generator) -> float:
    return float(rng.integers(4) * np.pi / 2 + rng.normal(0, rng.choice([0.02, 0.7])))


def _sheet_coordinates(quad: Floats, size: Size) -> tuple[Floats, Floats]:
    """Where on the flat sheet, from 0 to 1, the centre of each pixel of the frame falls."""
    centre = quad.mean(0)  # as the origin, it keeps the sheet on the positive side of the horizon
    matrix = cv2.getPerspectiveTransform(quad - centre, UNIT_SQUARE).astype(np.float32)
    x, y = (np.arange(n, dtype=np.float32) + 0.5 - c for n, c in zip(size, centre, strict=True))
    u, v, depth = (a * x + (b * y + c)[:, None] for a, b, c in matrix)
    depth = np.maximum(depth, 1e-3)
    return (u / depth).clip(-1, 2), (v / depth).clip(-1, 2)
