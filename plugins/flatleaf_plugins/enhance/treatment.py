"""The finishes that make paper white and ink dark. All their full-size work is done by kernels."""

import math
from dataclasses import dataclass, replace
from typing import NamedTuple, Self

import cv2
import numpy as np

from flatleaf import Backend, Image
from flatleaf.geometry import Array
from flatleaf_plugins.enhance.light import is_white
from flatleaf_plugins.enhance.survey import Survey
from flatleaf_plugins.masks import grey_of, grown, shrunk

SHARPENING = 0.8
PICTURE_CURVE = 0.03, 1.05
# A ground is tinted if its weakest channel is less than this share of its strongest.
LEAST_TINT = 0.86


class Strength(NamedTuple):
    cleaning: float = 0.12
    """Soft marks that darken the paper by less than this share of it go."""
    gamma: float = 1.4
    """Above 1, it darkens faint strokes."""


@dataclass(frozen=True)
class Treatment:
    """What one page needs. It is small, since it stays with the page until that is written."""

    backend: Backend
    white: Array
    """The colour, at each point, that is to become white."""
    colourful: Array
    """Where grey would lose something: around coloured marks, and in pictures."""
    ink_curve: Array
    colour_curve: Array
    sharpen: bool

    @classmethod
    def plan(cls, survey: Survey, strength: Strength) -> Self:
        ink_curve = _curve(min(0.95 * survey.ink**1.6, 0.6), strength.gamma)
        return cls(
            survey.backend,
            _white(survey, strength.cleaning),
            (grown(survey.coloured, 7) | survey.pictures) & ~survey.slivers,
            ink_curve,
            _curve(*PICTURE_CURVE) if survey.pictures.mean() > 0.004 else ink_curve,
            sharpen=not is_white(survey.bare),
        )

    def keeping_tint(self) -> Self:
        """For a ground whose colour is part of the design: it is made even, but not white."""
        ground = np.median(self.white[::4, ::4], axis=(0, 1))
        if ground.min() > LEAST_TINT * ground.max():
            return self
        # The ground's own hue may leave a channel empty, so all three follow the brightness.
        brightness = grey_of(self.white)
        gain = 1.12 * ground.max() / max(1, np.median(brightness[::4, ::4]))
        white = cv2.merge([cv2.convertScaleAbs(brightness, alpha=gain).clip(1)] * 3)
        return replace(self, white=white, colour_curve=_curve(*PICTURE_CURVE))

    def in_grey(self, grey: Image) -> Image:
        """For print on bare paper."""
        return self._inked(self.backend.divide(grey, self.backend.upload(grey_of(self.white))))

    def in_inks(self, image: Image) -> Image:
        """For pens, whose thin strokes show too little hue to tell which of them have any."""
        return self._inked(self.backend.divide(image, self.backend.upload(self.white)))

    def in_colour(self, image: Image) -> Image:
        even = self.backend.divide(image, self.backend.upload(self.white))
        return self.backend.lookup(even, self.colour_curve)

    def mixed(self, image: Image) -> Image:
        """Grey wherever that will do, since it has no fringes and no coloured noise."""
        mask = self.backend.upload(255 * self.colourful.view(np.uint8))
        grey = self.in_grey(self.backend.grey(image))
        return self.backend.choose(mask, self.in_colour(image), grey)

    def _inked(self, even: Image) -> Image:
        # Sharpening leaves no halo on paper, as nothing outshines white.
        if self.sharpen:
            sigma = max(0.7, math.sqrt(math.prod(even.shape[:2])) / 2800)
            even = self.backend.sharpen(even, sigma, SHARPENING)
        return self.backend.lookup(even, self.ink_curve)


def exposure_curve(survey: Survey) -> Array:
    """For what has no bare paper to judge the light by: it only makes up for dull exposure."""
    darkest, lightest = np.percentile(survey.small[::2, ::2], [0.5, 99.8])
    table = np.interp(np.arange(256), [min(darkest, 24), max(lightest, 180)], [0, 255])
    return np.asarray(table.round(), np.uint8)


def _white(survey: Survey, cleaning: float) -> Array:
    cleaning = min(cleaning, 0.25 * (1 - survey.ink))
    faint = survey.fine & (survey.darkest > 255 * 0.6)
    share = np.full(faint.shape, 1 - cleaning - 0.7 * survey.grain, np.float32)
    share[faint] += 0.6 * cleaning
    share[survey.coloured] = 0.96 - 0.7 * survey.grain
    share[shrunk(survey.pictures, 3)] = 0.985
    share = cv2.blur(share, (3, 3)) * ~survey.slivers
    # At a shadow's edge the darker side prevails, which leaves no line. But that would wash out
    # a faint stroke, or a picture.
    paper = shrunk(survey.light.paper, 3)
    soft = grey_of(paper) > 0.62 * grown(grey_of(survey.light.paper), 3)
    cv2.copyTo(survey.light.paper, (survey.pictures | (faint & soft)).view(np.uint8), paper)
    white = cv2.multiply(paper, cv2.merge([share] * 3), dtype=cv2.CV_8U)
    return survey.with_fill(np.maximum(white, 1))


def _curve(black: float, gamma: float) -> Array:
    levels = np.interp(np.linspace(0, 1, 256), [black, 1], [0, 1])
    return np.asarray(np.rint(255 * levels**gamma), np.uint8)
