"""Pictures, through Pillow."""

import io
import math
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path
from typing import Any

import cv2
import numpy as np
from PIL import ExifTags, Image, ImageCms, ImageOps, UnidentifiedImageError

from flatleaf.errors import InputError, describe
from flatleaf.geometry import Array
from flatleaf.inputs.limits import MOST_PIXELS, check_size, too_large
from flatleaf.inputs.options import InputOptions
from flatleaf.source import FILM_DIAGONAL_MM, ArraySource, Source

COMMON_FORMATS = ["JPEG", "PNG"]
OTHER_FORMATS = ["TIFF", "WEBP", "BMP", "GIF", "PPM", "JPEG2000", "AVIF", "HEIF"]
# Programs write these when they do not know the resolution.
PLACEHOLDER_DPI = {72, 96}
BAND_ROWS = 64
# EXIF orientations: those that swap rows with columns, and OpenCV's code for the flip after that.
TRANSPOSED, FLIPS = (5, 6, 7, 8), {2: 1, 3: -1, 4: 0, 6: 1, 7: -1, 8: 0}

# Pillow's own limit, which is one for the whole process, lies below what phones make.
if Image.MAX_IMAGE_PIXELS is not None:
    Image.MAX_IMAGE_PIXELS = max(Image.MAX_IMAGE_PIXELS, MOST_PIXELS)


@dataclass(frozen=True, kw_only=True, eq=False)
class PictureSource(Source):
    file: Path | bytes = field(repr=False)
    frame: int | None = None
    """Which frame, in a file that has several pages."""

    def decode(self) -> Array:
        with open_picture(self.file, self.label) as image:
            is_srgb = image.mode == "RGB" and not _to_srgb(image.info.get("icc_profile"), "RGB")
            if is_srgb and image.format in ("JPEG", "MPO"):
                return _jpeg_pixels(image)
            if self.frame is not None:
                image.seek(self.frame)
            image.load()
            ImageOps.exif_transpose(image, in_place=True)
            return _rgb_pixels(image)

    def portable(self) -> Source:
        return self if isinstance(self.file, bytes) and self.frame is None else super().portable()


def picture_sources(file: Path | bytes, name: str, options: InputOptions) -> list[Source]:
    """The pages of a file. Only its headers are read."""
    with open_picture(file, name) as image:
        # In other formats, further frames are previews, depth maps or animation.
        count = getattr(image, "n_frames", 1) if image.format == "TIFF" else 1
        sources: list[Source] = []
        for index in options.chosen(name, count):
            frame = index if count > 1 else None
            if frame is not None:
                image.seek(frame)
            facts = _facts(image, name, options)
            sources.append(PictureSource(file=file, frame=frame, index=index, **facts))
        return sources


def pillow_source(image: Image.Image, name: str, options: InputOptions) -> Source:
    with _reading(name):
        facts = _facts(image, name, options)
        return ArraySource(pixels=_rgb_pixels(ImageOps.exif_transpose(image)), **facts)


@contextmanager
def open_picture(file: Path | bytes, name: str) -> Iterator[Image.Image]:
    with _reading(name), _open(io.BytesIO(file) if isinstance(file, bytes) else file) as image:
        yield image


@contextmanager
def _reading(name: str) -> Iterator[None]:
    try:
        yield
    except InputError:
        raise
    except UnidentifiedImageError as error:
        raise InputError(f"{name}: not a picture or a PDF, or its start is damaged") from error
    except Image.DecompressionBombError as error:
        raise too_large(name, "the picture") from error
    except Exception as error:  # Decoders raise many kinds for a damaged file.
        raise InputError(f"{name}: damaged or truncated ({describe(error)})") from error


def _open(file: Path | io.BytesIO) -> Image.Image:
    with suppress(UnidentifiedImageError):
        return Image.open(file, formats=COMMON_FORMATS)
    # The other decoders take a tenth of a second to import.
    import pi_heif

    pi_heif.register_heif_opener()
    return Image.open(file, formats=OTHER_FORMATS)


def _facts(image: Image.Image, name: str, options: InputOptions) -> dict[str, Any]:
    check_size(name, image.size)
    # PNG's own `getexif` decodes the whole picture, in case there is EXIF after it.
    late = image.format == "PNG" and _has_late_exif(image)
    exif = image.getexif() if late else Image.Image.getexif(image)
    camera = exif.get_ifd(ExifTags.IFD.Exif)
    equivalent = camera.get(ExifTags.Base.FocalLengthIn35mmFilm)
    equivalent = equivalent if isinstance(equivalent, int) else 0
    across, down = (float(value) for value in image.info.get("dpi", (0, 0)))
    # A camera's resolution says nothing about the paper.
    scanned = not equivalent and ExifTags.Base.FocalLength not in camera
    scanned &= 50 <= across <= 4800 and 50 <= down <= 4800 and round(across) not in PLACEHOLDER_DPI
    size = image.size
    if exif.get(ExifTags.Base.Orientation) in TRANSPOSED:
        across, down = down, across
        # The TIFF decoder has turned the size already.
        size = size if image.format == "TIFF" else (size[1], size[0])
    return {
        "name": name,
        "size": size,
        "dpi": (options.dpi, options.dpi) if options.dpi else (across, down) if scanned else None,
        "focal_length": equivalent * math.hypot(*size) / FILM_DIAGONAL_MM or None,
    }


def _has_late_exif(image: Image.Image) -> bool:
    file = getattr(image, "fp", None)
    return not isinstance(file, io.BytesIO) or b"eXIf" in file.getvalue()


def _jpeg_pixels(image: Image.Image) -> Array:
    """The upright pixels of an RGB file that is not yet loaded. This closes it.

    Pillow decodes into NumPy's memory here. Touching its own and copying that out would take
    nearly as long as the decoding.
    """
    orientation = image.getexif().get(ExifTags.Base.Orientation, 1)
    pixels: Array = np.zeros((image.height, image.width, 4), np.uint8)
    image.im = Image.frombuffer("RGBX", image.size, pixels, "raw", "RGBX", 0, 1).im
    image.load()
    image.close()
    pixels = cv2.cvtColor(pixels, cv2.COLOR_RGBA2RGB)
    pixels = cv2.transpose(pixels) if orientation in TRANSPOSED else pixels
    return cv2.flip(pixels, FLIPS[orientation], pixels) if orientation in FLIPS else pixels


def _rgb_pixels(image: Image.Image) -> Array:
    """Any Pillow picture as 8-bit sRGB, with transparency laid over white."""
    profile = image.info.get("icc_profile")
    if image.mode.startswith(("I", "F")):
        deep = np.nan_to_num(np.asarray(image, np.float32))
        # 32-bit files do not say what white is.
        whites = [65535] if ";16" in image.mode else [1, 255, 65535, deep.max()]
        white = next(level for level in whites if deep.max() <= level)
        image = Image.fromarray((deep * (255 / white)).round().clip(0, 255).astype(np.uint8))
    if image.has_transparency_data:
        paper = Image.new("RGBA", image.size, "white")
        image = Image.alpha_composite(paper, image.convert("RGBA")).convert("RGB")
    mode = "CMYK" if image.mode == "CMYK" else "RGB"
    to_srgb = _to_srgb(profile, mode)
    pixels = np.empty((image.height, image.width, 3), np.uint8)
    # In bands that stay in the cache; a copy of the whole takes as long as decoding a JPEG.
    for top in range(0, image.height, BAND_ROWS):
        band = image.crop((0, top, image.width, min(top + BAND_ROWS, image.height)))
        band = to_srgb.apply(_in_mode(band, mode)) if to_srgb else _in_mode(band, "RGB")
        pixels[top : top + BAND_ROWS] = np.asarray(band)
    return pixels


def _in_mode(image: Image.Image, mode: str) -> Image.Image:
    return image if image.mode == mode else image.convert(mode)


@lru_cache(8)
def _to_srgb(profile: bytes | None, mode: str) -> ImageCms.ImageCmsTransform | None:
    """None if the profile is sRGB already, or is of no use; viewers ignore such a one too."""
    if not profile:
        return None
    try:
        own = ImageCms.ImageCmsProfile(io.BytesIO(profile))
        if mode == "RGB" and (own.profile.profile_description or "").startswith("sRGB"):
            return None
        srgb = ImageCms.createProfile("sRGB")
        # Without its one-pixel cache, a transform is safe to share between threads.
        return ImageCms.buildTransform(own, srgb, mode, "RGB", flags=ImageCms.Flags.NOCACHE)
    except (OSError, ImageCms.PyCMSError):
        return None
