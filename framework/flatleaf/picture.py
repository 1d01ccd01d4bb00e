"""A page's picture, kept as a recipe, so that the photo is resampled once and only as needed."""

import copy
import math
import threading
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from typing import Self

import cv2
import numpy as np

from flatleaf.backend import Backend, Colour, Image
from flatleaf.geometry import Array, Size, as_quad, extent, rectangle, scaling, transform
from flatleaf.mapping import Mapping, Mesh
from flatleaf.source import Source

Finish = Callable[[Image], Image]
"""Improves the looks of an image, and keeps its size. It may make an RGB image grey."""

# Linear interpolation starts to skip thin strokes when it shrinks by more than this.
MOST_SHRINKAGE = 1.7
# Strips are cut together up to this width: few launches on a GPU, and within a processor's cache.
COLUMNS_AT_ONCE = 4096


class Pyramid:
    """A source's pixels on the backend, at full size and halved as often as is asked for."""

    def __init__(self, source: Source, backend: Backend) -> None:
        self.source = source
        self.backend = backend
        self._levels: dict[Backend, list[Image]] = {}
        self._lock = threading.Lock()

    def level(self, shrinkage: float) -> tuple[Image, Array]:
        """The level to shrink from, and the matrix that takes the source's points to it."""
        depth = _depth(shrinkage)
        with self._lock:
            if self.backend not in self._levels:
                self._levels[self.backend] = [self._whole()]
            levels = self._levels[self.backend]
            while len(levels) <= depth:
                levels.append(self._halved(levels[-1]))
        return levels[depth], scaling((2**depth, 2**depth), (1, 1))

    def on(self, backend: Backend) -> Self:
        """The same pyramid on another backend. The two decode once, and are released together."""
        twin = copy.copy(self)
        twin.backend = backend
        return twin

    def release(self) -> None:
        with self._lock:
            self._levels.clear()

    def _halved(self, image: Image) -> Image:
        """By exactly two: any other ratio takes five times as long. An odd edge is repeated."""
        width, height = _size_of(image)
        size = (width + 1) // 2, (height + 1) // 2
        if width % 2 or height % 2:
            return self.backend.warp(image, scaling((1, 1), (2, 2)), size)
        return self.backend.resize(image, size)

    def _whole(self) -> Image:
        for backend, levels in self._levels.items():
            return _moved(levels[0], backend, self.backend)
        return self.backend.upload(self.source.decode())


@dataclass(frozen=True, eq=False)
class Picture:
    """A view of a pyramid through a mapping, and the finish that improves its looks.

    `view` and `strips` leave the finish out, because networks read best from the plain photo.
    """

    pyramid: Pyramid
    size: Size
    mapping: Mapping = field(default_factory=Mapping)
    """Takes this picture's points to the pyramid's."""
    fill: Colour | None = None
    finish: Finish | None = None
    finisher: Backend | None = None
    """The backend whose images the finish takes."""
    grey: bool = False
    """The finish needs no colour, so a third of the resampling will do."""
    _finished: list[Image] = field(default_factory=list, init=False, repr=False)

    @classmethod
    def of(cls, source: Source, backend: Backend) -> Self:
        return cls(Pyramid(source, backend), source.size)

    @property
    def backend(self) -> Backend:
        return self.pyramid.backend

    def view(self, size: Size, grey: bool = False) -> Image:
        """The whole picture, unfinished, at any size."""
        matrix = self.mapping.matrix @ scaling(size, self.size)
        width, height = extent(as_quad(transform(matrix, rectangle(*size))))
        shrinkage = min(width / size[0], height / size[1])
        image, to_level = self.pyramid.level(shrinkage)
        image = self.backend.grey(image) if grey else image
        fill = self.fill and (_as_grey(self.fill) if grey else self.fill)
        if self.mapping.mesh:
            grid = transform(to_level, self.mapping(Mesh.nodes(self.size)))
            return self.backend.bend(image, grid.astype(np.float32), size, fill)
        matrix = to_level @ matrix
        if np.allclose(matrix, scaling(size, _size_of(image))):
            return image if _size_of(image) == size else self.backend.resize(image, size)
        return self.backend.warp(image, matrix, size, fill)

    def strips(self, columns: Sequence[Array], height: int) -> list[Array]:
        """Each strip is given as the top and the bottom points of its columns: (2, n, 2)."""
        middles = self.mapping(
            np.reshape([ends[:, ends.shape[1] // 2] for ends in columns], (-1, 2))
        )
        shrinkages = np.linalg.norm(middles[0::2] - middles[1::2], axis=1) / height

        def side_by_side(group: list[int]) -> Image:
            image, to_level = self.pyramid.level(shrinkages[group[0]])
            ends = self.mapping(np.concatenate([columns[index] for index in group], 1))
            top, bottom = (ends * to_level.diagonal()[:2]).astype(np.float32)
            return self.backend.strip(image, top, bottom, height)

        widths = [ends.shape[1] for ends in columns]
        groups = _grouped(widths, map(_depth, shrinkages.tolist()))
        found: dict[int, Array] = {}
        for group, image in zip(groups, self.backend.map(side_by_side, groups), strict=True):
            cuts = np.cumsum([widths[index] for index in group[:-1]], dtype=int)
            found.update(zip(group, np.split(self.backend.download(image), cuts, 1), strict=True))
        return [found[index] for index in range(len(columns))]

    def finished(self) -> Image:
        """The picture at full size, as the user gets it. It may be grey."""
        if not self._finished:
            image = self.view(self.size, self.grey)
            if self.finish and self.finisher:
                image = self.finish(_moved(image, self.backend, self.finisher))
                image = _moved(image, self.finisher, self.backend)
            self._finished.append(image)
        return self._finished[0]

    def with_finish(self, finish: Finish, grey: bool) -> Self:
        earlier = self.finish
        if earlier is None:
            return replace(self, finish=finish, finisher=self.backend, grey=grey)
        here, there = self.backend, self.finisher or self.backend

        def both(image: Image) -> Image:
            image = _moved(earlier(_moved(image, here, there)), there, here)
            return finish(self.converted(image, grey))

        return replace(self, finish=both, finisher=here)

    def converted(self, image: Image, grey: bool) -> Image:
        """An RGB or grey image as the one of the two that is wanted."""
        if len(image.shape) == 3:
            return self.backend.grey(image) if grey else image
        if grey:
            return image
        return self.backend.upload(cv2.cvtColor(self.backend.download(image), cv2.COLOR_GRAY2RGB))

    def warped(self, mapping: Mapping, size: Size, fill: Colour | None) -> Self:
        whole = self.mapping.after(mapping, size)
        return replace(self, mapping=whole, size=size, fill=fill or self.fill)

    def release(self) -> None:
        """Free all pixels. They are made again if they are needed again."""
        self._finished.clear()
        self.pyramid.release()


def _as_grey(colour: Colour) -> Colour:
    level = round(np.dot(colour, (0.299, 0.587, 0.114)))
    return level, level, level


def _depth(shrinkage: float) -> int:
    return max(0, math.ceil(math.log2(max(shrinkage, 1) / MOST_SHRINKAGE)))


def _grouped(widths: Sequence[int], depths: Iterable[int]) -> list[list[int]]:
    """The positions of strips that can be cut from one level with one kernel."""
    groups: list[list[int]] = []
    last_depth, room = -1, 0
    for depth, index in sorted((depth, index) for index, depth in enumerate(depths)):
        if depth != last_depth or widths[index] > room:
            groups.append([])
            last_depth, room = depth, COLUMNS_AT_ONCE
        groups[-1].append(index)
        room -= widths[index]
    return groups


def _moved(image: Image, holder: Backend, to: Backend) -> Image:
    return image if holder is to else to.upload(holder.download(image))


def _size_of(image: Image) -> Size:
    return image.shape[1], image.shape[0]
