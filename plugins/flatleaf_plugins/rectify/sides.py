"""Trace the four sides of bent paper, which its corners alone do not give."""

from dataclasses import dataclass

import cv2
import numpy as np

from flatleaf import Page
from flatleaf.geometry import Array, rectangle
from flatleaf_plugins.locate.quads import inward_normals, sides_of

STATIONS = 48  # along a side
SAMPLES = 4  # averaged at each station
OFFSETS = 33  # tried at each station
# As shares of the page's size.
REACH = 0.035
FARTHEST = 0.25
CLEAR_EDGE = 6.0  # grey levels from one offset to the next but one
TURN_COST = 0.06


@dataclass(frozen=True)
class Sides:
    """Arrays of shape (4, STATIONS, ...), for the top, right, bottom and left sides."""

    straight: Array
    """Where the paper's edge would be if it were flat."""
    points: Array
    trust: Array
    """From 0, where the paper leaves the photo, to 1, where its edge is clear."""

    @property
    def bulge(self) -> float:
        """How far the most bent side strays from a straight line, in pixels."""
        along = np.linspace(0, 1, STATIONS)
        most = 0.0
        for shift, trust in zip((self.points - self.straight).sum(2), self.trust, strict=True):
            if (clear := trust > 0.5).sum() > STATIONS / 4:
                line = np.polyval(np.polyfit(along[clear], shift[clear], 1), along[clear])
                most = max(most, float(np.percentile(np.abs(shift[clear] - line), 92)))
        return most


def trace_sides(page: Page) -> Sides:
    """Follow the strongest edge near the page's rough outline."""
    corners = np.array(rectangle(*page.size))
    runs, inward = sides_of(corners), inward_normals(corners)[:, None]
    along = (np.arange(STATIONS * SAMPLES) + 0.5) / (STATIONS * SAMPLES)
    straight = corners[:, None] + along[:, None] * runs[:, None]
    scale = np.sqrt(page.width * page.height)
    outline = page.mapping.inverse(page.outline)
    depths = ((outline - corners[:, None]) * inward).sum(2)
    positions = ((outline - corners[:, None]) * runs[:, None]).sum(2) / (runs**2).sum(1)[:, None]
    mine = (depths == depths.min(0)) & (np.abs(depths) < FARTHEST * scale)
    rough = [_resampled(along, *parts) for parts in zip(positions, depths, mine, strict=True)]
    guide = straight + np.array(rough)[..., None] * inward
    reach = REACH * scale * inward
    strength = _edge_strength(page, guide - reach, guide + reach)
    path = _best_paths(strength)
    points = _at_stations(guide) + (2 * (path[..., None] + 0.5) / OFFSETS - 1) * reach
    trust = 0.15 + 0.85 * np.take_along_axis(strength, path[..., None], 2)[..., 0].clip(0, 1)
    beyond = page.to_source(points - 2 * reach / OFFSETS)
    seen = ((beyond > 0) & (beyond < page.source.size)).all(2)
    return Sides(_at_stations(straight), points, trust * seen)


def _resampled(along: Array, positions: Array, depths: Array, chosen: Array) -> Array:
    if not chosen.any():
        return np.zeros_like(along)
    order = positions[chosen].argsort()
    depth = np.interp(along, positions[chosen][order], depths[chosen][order])
    return np.asarray(cv2.blur(depth[None], (2 * SAMPLES + 1, 1))[0])


def _at_stations(points: Array) -> Array:
    return np.asarray(points.reshape(4, STATIONS, SAMPLES, 2).mean(2))


def _edge_strength(page: Page, outer: Array, inner: Array) -> Array:
    """Of shape (4, STATIONS, OFFSETS). It passes 1 for a clear edge, but not by much."""
    (strip,) = page.picture.strips([np.reshape([outer, inner], (2, -1, 2))], OFFSETS)
    colours = strip.astype(np.float32)
    colours = cv2.resize(colours, (4 * STATIONS, OFFSETS), interpolation=cv2.INTER_AREA)
    change = cv2.Sobel(colours, cv2.CV_32F, 0, 1, ksize=1)
    strength = np.log1p(np.sqrt((change**2).mean(2)) / CLEAR_EDGE) / np.log(2)
    return np.asarray(strength.T.reshape(4, STATIONS, OFFSETS))


def _best_paths(strength: Array) -> Array:
    """For each side, the offsets that keep to strong edges and seldom turn (Viterbi)."""
    offsets = np.arange(OFFSETS)
    gain = strength * np.exp(-(np.linspace(-1, 1, OFFSETS) ** 2))
    turns = TURN_COST * np.abs(offsets[:, None] - offsets) ** 1.5
    total, came_from = gain[:, 0], []
    for station in range(1, STATIONS):
        options = total[:, None] - turns
        came_from.append(options.argmax(2))
        total = options.max(2) + gain[:, station]
    path = [total.argmax(1)]
    for choices in reversed(came_from):
        path.append(choices[np.arange(4), path[-1]])
    return np.array(path[::-1]).T
