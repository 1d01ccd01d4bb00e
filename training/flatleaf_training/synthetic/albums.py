"""Folders of real pictures that synthetic photos borrow from."""

from collections.abc import Iterable
from functools import lru_cache
from pathlib import Path

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray
from PIL import Image, ImageOps

from flatleaf import UsageError
from flatleaf_plugins.evaluation.truth import load_set

Floats = NDArray[np.float32]  # pictures are (height, width, 3), from 0 to 1
SUFFIXES = {".jpg", ".jpeg", ".png", ".webp", ".tif", ".tiff", ".bmp"}
LONGEST = 640


class Album:
    """The pictures in some folders."""

    def __init__(self, folders: Iterable[Path]) -> None:
        self.paths = [path for folder in folders for path in pictures_in(folder)]

    def __len__(self) -> int:
        return len(self.paths)

    def pick(self, rng: Generator) -> Floats:
        return floats(read(self.paths[rng.integers(len(self))])[0])


class LabelledAlbum:
    """Photos whose pages' corners are known, from the `truth.jsonl` of some folders."""

    def __init__(self, folders: Iterable[Path]) -> None:
        self.entries = [truth for folder in folders for truth in load_set(folder)]
        if untold := [truth.image for truth in self.entries if not truth.tells_corners]:
            raise UsageError(f"{untold[0]} needs `corners` in its label: four [x, y], or null")

    def __len__(self) -> int:
        return len(self.entries)

    def pick(self, rng: Generator) -> tuple[Floats, Floats | None]:
        """A photo and its page's corners, if it has a page."""
        truth = self.entries[rng.integers(len(self))]
        pixels, scale = read(truth.image)
        corners = None if truth.corners is None else np.array(truth.corners, np.float32) * scale
        return floats(pixels), corners


def pictures_in(folder: Path, below: bool = True) -> list[Path]:
    paths = sorted(
        path for path in folder.glob("**/*" if below else "*") if path.suffix.lower() in SUFFIXES
    )
    if not paths:
        raise ValueError(f"{folder} holds no pictures")
    return paths


@lru_cache(maxsize=2000)
def read(path: Path) -> tuple[NDArray[np.uint8], float]:
    """A picture as displayed, reduced to what training needs, and the factor of that reduction."""
    with Image.open(path) as image:
        longest = max(image.size)
        image.thumbnail((LONGEST, LONGEST))
        return np.asarray(ImageOps.exif_transpose(image).convert("RGB")), max(image.size) / longest


def floats(pixels: NDArray[np.uint8]) -> Floats:
    return np.multiply(pixels, 1 / 255, dtype=np.float32)
