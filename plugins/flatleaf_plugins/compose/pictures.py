"""What the formats that hold pictures share."""

import io
from collections.abc import Callable
from typing import Any

import cv2
from PIL import Image

from flatleaf import Output, Page, Writer
from flatleaf.geometry import Array
from flatleaf.paper import MM_PER_INCH, paper_size


class NumberedFiles:
    """Writes `name.ext` if it is given one file's contents, or else `name-1.ext`, `name-2.ext`."""

    def __init__(self, output: Output) -> None:
        self._output = output
        self._count = 0
        self._held = b""

    def add(self, data: bytes) -> None:
        if self._count:
            self._write(f"-{self._count}")
        self._count, self._held = self._count + 1, data

    def close(self) -> None:
        self._write(f"-{self._count}" if self._count > 1 else "")

    def _write(self, ending: str) -> None:
        path = self._output.path
        with self._output.open(path.with_stem(path.stem + ending)) as file:
            file.write(self._held)


class FilePerPage(Writer):
    def __init__(self, output: Output, encode: Callable[[Page], bytes]) -> None:
        self._files = NumberedFiles(output)
        self._encode = encode

    def encode(self, page: Page) -> bytes:
        return self._encode(page)

    def add(self, encoded: bytes) -> None:
        self._files.add(encoded)

    def close(self) -> None:
        self._files.close()


def finished(page: Page) -> Array:
    """The page's pixels, with one channel if enhancement left it no colour."""
    return page.picture.backend.download(page.picture.finished())


def resolution(page: Page) -> tuple[float, float]:
    """Pixels to the inch, across and down."""
    width, height = paper_size(page)
    return MM_PER_INCH * page.width / width, MM_PER_INCH * page.height / height


def is_black_and_white(pixels: Array) -> bool:
    # Most grey pictures are known by a few of their rows.
    parts = (pixels[::16], pixels)
    return pixels.ndim == 2 and not any(cv2.inRange(part, 1, 254).any() for part in parts)


def jpeg_bytes(pixels: Array, quality: int, **options: Any) -> bytes:
    return _saved(pixels, "JPEG", quality=quality, optimize=True, **options)


def png_bytes(pixels: Array, **options: Any) -> bytes:
    if is_black_and_white(pixels):
        pixels = pixels > 0
    return _saved(pixels, "PNG", compress_level=3, **options)


def _saved(pixels: Array, format: str, **options: Any) -> bytes:
    # Made from bare pixels, the file has none of the photo's metadata.
    file = io.BytesIO()
    Image.fromarray(pixels).save(file, format, **options)
    return file.getvalue()
