"""What printers, fax machines, scanners and cameras do to a picture of text.

The public functions take and give grey uint8 pictures of any size, dark ink on light paper.
`size` is the font's size in pixels, to which the damage is scaled so that text stays legible.
"""

from functools import cache
from typing import Any

import cv2
import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

Grey = NDArray[np.uint8]
Plane = NDArray[np.floating[Any]]  # float32, with 1 for full ink
_NOISE_SIDE = 1024


def damaged(rng: Generator, picture: Grey, size: float) -> Grey:
    """One of the ways in which a page reaches us, at random."""
    draw = rng.random()
    if draw < 0.24:
        return faxed(rng, printed(rng, picture, size) if draw < 0.03 else picture, size)
    if draw < 0.34:
        return photographed(rng, printed(rng, picture, size), size, harshness=0.6)
    return photographed(rng, picture, size, harshness=1.0 if draw < 0.92 else 0.2)


def printed(rng: Generator, picture: Grey, size: float) -> Grey:
    """A worn printer: thermal, dot-matrix or ribbon, with fading and broken strokes."""
    ink, draw = _ink(picture), rng.random()
    if draw < 0.5:
        ink = _thermal(rng, ink, size)
    elif draw < 0.65:
        ink = _dotted(rng, ink, size)
    if rng.random() < 0.6:
        grain = noise(rng, ink.shape, size * rng.uniform(0.03, 0.12))
        ink = ink * np.clip(rng.uniform(0.7, 1.2) + grain * rng.uniform(0.1, 0.35), 0, 1)
    if rng.random() < 0.5:
        fading = noise(rng, ink.shape, size * rng.uniform(0.6, 4))
        ink = ink * np.clip(0.8 + fading * rng.uniform(0.1, 0.3), 0.25, 1)
    return _grey(ink)


def faxed(rng: Generator, picture: Grey, size: float) -> Grey:
    """Copied or faxed in black and white, and then stored at a low resolution."""
    ink = _ink(picture)
    for _ in range(1 + (rng.random() < 0.25)):
        ink = _blurred(ink, size * rng.uniform(0.012, 0.04))
        roughness = noise(rng, ink.shape, size * rng.uniform(0.03, 0.08)) * rng.uniform(0.02, 0.13)
        toner = noise(rng, ink.shape, size * rng.uniform(0.5, 3)) * rng.uniform(0, 0.07)
        # Thin strokes peak lower than thick ones, and must not vanish altogether.
        level = rng.uniform(0.28, 0.95) * float((ink**2).sum() / (ink.sum() + 1e-6)) + 0.02
        ink = ink + (roughness + toner) * np.minimum(ink * 5, 1)
        if rng.random() < 0.45:
            dots = rng.uniform(20, 36) / size
            ink = _resized(ink, dots, dots * (0.55 if rng.random() < 0.4 else 1))
        ink = _fitted((ink > level).astype(np.float32), picture, cv2.INTER_LINEAR)
    if rng.random() < 0.3:
        specks = noise(rng, ink.shape, size * rng.uniform(0.04, 0.12)) > rng.uniform(2.1, 3.2)
        ink = np.maximum(ink, specks)
    if rng.random() < 0.85:
        scale = (rng.uniform(8.5, 16) if rng.random() < 0.8 else rng.uniform(16, 30)) / size
        ink = _resized(
            ink, scale, scale, cv2.INTER_AREA if rng.random() < 0.8 else cv2.INTER_LINEAR
        )
        if rng.random() < 0.5:
            ink = _sharpened(ink, 0.8, rng.uniform(0.2, 1))
    return _fitted(_grey(ink), picture, _any_interpolation(rng))


def photographed(rng: Generator, picture: Grey, size: float, harshness: float = 1.0) -> Grey:
    """Seen through a lens: uneven light, blur, few pixels, noise, sharpening and JPEG."""
    light = 1 - _ink(picture) * (1 - 0.75 * harshness * rng.random() ** 1.5)
    if rng.random() < 0.4 * harshness:
        light *= _shadow(rng, light.shape, size)
    if rng.random() < 0.2:
        light += noise(rng, light.shape, size * rng.uniform(0.05, 0.5)) * rng.uniform(0, 0.03)
    light = _defocused(rng, light, size * harshness)
    if rng.random() < 0.25:  # a phone's tone curve makes blurred strokes bold
        light = np.clip(light, 0, None) ** rng.uniform(1.3, 2.5)
    if rng.random() < 0.7:
        scale = float(np.exp(rng.uniform(np.log(18 - 9 * harshness), np.log(36)))) / size
        light = _resized(light, scale, scale)
    light = light * rng.uniform(0.45, 1) + rng.uniform(0, 0.1)
    light += noise(rng, light.shape, rng.uniform(0.7, 2)) * (0.03 * harshness * rng.random() ** 3)
    if rng.random() < 0.35:
        light = _sharpened(light, rng.uniform(0.8, 2.5), rng.uniform(0.3, 1.5))
    grey = _grey(1 - light)
    if rng.random() < 0.5:
        quality = [cv2.IMWRITE_JPEG_QUALITY, int(rng.uniform(65 - 40 * harshness, 92))]
        grey = cv2.imdecode(cv2.imencode(".jpg", grey, quality)[1], cv2.IMREAD_GRAYSCALE)
    return _fitted(grey, picture, _any_interpolation(rng))


def noise(rng: Generator, shape: tuple[int, ...], grain: float) -> Plane:
    """Smooth noise of about unit variance, whose blobs are `grain` pixels across."""
    rows, columns = (min(int(side / max(grain, 1)) + 2, _NOISE_SIDE) for side in shape)
    top, left = int(rng.random() * _NOISE_SIDE), int(rng.random() * _NOISE_SIDE)
    patch = _white_noise()[top : top + rows, left : left + columns]
    smooth: Plane = cv2.resize(patch, shape[::-1], interpolation=cv2.INTER_CUBIC)
    return smooth


@cache
def _white_noise() -> Plane:
    """Cutting patches from this is many times as fast as drawing new numbers."""
    return np.random.default_rng(0).standard_normal((2 * _NOISE_SIDE,) * 2, dtype=np.float32)


def _thermal(rng: Generator, ink: Plane, size: float) -> Plane:
    """A coarse raster, printed by a head in which some elements are weak or dead."""
    dots = rng.uniform(15, 30) / size
    raster = (_resized(ink, dots, dots) > rng.uniform(0.3, 0.55)).astype(np.float32)
    weak = rng.random(raster.shape[1]) < 0.15 * rng.random() ** 2
    raster[:, weak] *= rng.uniform(0, 0.6)
    if rng.random() < 0.2:
        raster[rng.random(len(raster)) < 0.1] *= rng.uniform(0, 0.6)
    return _blurred(_fitted(raster, ink, cv2.INTER_LINEAR), size * 0.012)


def _dotted(rng: Generator, ink: Plane, size: float) -> Plane:
    rows = rng.uniform(10, 15) / size
    pins = _resized(ink, rows * rng.uniform(1, 1.8), rows)
    struck = _fitted((pins > 0.33 * pins.max()).astype(np.float32), ink, cv2.INTER_NEAREST)
    down, across = (
        np.abs(np.sin((np.arange(side, dtype=np.float32) + 0.5) * (np.pi * count / side)))
        for side, count in zip(ink.shape, pins.shape, strict=True)
    )
    dots = struck * down[:, None] ** 2 * across ** rng.uniform(0, 2)
    return np.minimum(_blurred(dots, size * 0.02) * 2, 1)


def _shadow(rng: Generator, shape: tuple[int, ...], size: float) -> Plane:
    """Soft shading, or the hard edge of a shadow or a crease."""
    field = noise(rng, shape, size * rng.uniform(1.5, 8))
    edged = np.clip(field * float(np.exp(rng.uniform(-1, 3.5))), -1, 1)
    shade: Plane = 1 - (edged + 1) * rng.uniform(0.03, 0.27)
    return shade


def _defocused(rng: Generator, light: Plane, size: float) -> Plane:
    if rng.random() < 0.25:  # a shaking hand
        reach = max(1, round(size * rng.uniform(0.03, 0.11)))
        path = np.zeros((2 * reach + 1,) * 2, np.float32)
        angle = rng.uniform(0, np.pi)
        end = np.rint(reach * np.array([np.cos(angle), np.sin(angle)])).astype(int)
        cv2.line(path, (reach - end).tolist(), (reach + end).tolist(), 1.0)
        shaken = cv2.filter2D(light, -1, path / path.sum(), borderType=cv2.BORDER_REPLICATE)
        return _blurred(shaken, size * rng.uniform(0.01, 0.04))
    return _blurred(light, size * (0.008 + 0.08 * rng.random() ** 1.6))


def _blurred(plane: Plane, sigma: float) -> Plane:
    side = 2 * int(2.5 * sigma + 1) + 1
    blurred: Plane = cv2.GaussianBlur(plane, (side, side), sigma)
    return blurred


def _sharpened(plane: Plane, sigma: float, amount: float) -> Plane:
    return plane + (plane - _blurred(plane, sigma)) * amount


def _resized(plane: Plane, across: float, down: float, how: int = cv2.INTER_AREA) -> Plane:
    """Reduced, but never enlarged."""
    height, width = plane.shape
    size = max(1, round(width * min(across, 1))), max(1, round(height * min(down, 1)))
    resized: Plane = cv2.resize(plane, size, interpolation=how)
    return resized


def _fitted(picture: NDArray[Any], like: NDArray[Any], how: int) -> NDArray[Any]:
    fitted: NDArray[Any] = cv2.resize(picture, like.shape[::-1], interpolation=how)
    return fitted


def _any_interpolation(rng: Generator) -> int:
    return int(cv2.INTER_LINEAR if rng.random() < 0.6 else cv2.INTER_CUBIC)


def _ink(picture: Grey) -> Plane:
    return 1 - picture * np.float32(1 / 255)


def _grey(ink: Plane) -> Grey:
    return np.asarray(np.clip(255.5 - ink * 255, 0, 255), np.uint8)
