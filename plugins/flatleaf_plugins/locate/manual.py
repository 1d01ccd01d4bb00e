"""`locate.manual`."""

from typing import Literal

import numpy as np
from pydantic import Field, field_validator

from flatleaf import InputError, Page, Stage, hookimpl
from flatleaf.geometry import Quad, clockwise
from flatleaf_plugins.locate.quads import sides_of


class Manual(Stage):
    """Take the page's corners from the user."""

    corners: Quad = Field(description="Four [x, y], clockwise from the page's top left.")
    unit: Literal["pixel", "share"] = Field(
        "pixel", description="Pixels of the photo as displayed, or shares of its sides."
    )

    @field_validator("corners")
    @classmethod
    def _enclose_a_page(cls, corners: Quad) -> Quad:
        """Any other order is put right, since it could only give a mirrored or twisted page."""
        for order in (corners, clockwise(corners)):
            x, y = sides_of(np.array(order)).T
            if (x * np.roll(y, -1) > y * np.roll(x, -1)).all():
                return order
        raise ValueError("the corners must enclose a convex shape, with no three in a line")

    @hookimpl
    def locate(self, page: Page) -> Page:
        width, height = page.source.size
        corners = np.multiply(self.corners, (width, height) if self.unit == "share" else 1)
        centre = corners.mean(0)
        if (centre < 0).any() or (centre > (width, height)).any():
            raise InputError(f"the corners lie outside the picture, which is {width} × {height} px")
        if np.ptp(corners, axis=0).min() < 2:
            raise InputError("the corners enclose under two pixels; for shares, set `unit: share`")
        return page.with_corners(corners)
