"""Tell light from print: how blank paper would look at each point of a page.

As in Retinex (Land and McCann 1971), light changes softly and print changes sharply. So paper is
whatever can be reached without crossing a sharp edge, and under the rest the light is interpolated.
A shadow with a sharp edge is known by coming in from the side of the page, in the paper's own hue.
"""

from dataclasses import dataclass

import cv2
import numpy as np

from flatleaf.geometry import Array
from flatleaf_plugins.masks import Regions, filled_in, greatest, grown, least, shrunk, span

# Levels are logarithmic, so that light adds to print: this many steps darken by a factor of e.
STEPS = 72
LEVELS = np.rint(STEPS * np.log1p(np.arange(256) / 8)).astype(np.uint8)
# Under a coloured lamp one channel is nearly empty, and its logarithm would be all noise.
MIXING = 0.82 * np.eye(3) + 0.06

FAINTEST_EDGE = 0.035 * STEPS
SHADOW_DEPTH, SHADOW_TINT = 1.9 * STEPS, 0.4
FOLD_DEPTH, FOLD_TINT = 0.25 * STEPS, 0.07 * STEPS
CREASE_DEPTH, CREASE_TINT = 0.5 * STEPS, 0.2 * STEPS
SPOT, SPOT_DEPTH = 15, 0.17 * STEPS  # its side is in pixels
PALE = 0.35  # of the light is reflected, or more


@dataclass(frozen=True)
class Light:
    paper: Array
    solid: Array
    """Where pictures, banners and filled cells cover the paper."""
    open_share: float
    """How much of the page is smooth and open, as most of any paper is, and little of a photo."""


def find_light(small: Array, bare: Array, lettered: Array) -> Light:
    """From an RGB picture about 300 pixels wide, and the same with its writing wiped out.

    `lettered` is where that writing was lighter than its ground.
    """
    marked, levels = _levels(small), _levels(bare)
    edges = _sharp_edges(levels)
    inked = greatest(cv2.subtract(levels, marked)) > 0.15 * STEPS
    smooth = Regions(~edges)
    paper = smooth.mask(_paper(smooth, levels, inked))
    covered = grown(shrunk(~paper, 7), 7) | _patches(marked, levels, edges)
    # A scanner's light has no hue, so there even a soft tint is print.
    tinted = (greatest(levels) - least(levels) > FOLD_TINT) & is_white(bare)
    covered = grown(covered | tinted | grown(lettered, 5), 5)
    if not covered.any() or covered.all():
        return Light(bare, covered, 1 - covered.mean())
    around = filled_in(bare, ~covered)
    dip = cv2.subtract(_levels(around), levels, dtype=cv2.CV_16S)
    solid = _solids(covered, dip, shaded=not is_white(bare))
    solid |= _spots(covered & ~solid, levels)
    solid |= grown(grown(lettered, 5) & shrunk(least(dip) > 0.33 * STEPS, 3), 11)
    light = filled_in(bare, ~solid)
    light = light if is_white(bare) else _through_fills(light, bare, smooth, solid)
    return Light(light, solid, 1 - covered.mean())


def is_white(bare: Array) -> bool:
    """Whether much of the paper is as white as only a scanner or a program makes it."""
    return bool(np.mean(least(bare[::4, ::4]) >= 250) > 0.35)


def _levels(colours: Array) -> Array:
    return np.asarray(cv2.LUT(cv2.transform(colours, MIXING), LEVELS))


def _sharp_edges(levels: Array) -> Array:
    near, far = span(levels, 3), span(levels, 7)
    # An even slope changes three times as much over the longer span, and so counts for nothing.
    step = greatest(cv2.addWeighted(near, 1.5, far, -0.5, 0))
    return grown((step > FAINTEST_EDGE) | (greatest(near) > 0.3 * STEPS), 2)


def _paper(smooth: Regions, levels: Array, inked: Array) -> Array:
    """Which smooth regions are paper: the main one, and those in a shadow or beyond a fold."""
    colour = np.stack([smooth.mean(levels[..., channel]) for channel in range(3)], 1)
    brightness, ink = colour.mean(1), smooth.count(inked)
    merit = (smooth.area + 2 * ink) * np.exp(1.5 * brightness / STEPS)
    main = merit[1:].argmax() + 1 if len(merit) > 1 else 0
    depth = brightness[main] - brightness
    tint = np.ptp(colour - colour[main], axis=1)
    shadow = (tint < SHADOW_TINT * depth.clip(0.3 * STEPS, STEPS)) & (depth < SHADOW_DEPTH)
    # A box at the side is a printed band, unless it is pale, or grey with dark print on it.
    fold = (tint < FOLD_TINT) & ((depth < FOLD_DEPTH) | shadow & (ink > 0.02 * smooth.area))
    from_side = (smooth.on_border > 0.25 * np.sqrt(smooth.area)) & (smooth.area > 30)
    paper = from_side & np.where(smooth.squareness > 0.8, fold, shadow)
    paper |= (np.abs(depth) + tint < FOLD_TINT) & (smooth.area > 0.02 * inked.size)
    paper[main] = True
    return np.asarray(paper)


def _patches(marked: Array, levels: Array, edges: Array) -> Array:
    """Dark or tinted patches with mostly sharp edges, where a soft place let the paper flow in."""
    steep, sharp = greatest(span(levels, 5)) > 0.25 * STEPS, grown(edges, 3)
    near, far = (shrunk(grown(levels, side), side) for side in (29, 91))
    found = np.zeros_like(steep)
    for around in (near, far):
        dark = greatest(cv2.subtract(around, marked)) > 0.35 * STEPS
        # White letters on a banner spread to its edge when the dark marks are wiped out.
        found |= _outlined(grown(shrunk(dark, 3), 3), steep, boxes=0.3, others=0.6)
    dip = cv2.subtract(near, levels)
    for pale in (greatest(dip), greatest(dip) - least(dip)):
        found |= _outlined(grown(shrunk(pale > 0.06 * STEPS, 5), 5), sharp, boxes=0.7, others=0.8)
    return found


def _outlined(mask: Array, edges: Array, boxes: float, others: float) -> Array:
    """The parts of a mask that have edges along more than a given share of their rim."""
    if not mask.any():
        return mask
    parts, rim = Regions(mask), mask & ~shrunk(mask, 3)
    enough = np.where(parts.squareness > 0.7, boxes, others) * parts.count(rim)
    return parts.mask((parts.count(rim & edges) > enough) & (parts.on_border < 10))


def _solids(covered: Array, dip: Array, shaded: bool) -> Array:
    """The covered parts that are print, not creases. `dip` is their depth below the paper."""
    parts = Regions(covered)
    depth, shallowest = greatest(dip), least(dip)
    # What is brighter than the paper is a patch of sun, or a camera's halo around sharp print.
    tint = (depth - shallowest) * (shallowest > -FOLD_TINT)
    bold = parts.share((depth > CREASE_DEPTH) | (tint > CREASE_TINT))
    boxlike = parts.squareness > np.where(parts.on_border, 0.9, 0.7)
    filled = (parts.area > 300) & (boxlike | (parts.mean(tint) > FOLD_TINT))
    filled &= parts.share(depth >= FAINTEST_EDGE) > 0.25
    solid = parts.mask((bold > 0.05) | filled)
    # A photo's pale sky may show no edge against the paper, but it lies within the photo's box.
    photos = (parts.squareness > 0.6) & (bold > 0.35) & (parts.boxes[:, 2:].min(1) > 20)
    for label in np.flatnonzero((photos & (parts.on_border == 0))[1:]) + 1:
        solid[parts.window(label)] = True
    if shaded:
        # A ragged patch at the side is paper in shadow, but for what is deeper than any shadow.
        deep = (depth > 2 * CREASE_DEPTH) | (tint > 2 * CREASE_TINT)
        shapeless = (parts.squareness < 0.55) | (parts.area > solid.size / 2)
        ragged = (parts.on_border > 0) & shapeless & (parts.share(deep) < 0.3)
        solid &= ~parts.mask(ragged) | grown(shrunk(deep, 3), 9)
    return solid


def _spots(shade: Array, levels: Array) -> Array:
    """Small, sharp solids within what is otherwise shade, such as a filled box or a chart's key."""
    if not shade.any():
        return shade
    dip = greatest(cv2.subtract(shrunk(grown(levels, SPOT), SPOT), levels))
    steep = greatest(span(levels, 3)) > 0.6 * SPOT_DEPTH
    parts = Regions(_outlined(shade & (dip > SPOT_DEPTH), steep, boxes=0.9, others=1))
    # The facets of crumpled paper are long or ragged.
    short, long = np.sort(parts.boxes[:, 2:]).T
    return grown(parts.mask((short > 2) & (long < 2 * short) & (long <= SPOT)), 5)


def _through_fills(light: Array, bare: Array, smooth: Regions, solid: Array) -> Array:
    """The light, corrected on pale, even fills: there a shadow shows as plainly as on paper."""
    boxes = (smooth.count(solid) > 0.9 * smooth.area) & (smooth.squareness > 0.7)
    light, known = light.copy(), ~solid
    for label in np.flatnonzero((boxes & (smooth.area > 300))[1:]) + 1:
        window = smooth.window(label)
        inside = smooth.labels[window] == label
        colours = bare[window][inside].astype(np.float32)
        reflected = colours[::7] / (light[window][inside][::7] + 0.1)
        low, usual, high = np.percentile(reflected, [5, 50, 95], axis=0)
        if usual.min() > PALE and (high < 1.5 * low).all():
            light[window][inside] = (colours / usual).clip(0, 255)
            known[window] |= inside
    return filled_in(light, known) if (known & solid).any() else light
