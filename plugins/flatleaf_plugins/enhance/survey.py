"""What a reduced copy shows of a page's light, ink and colour."""

import math
from dataclasses import replace
from functools import cached_property

import cv2
import numpy as np

from flatleaf import Backend, Page
from flatleaf.geometry import Array
from flatleaf.mapping import Mesh
from flatleaf_plugins.enhance.light import Light, find_light
from flatleaf_plugins.masks import (
    Regions,
    fewest_channels,
    greatest,
    grey_of,
    grown,
    least,
    reduced,
    shrunk,
)

LOOK_AREA = 0.44e6
# As shares of the page's side: the broadest stroke, and the broadest sliver of table.
STROKE, SLIVER = 0.0125, 0.03
# Smaller solids are bold letters, bullets and the like. In pixels of the maps.
SMALLEST_PICTURE = 250
LEAST_SATURATION = 0.15
MUCH_COLOUR = 0.012  # of the page


class Survey:
    """Each finding is worked out when first needed. Maps have half the size of `look`."""

    def __init__(self, page: Page, backend: Backend) -> None:
        self.backend = backend
        self._picture = page.picture
        self.is_cropped = page.corners is not None
        size = reduced(page.size, LOOK_AREA)
        self._half = (size[0] + 1) // 2, (size[1] + 1) // 2
        stroke = max(5, round(STROKE * math.sqrt(size[0] * size[1])) | 1)
        # The edge of a filled wedge would cut shadows off from the side that they come from.
        look = replace(page.picture, fill=None).view(size)
        self.look = backend.download(backend.grey(look))
        self.small = backend.download(backend.resize(look, self._half))
        self.is_grey = fewest_channels(self.small).ndim == 2
        closed = backend.morphology(look, "close", (stroke, stroke))
        bare = backend.download(backend.resize(closed, self._half))
        # Closing wipes out dark letters, but spreads light ones.
        usual = np.minimum(cv2.medianBlur(self.small, 5), bare)
        opened = grown(shrunk(self.look, stroke), stroke)[::2, ::2]
        self._lettered = _light_on_dark(opened, grey_of(usual), grey_of(bare))
        self.bare: Array = cv2.copyTo(usual, self._lettered.view(np.uint8), bare.copy())
        """The page without its writing."""

    @cached_property
    def light(self) -> Light:
        return find_light(self.small, self.bare, self._lettered)

    def with_fill(self, white: Array) -> Array:
        """A map of what is to become white, which takes in the fill beyond the photo's edges."""
        picture = self._picture
        if picture.fill is None:
            return white
        points = picture.mapping(Mesh.nodes(picture.size))
        beyond = np.maximum(-points, points - picture.pyramid.source.size).max(-1)
        if beyond.max() <= 0:
            return white
        rows, columns = (
            np.linspace(0, nodes - 1, side, dtype=np.float32)
            for nodes, side in zip(beyond.shape, white.shape, strict=False)
        )
        filled = cv2.remap(beyond.astype(np.float32), *np.meshgrid(columns, rows), cv2.INTER_LINEAR)
        darker = np.minimum(white, np.multiply(picture.fill, 0.9).clip(1).astype(np.uint8))
        return np.asarray(cv2.copyTo(darker, grown(filled > 0, 3).view(np.uint8), white))

    @cached_property
    def even(self) -> Array:
        """`look` as it would be in even light, with paper near 255."""
        paper = cv2.resize(grey_of(self.light.paper), self.look.shape[::-1])
        return np.asarray(cv2.divide(self.look, np.maximum(paper, 1), scale=255))

    @cached_property
    def darkest(self) -> Array:
        """The darkest value of `even` near each point."""
        return np.ascontiguousarray(shrunk(self.even, 5)[::2, ::2])

    @cached_property
    def grain(self) -> float:
        """How far bare paper's noise and texture reach below its white, as a share of it."""
        return min(0.08, 1 - float(np.percentile(self._on_paper(self.darkest), 88)) / 255)

    @cached_property
    def ink(self) -> float:
        """The brightness of the darker strokes, as a share of the paper's."""
        darkest = self._on_paper(self.darkest) / 255
        marks = darkest[darkest < 0.95 - 1.5 * self.grain]
        return float(np.percentile(marks, 20)) if len(marks) > 20 else 0.4

    @cached_property
    def fine(self) -> Array:
        """Near thin strokes, however faint. What shows through from the back is softer."""
        thin = cv2.subtract(shrunk(grown(self.even, 3), 3), self.even)
        return np.asarray(grown(thin, 7)[::2, ::2] > 255 * (0.07 + self.grain))

    @cached_property
    def coloured(self) -> Array:
        """Where marks have a hue of their own."""
        if self.is_grey or self.is_colourblind:
            return np.zeros(self.small.shape[:2], bool)
        paper, marked = (
            cv2.pyrDown(colours).astype(np.float32) + 1
            for colours in (self.light.paper, self.small)
        )
        white = cv2.merge([grey_of(paper)] * 3)
        # Cameras blur hue, so black print takes on some or all of the hue of the light.
        shares = [(paper - marked) / light for light in (paper, (paper + white) / 2, white)]
        hue = np.minimum.reduce([greatest(share) - least(share) for share in shares])
        excess = hue - LEAST_SATURATION * np.abs(greatest(shares[1]))
        # A thin stroke is faint at this size, but it goes on for longer than noise does.
        lasting = cv2.blur(excess, (5, 5))
        hued = (excess > 0.03) | (lasting > 0.011)
        if hued.mean() > MUCH_COLOUR:  # Then doubtful marks are more likely coloured than not.
            hued |= (excess > 0.008) | (lasting > 0.003)
        return np.asarray((cv2.resize(255 * hued.view(np.uint8), self._half) > 127) & ~self.slivers)

    @cached_property
    def pictures(self) -> Array:
        """Where there are photos, banners and filled cells."""
        parts = Regions(self.light.solid & ~self.slivers)
        return parts.mask(parts.area > SMALLEST_PICTURE)

    @cached_property
    def slivers(self) -> Array:
        """What shows of the table along the edges of a page that was cut out of a photo."""
        inner = np.zeros(self.darkest.shape, bool)
        if not self.is_cropped:
            return inner
        band = math.ceil(SLIVER * min(inner.shape))
        inner[band:-band, band:-band] = True
        # The light is taken from further in, since a sliver may have passed for a shadow.
        sides = self.light.paper[band:-band, band:-band] if inner.any() else self.light.paper
        paper = cv2.copyMakeBorder(sides, *[band * inner.any()] * 4, cv2.BORDER_REPLICATE)
        parts = Regions(least(cv2.divide(self.small, np.maximum(paper, 1), scale=255)) < 215)
        long = parts.on_border > band
        return grown(parts.mask(long & (parts.count(inner) == 0)), 5)

    @cached_property
    def is_colourblind(self) -> bool:
        """Whether the light lacks a primary colour, so that the photo cannot tell hues apart."""
        paper = self.light.paper[::4, ::4]
        return bool(np.mean(least(paper) < 0.3 * greatest(paper)) > 0.1)

    @cached_property
    def is_dark(self) -> bool:
        """Whether the print is lighter than its ground, as on a blackboard or a dark slide."""
        ground = cv2.medianBlur(self.look[::2, ::2], 5)
        lighter, darker = (
            np.count_nonzero(cv2.subtract(*pair) > 40)
            for pair in ((self.look[::2, ::2], ground), (ground, self.look[::2, ::2]))
        )
        return bool(lighter > 1.5 * darker + 20 and np.median(ground[::4, ::4]) < 150)

    def _on_paper(self, values: Array) -> Array:
        bare = ~self.light.solid[::2, ::2]
        return np.asarray(values[::2, ::2][bare] if bare.any() else values.ravel())


def _light_on_dark(darkest: Array, usual: Array, lightest: Array) -> Array:
    contrast = cv2.subtract(lightest, darkest)
    found = (contrast > lightest // 8) & (cv2.subtract(usual, darkest) < contrast // 3)
    return grown(shrunk(found, 3), 7)
