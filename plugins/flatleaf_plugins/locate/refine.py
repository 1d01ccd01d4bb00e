"""Move a sheet's sides onto the paper's edges, as the photo shows them."""

import math
from dataclasses import replace
from typing import NamedTuple

import cv2
import numpy as np

from flatleaf.geometry import Array
from flatleaf_plugins.locate.quads import fitted_line, inward_normals
from flatleaf_plugins.locate.sheets import Sheet, on_frame

STATIONS = 40  # places along a side at which its edge is sought
SAMPLES = 6  # averaged at each station, which brings a faint edge out of the noise
REACH = 10  # pixels to each side of the outline
FAINTEST_EDGE = 1.2  # grey levels a pixel
STRAIGHT = 1.5  # pixels that a straight edge may stray from its line
END_SHARE = 0.25  # of a bent side, which shows where it is heading
STRAIGHT_SHARE = 0.7  # of a side; a thumb or a tear may hide the rest
MOST_MISSING = 0.45  # of the way from a corner to the centre


class Edge(NamedTuple):
    """Lines along a side of the paper: at its two ends, and over its length if it is straight."""

    start: Array
    end: Array
    whole: Array | None


def refined(sheet: Sheet, pixels: Array) -> Sheet:
    """The sheet with its corners where its edges meet. `pixels` is about 1,000 px long."""
    size = pixels.shape[1], pixels.shape[0]
    normals = inward_normals(sheet.corners)
    edges = []
    for side in range(4):
        guide = _guide(sheet, normals, side)
        stations = _snapped(guide, normals[side], pixels)
        seen = ~on_frame(guide, size).reshape(STATIONS, SAMPLES).any(1)
        rough = np.roll(sheet.corners, -side, 0)[:2]
        edges.append(_edge_through(stations[seen] if seen.sum() >= 4 else rough))
    corners = [_corner(sheet.corners, i, edges[i - 1], edges[i]) for i in range(4)]
    return replace(sheet, corners=np.array(corners))


def _corner(rough: Array, index: int, before: Edge, after: Edge) -> Array:
    """Where two straight edges meet, even if that corner is torn off; or else the paper's tip."""
    tip = _meeting(before.end, after.start)
    # Edges that meet far from the rough corner belong to something else, such as a fold.
    if not math.dist(tip, rough[index]) < 3 * REACH:
        tip = rough[index]
    if before.whole is None or after.whole is None:
        return tip
    corner, centre = _meeting(before.whole, after.whole), rough.mean(0)
    radius = math.dist(tip, centre)
    holds_tip = math.dist(corner, centre) > radius - REACH / 2
    return corner if holds_tip and math.dist(corner, tip) < MOST_MISSING * radius else tip


def _guide(sheet: Sheet, normals: Array, side: int) -> Array:
    """Evenly spaced points on the part of the outline that is nearest to one side."""
    start, end = np.roll(sheet.corners, -side, 0)[:2]
    depths = sheet.outline @ normals.T - (sheet.corners * normals).sum(1)
    mine = depths.argmin(1) == side
    positions = np.linspace(0.025, 0.975, STATIONS * SAMPLES)
    chord = start + positions[:, None] * (end - start)
    if not mine.any():
        return np.asarray(chord)
    along = (sheet.outline[mine] - start) @ (end - start) / np.sum((end - start) ** 2)
    order = along.argsort()
    depth = np.interp(positions, along[order], depths[mine, side][order])
    return np.asarray(chord + cv2.blur(depth[:, None], (1, SAMPLES + 1)) * normals[side])


def _snapped(guide: Array, inward: Array, pixels: Array) -> Array:
    """For each station, the sharpest change of colour near the guide, or else the guide."""
    offsets = np.arange(-REACH - 1, REACH + 2)
    x, y = (np.float32(guide[:, i, None] - 0.5 + offsets * inward[i]) for i in (0, 1))
    strip = cv2.remap(pixels, x, y, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
    profiles = strip.reshape(STATIONS, SAMPLES, -1, 3).mean(1)
    slopes = (profiles[:, 2:] - profiles[:, :-2]) / 2
    strength = np.sqrt((slopes**2).mean(2))
    offsets = offsets[1:-1]
    best = (strength * np.exp(-2 * (offsets / REACH) ** 2))[:, 1:-1].argmax(1) + 1
    before, peak, after = (strength[np.arange(STATIONS), best + step] for step in (-1, 0, 1))
    between = ((after - before) / (2 * (2 * peak - before - after)).clip(1e-6)).clip(-1, 1)
    shift = np.where(peak > FAINTEST_EDGE, offsets[best] + between, 0)
    return np.asarray(guide.reshape(STATIONS, SAMPLES, 2).mean(1) + shift[:, None] * inward)


def _edge_through(points: Array) -> Edge:
    count = round(END_SHARE * STATIONS)
    # The straight part is that which lies on the best of the chords across half the points.
    vertices, half = np.column_stack([points, np.ones(len(points))]), len(points) // 2
    chords = np.cross(vertices[:-half], vertices[half:])
    near = np.abs(chords @ vertices.T) <= STRAIGHT * np.hypot(*chords.T[:2])[:, None]
    straight = near[near.sum(1).argmax()]
    whole = fitted_line(points[straight]) if straight.mean() > STRAIGHT_SHARE else None
    return Edge(fitted_line(points[:count]), fitted_line(points[-count:]), whole)


def _meeting(first: Array, second: Array) -> Array:
    x, y, scale = np.cross(first, second)
    return np.asarray(np.divide([x, y], scale or 1e-12))
