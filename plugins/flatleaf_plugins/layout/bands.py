"""Lines from the line finder's maps: a thin band along each line's centre, and its shape there.

Points and directions are complex numbers here, x + iy, so that turning is multiplying.
"""

from dataclasses import dataclass

import cv2
import numpy as np

from flatleaf.geometry import Array, as_points, as_quad
from flatleaf.tree import Line

CELL = 2  # pixels to a cell of the band
ON_BAND = 0.25  # the least probability of such a cell
# All in heights of the ink.
MARGIN = 0.18  # above and below it, and half a cell more
END_MARGIN = 0.35  # beyond the band, which stops 0.12 short of the ink
LONE_BAND = 0.6  # the least length of a band, however thin the character
KNOT_SPACING = 1.5
STRAIGHT_ENOUGH = 0.14


@dataclass(frozen=True)
class _Groups:
    """Weighted cells, each in one of several numbered groups."""

    number: Array
    weight: Array

    def mean(self, values: Array) -> Array:
        if np.iscomplexobj(values):
            return np.asarray(self.mean(values.real) + 1j * self.mean(values.imag))
        totals = np.bincount(self.number, self.weight).clip(1e-9)
        return np.asarray(np.bincount(self.number, self.weight * values) / totals)

    def most(self, values: Array) -> Array:
        result = np.full(self.number.max() + 1, -np.inf, values.dtype)
        np.maximum.at(result, self.number, values)
        return result


def trace_lines(band: Array, shape: Array, peak: float) -> list[Line]:
    """The lines in maps of shape (4, rows, columns) and (3, rows, columns), from the top down.

    A line is a connected stretch of band with a probability that somewhere passes `peak`. That
    probability is its confidence.
    """
    logits = band.reshape(2, 2, *band.shape[1:]).transpose(2, 0, 3, 1)
    logits = logits.reshape(2 * band.shape[1], -1)
    inside = logits > np.log(ON_BAND / (1 - ON_BAND))
    rows, columns = np.divmod(np.flatnonzero(inside), inside.shape[1])
    if not len(rows):
        return []
    numbers = cv2.connectedComponents(inside.view(np.uint8), connectivity=4)[1]
    lines = _Groups(
        numbers[rows, columns].astype(int) - 1, 1 / (1 + np.exp(-logits[rows, columns]))
    )
    log_height, cos, sin = shape[:, rows // 2, columns // 2]
    height = np.exp(lines.mean(log_height))
    points = CELL * (columns + 0.5 + 1j * (rows + 0.5))
    centre = lines.mean(points)
    offsets = points - centre[lines.number]
    direction = _direction(lines, offsets, cos + 1j * sin, height)
    spines = _spines(lines, offsets / direction[lines.number], height)
    peaks = lines.most(lines.weight).tolist()
    return [
        _line(centre[index] + direction[index] * spines[index], height[index], own)
        for index, own in enumerate(peaks)
        if own > peak
    ]


def _direction(lines: _Groups, offsets: Array, axis: Array, height: Array) -> Array:
    """A long band shows its own direction. A short one goes by the network's guess.

    Squaring doubles an angle, so that opposite directions agree and can be added up.
    """
    stretch = lines.mean(offsets**2) / height**2
    return np.asarray(np.exp(0.5j * np.angle(stretch + 0.4 * lines.mean(axis))))


def _spines(lines: _Groups, local: Array, height: Array) -> list[Array]:
    """Points along each line's middle, in its own frame: just the two ends, if it is straight."""
    start, stop = -lines.most(-local.real) - CELL / 2, lines.most(local.real) + CELL / 2
    counts = np.ceil((stop - start) / np.maximum(KNOT_SPACING * height, 4 * CELL)).astype(int)
    first = np.cumsum(counts) - counts
    step = (local.real - start[lines.number]) * (counts / (stop - start))[lines.number]
    knots = _Groups(first[lines.number] + step.astype(int), lines.weight).mean(local)
    bent = (np.maximum.reduceat(np.abs(knots.imag), first) > STRAIGHT_ENOUGH * height) & (
        counts > 2
    )
    # A lone character's band is already wider than its ink, and needs less.
    margin = END_MARGIN * np.clip(stop - start - LONE_BAND * height, height / 4, height)
    ends = np.column_stack([start - margin, stop + margin])
    spines = list(ends)
    for index in np.flatnonzero(bent):
        spines[index] = _through(knots[first[index] :][: counts[index]], *ends[index])
    return spines


def _through(knots: Array, start: float, stop: float) -> Array:
    """A smoothed path through the knots, carried straight on to both ends."""
    inner = (knots[:-2] + 4 * knots[1:-1] + knots[2:]) / 6
    first, last = (
        end + (end - before) * (limit - end.real) / (end - before).real
        for before, end, limit in ((inner[0], knots[0], start), (inner[-1], knots[-1], stop))
    )
    return np.concatenate([[first, knots[0]], inner, [knots[-1], last]])


def _line(spine: Array, height: float, confidence: float) -> Line:
    start, second, last_but_one, end = spine[[0, 1, -2, -1]].tolist()
    down, end_down = (
        1j * step / abs(step) * (height * (0.5 + MARGIN) + CELL / 2)
        for step in (second - start, end - last_but_one)
    )
    corners = np.array([start - down, end - end_down, end + end_down, start + down])
    bend = as_points(spine.view(float)) if len(spine) > 2 else ()
    return Line(as_quad(corners.view(float)), confidence=confidence, spine=bend)
