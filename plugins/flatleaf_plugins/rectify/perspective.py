"""`rectify.perspective`."""

import math

import numpy as np
from pydantic import Field

from flatleaf import Declined, Page, Stage, hookimpl
from flatleaf.backend import Colour
from flatleaf.geometry import Quad, Size, homography, rectangle, transform
from flatleaf.source import FILM_DIAGONAL_MM

PHONE_FOCAL_LENGTH_MM = 27
# Standard deviations: of the focal length's logarithm, and of a right angle's cosine.
EXIF_DOUBT, GUESS_DOUBT, ANGLE_DOUBT = 0.08, 0.35, 0.003


class Perspective(Stage):
    """Turn the four corners into a rectangle with the paper's true proportions."""

    trim: float = Field(
        0.002, ge=0, le=0.1, description="The share cut from each side, so that no table shows."
    )

    @hookimpl
    def rectify(self, page: Page) -> Page:
        if page.corners is None:
            raise Declined("no page was located")
        ratio = true_ratio(page.corners, page.source.size, page.source.focal_length)
        size = _output_size(page.corners, ratio, page.source.size)
        whole = (np.multiply(rectangle(1, 1), 1 + 2 * self.trim) - self.trim) * size
        to_page = homography(whole, page.mapping.inverse(page.corners))
        corners = transform(to_page, rectangle(*size))
        flat = page.warped(to_page, size)
        if (corners >= 0).all() and (corners <= page.size).all():
            return flat
        return page.warped(to_page, size, fill=paper_colour(flat))


def true_ratio(corners: Quad, photo: Size, focal_length: float | None) -> float:
    """A photographed rectangle's width over its height, by the pinhole model.

    Zhang and He ("Whiteboard scanning and image enhancement", 2007) solve for the focal length that
    makes the sides perpendicular. That has no answer when two sides are parallel in the photo, and
    a wild one when they nearly are, so the known or usual focal length weighs in as a prior.
    """
    across, down, _ = homography(rectangle(1, 1), np.subtract(corners, np.divide(photo, 2))).T
    prior = focal_length or math.hypot(*photo) * PHONE_FOCAL_LENGTH_MM / FILM_DIAGONAL_MM
    departure = np.linspace(-0.8, 1.6, 1201)
    focal = prior * np.exp(departure)
    # The two sides in space, for each focal length.
    width, height = (np.hypot(math.hypot(x, y), focal * z) for x, y, z in (across, down))
    cosine = (across[:2] @ down[:2] + focal**2 * across[2] * down[2]) / (width * height)
    # Bent paper has no right angles at any focal length, so a large miss counts for little more.
    miss = 4 * np.log1p((cosine / ANGLE_DOUBT) ** 2 / 4)
    best = np.argmin(miss + (departure / (EXIF_DOUBT if focal_length else GUESS_DOUBT)) ** 2)
    return float(width[best] / height[best])


def _output_size(corners: Quad, ratio: float, photo: Size) -> Size:
    """Large enough for the detail of the near end, but not much larger than the photo."""
    a, b, c, d = corners
    area = max(math.dist(a, b), math.dist(d, c)) * max(math.dist(a, d), math.dist(b, c))
    height = math.sqrt(min(area, 1.5 * photo[0] * photo[1]) / ratio)
    return max(1, round(height * ratio)), max(1, round(height))


def paper_colour(page: Page) -> Colour:
    """The colour of the bare paper, in the part of the page that the photo shows."""
    pixels = page.thumbnail(48)
    size = pixels.shape[1], pixels.shape[0]
    centres = (np.stack(np.meshgrid(*map(np.arange, size)), -1) + 0.5) * page.size / size
    in_photo = page.to_source(centres)
    seen = ((in_photo >= 0) & (in_photo <= page.source.size)).all(-1)
    if not seen.any():
        return 255, 255, 255
    # At this size print darkens the paper around it, so the lighter half is the truer.
    light = pixels[seen].sum(1)
    red, green, blue = np.median(pixels[seen][light >= np.median(light)], axis=0)
    return int(red), int(green), int(blue)
