"""Image kernels. Each is a shader in shaders/images that gives the value of one pixel."""

import math
import struct
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import cv2
import numpy as np

from flatleaf.backend import Colour, Morphology
from flatleaf.geometry import Array, Size
from flatleaf_backends.webgpu.device import INPUTS, Device, Unsupported, shader_file
from flatleaf_backends.webgpu.memory import Buffer

BANDS = INPUTS - 1  # The first input holds a kernel's own data.
MOST_IMAGES, MOST_PARAMETERS = 3, 40
PIXELS_A_WORKGROUP = 4 * 256
# More than this many pixels in one average would keep a single invocation busy for too long.
LARGEST_BOX = 4096
# Whether each step takes the greatest value (1) or the least (-1).
MORPHOLOGY = {"dilate": (1,), "erode": (-1,), "open": (-1, 1), "close": (1, -1)}


@dataclass(frozen=True)
class Tiled:
    """An image's bytes in NumPy's order, cut into bands that each fit a buffer.

    A shader sees all the bands of its inputs at once, so there are no seams to hide.
    """

    shape: tuple[int, ...]
    bands: tuple[Buffer, ...]

    @property
    def size(self) -> Size:
        return self.shape[1], self.shape[0]

    @property
    def channels(self) -> int:
        return math.prod(self.shape[2:])


class ImageKernels:
    """The backend's kernels, by the same names."""

    def __init__(self, device: Device) -> None:
        self._device = device
        # Whole groups of four pixels, whether grey or RGB.
        self._band = device.largest // 12 * 12

    def upload(self, pixels: Array) -> Tiled:
        if pixels.dtype != np.uint8 or pixels.ndim < 2 or pixels.shape[2:] not in [(), (3,)]:
            raise Unsupported("an image is neither grey nor RGB in 8 bits")
        flat = np.ascontiguousarray(pixels).reshape(-1)
        bands = (flat[start : start + self._band] for start in range(0, flat.size, self._band))
        return Tiled(pixels.shape, tuple(map(self._device.upload, bands)))

    def download(self, image: Tiled) -> Array:
        sizes = self._band_sizes(image.shape)
        parts = self._device.download(list(zip(image.bands, sizes, strict=True)))
        return (np.concatenate(parts) if len(parts) > 1 else parts[0]).reshape(image.shape)

    def resize(self, image: Tiled, size: Size) -> Tiled:
        (width, height), (new_width, new_height) = image.size, size
        if size == image.size:
            return image
        slight = 2 * new_width > width + 1 and 2 * new_height > height + 1
        if slight or new_width > width or new_height > height:
            place = _centres if slight else _straddles
            positions = np.r_[place(width, new_width), place(height, new_height)]
            return self._builtin("interpolate", image, size=size, data=positions)
        if width * height > LARGEST_BOX * new_width * new_height:
            image = self._builtin("average", image, size=(new_width, height))
        return self._builtin("average", image, size=size)

    def warp(self, image: Tiled, matrix: Array, size: Size, fill: Colour | None) -> Tiled:
        terms: dict[str, Any] = {f"m{y}{x}": float(term) for (y, x), term in np.ndenumerate(matrix)}
        return self._builtin("warp", image, size=size, **terms, fill=_packed(fill))

    def remap(self, image: Tiled, x: Array, y: Array) -> Tiled:
        def points(piece: slice) -> Array:
            return np.stack([x.reshape(-1)[piece], y.reshape(-1)[piece]], 1)

        return self._builtin("remap", image, size=(x.shape[1], x.shape[0]), data=points)

    def bend(self, image: Tiled, grid: Array, size: Size, fill: Colour | None) -> Tiled:
        rows, columns = grid.shape[:2]
        return self._builtin(
            "bend", image, size=size, data=grid, rows=rows, columns=columns, fill=_packed(fill)
        )

    def strip(self, image: Tiled, top: Array, bottom: Array, height: int) -> Tiled:
        return self._builtin("strip", image, size=(len(top), height), data=np.hstack([top, bottom]))

    def grey(self, image: Tiled) -> Tiled:
        return self._builtin("grey", image, channels=1)

    def blur(self, image: Tiled, sigma: float) -> Tiled:
        exact = cv2.getGaussianKernel(round(6 * sigma + 1) | 1, sigma)
        # In 256ths that add up to one, as OpenCV has them.
        taps = np.diff(np.rint(256 * exact.cumsum()), prepend=0) / 256
        for down in (0, 1):
            image = self._builtin("blur", image, data=taps, taps=len(taps), down=down)
        return image

    def sharpen(self, image: Tiled, sigma: float, amount: float) -> Tiled:
        return self._builtin("sharpen", image, self.blur(image, sigma), amount=float(amount))

    def morphology(self, image: Tiled, operation: Morphology, size: Size) -> Tiled:
        for sign in MORPHOLOGY[operation]:
            for down, length in enumerate(size):
                image = self._builtin("extreme", image, sign=sign, length=length, down=down)
        return image

    def divide(self, image: Tiled, divisor: Tiled) -> Tiled:
        return self._builtin("divide", image, self.resize(divisor, image.size))

    def lookup(self, image: Tiled, table: Array) -> Tiled:
        if table.dtype != np.uint8 or table.size not in (256, 3 * 256):
            raise Unsupported("a table is not of 256 bytes a channel")
        return self._builtin(
            "lookup", image, data=np.broadcast_to(table.reshape(256, -1), (256, 3))
        )

    def choose(self, mask: Tiled, colour: Tiled, grey: Tiled) -> Tiled:
        return self._builtin("choose", colour, grey, self.resize(mask, grey.size))

    def apply(
        self, wgsl: str, images: tuple[Tiled, ...], parameters: Mapping[str, object]
    ) -> Tiled:
        """A plugin's kernel. Its numbers are all f32, however YAML or Python wrote them."""
        numbers = {
            name: float(value)
            for name, value in parameters.items()
            if isinstance(value, int | float | np.integer | np.floating)
        }
        if len(numbers) < len(parameters):
            raise Unsupported("a kernel's parameter is not a number")
        return self._run(wgsl, images, images[0].shape, None, numbers)

    def _builtin(
        self,
        name: str,
        *images: Tiled,
        size: Size | None = None,
        channels: int | None = None,
        data: Array | Callable[[slice], Array] | None = None,
        **parameters: float,
    ) -> Tiled:
        width, height = size or images[0].size
        shape = (height, width, 3) if (channels or images[0].channels) == 3 else (height, width)
        return self._run(shader_file(f"images/{name}"), images, shape, data, parameters)

    def _run(
        self,
        wgsl: str,
        images: tuple[Tiled, ...],
        shape: tuple[int, ...],
        data: Array | Callable[[slice], Array] | None,
        parameters: Mapping[str, float],
    ) -> Tiled:
        """`data` is an array, or a function that gives the part for a stretch of pixels."""
        bands = [band for image in images for band in image.bands]
        if len(bands) > BANDS or len(images) > MOST_IMAGES or len(parameters) > MOST_PARAMETERS:
            raise Unsupported("a kernel's inputs are more than one shader can take")
        types = "".join("f" if isinstance(value, float) else "i" for value in parameters.values())
        source = _source(wgsl, tuple(parameters), types, tiled=len(bands) > len(images))
        result = Tiled(shape, tuple(map(self._device.allocate, self._band_sizes(shape))))
        shapes = _shapes(images, result)
        values = struct.pack(types, *parameters.values())
        a_band, pixels = self._band // result.channels, shape[0] * shape[1]
        for start, stop in _pieces(pixels, a_band, self._band // 48 * 4):
            table = data(slice(start, stop)) if callable(data) else data
            extra = None if table is None else self._device.upload(np.asarray(table, np.float32))
            piece = struct.pack("4i", start, stop, start % a_band, self._band // 4)
            self._device.dispatch(
                source,
                shapes + piece + values,
                result.bands[start // a_band],
                [extra, *bands],
                math.ceil((stop - start) / PIXELS_A_WORKGROUP),
            )
        return result

    def _band_sizes(self, shape: tuple[int, ...]) -> list[int]:
        size = math.prod(shape)
        return [min(self._band, size - start) for start in range(0, size, self._band)]


def _pieces(pixels: int, a_band: int, most: int) -> list[tuple[int, int]]:
    """Stretches of pixels that each lie in one band, and whose points would fit a buffer."""
    starts = [
        start
        for band in range(0, pixels, a_band)
        for start in range(band, min(band + a_band, pixels), most)
    ]
    return list(zip(starts, [*starts[1:], pixels], strict=True))


def _shapes(images: tuple[Tiled, ...], result: Tiled) -> bytes:
    rows, first_band = np.zeros((MOST_IMAGES + 1, 4), np.int32), 0
    for row, image in enumerate(images):
        rows[row] = *image.size, image.channels, first_band
        first_band += len(image.bands)
    rows[-1] = *result.size, result.channels, 0
    return rows.tobytes()


def _centres(length: int, count: int) -> Array:
    """Where the centres of `count` new pixels lie among `length` old ones."""
    return (np.arange(count) + 0.5) * (length / count) - 0.5


def _straddles(length: int, count: int) -> Array:
    """Positions that blend only where a new pixel straddles two old ones."""
    new = np.arange(count)
    start = new * length // count
    return np.asarray(start + ((new + 1) * length - (start + 1) * count).clip(0) % length / length)


def _packed(fill: Colour | None) -> int:
    return int.from_bytes(bytes(fill), "little") if fill else -1


@lru_cache(256)
def _source(wgsl: str, names: tuple[str, ...], types: str, tiled: bool) -> str:
    fields = "".join(f"{name}: {kind}32, " for name, kind in zip(names, types, strict=True))
    own = "images: array<vec4i, 4>, piece: Piece"
    # The kernel comes first, so that the compiler's line numbers are its author's.
    return "\n".join([
        wgsl,
        f"struct Given {{ {own}, {fields} }}",
        f"const TILED = {str(tiled).lower()};",
        shader_file("images/frame"),
    ])  # fmt: skip
