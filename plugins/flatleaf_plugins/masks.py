"""Small tools for the pictures and masks on which a page is judged."""

import math
from functools import cached_property

import cv2
import numpy as np

from flatleaf.geometry import Array, Size, scaled


def reduced(size: Size, area: float) -> Size:
    return scaled(size, min(1, math.sqrt(area / (size[0] * size[1]))))


def grown(values: Array, side: int) -> Array:
    """The greatest value in a square around each pixel. A mask stays a mask."""
    return _morphed(values, cv2.MORPH_DILATE, side)


def shrunk(values: Array, side: int) -> Array:
    return _morphed(values, cv2.MORPH_ERODE, side)


def span(values: Array, side: int) -> Array:
    """The greatest value in a square around each pixel, less the least."""
    return _morphed(values, cv2.MORPH_GRADIENT, side)


def _morphed(values: Array, operation: int, side: int) -> Array:
    plain = values.view(np.uint8) if values.dtype == bool else values
    result = cv2.morphologyEx(plain, operation, np.ones((side, side), np.uint8))
    return np.asarray(result).view(values.dtype)


def greatest(colours: Array) -> Array:
    """Of the three channels. NumPy is slow along a short last axis."""
    red, green, blue = cv2.split(colours)
    return np.asarray(np.maximum(np.maximum(red, green), blue))


def least(colours: Array) -> Array:
    red, green, blue = cv2.split(colours)
    return np.asarray(np.minimum(np.minimum(red, green), blue))


def grey_of(colours: Array) -> Array:
    return np.asarray(cv2.cvtColor(colours, cv2.COLOR_RGB2GRAY))


def fewest_channels(pixels: Array) -> Array:
    """One channel, if all three are the same."""
    if pixels.ndim == 2:
        return pixels
    # Most colour pictures are known by a few of their pixels.
    for part in (pixels[::16, ::16], pixels):
        grey = cv2.cvtColor(part, cv2.COLOR_RGB2GRAY)
        if cv2.norm(part, cv2.cvtColor(grey, cv2.COLOR_GRAY2RGB), cv2.NORM_INF):
            return pixels
    return np.asarray(grey)


def filled_in(values: Array, known: Array) -> Array:
    """Colours, carried smoothly into where they are not known.

    This is the pull-push method of Gortler et al. ("The Lumigraph", 1996).
    """
    mask = known.view(np.uint8)
    weighted = cv2.copyTo(cv2.cvtColor(values, cv2.COLOR_RGB2RGBA), mask).astype(np.float32)
    pushed = cv2.convertScaleAbs(_pushed(cv2.pyrDown(weighted) / 255), alpha=255)
    smooth = cv2.cvtColor(cv2.pyrUp(pushed, dstsize=known.shape[::-1]), cv2.COLOR_RGBA2RGB)
    return np.asarray(cv2.copyTo(values, mask, smooth))


def _pushed(weighted: Array) -> Array:
    weight = cv2.merge([np.ascontiguousarray(weighted[..., 3])] * 4)
    own = weighted / np.maximum(weight, 0.25 if weight.size > 4 else 1e-9)
    if weight.size == 4 or weight.min() >= 0.25:
        return np.asarray(own)
    around = cv2.pyrUp(_pushed(cv2.pyrDown(weighted)), dstsize=weight.shape[1::-1])
    return np.asarray(own + around * np.maximum(1 - 4 * weight, 0))


class Regions:
    """The connected parts of a mask. Each array has an entry for each; entry 0 is all the rest."""

    def __init__(self, mask: Array) -> None:
        _, self.labels, stats, _ = cv2.connectedComponentsWithStats(
            mask.view(np.uint8), connectivity=4
        )
        self.boxes = stats[:, :4]
        self.area = stats[:, 4]
        self.squareness = self.area / self.boxes[:, 2:].prod(1).clip(1)

    def mean(self, values: Array) -> Array:
        """Over every ninth pixel, which will do for regions large enough to matter."""
        labels, count = self.labels[::3, ::3].ravel(), len(self.area)
        totals = np.bincount(labels, values[::3, ::3].ravel(), count)
        return np.asarray(totals / np.bincount(labels, minlength=count).clip(1))

    def count(self, mask: Array) -> Array:
        return np.bincount(self.labels[mask], minlength=len(self.area))

    def share(self, mask: Array) -> Array:
        return np.asarray(self.count(mask) / self.area.clip(1))

    @cached_property
    def on_border(self) -> Array:
        """How many pixels of each lie on the picture's edge."""
        edge = np.concatenate([self.labels[[0, -1]].ravel(), self.labels[:, [0, -1]].ravel()])
        return np.bincount(edge, minlength=len(self.area))

    def window(self, label: int | np.integer) -> tuple[slice, slice]:
        left, top, width, height = self.boxes[label].tolist()
        return np.s_[top : top + height, left : left + width]

    def mask(self, chosen: Array) -> Array:
        return np.asarray(np.concatenate([[False], chosen[1:]]).take(self.labels))
