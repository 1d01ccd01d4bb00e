"""The page that passes from stage to stage."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import islice
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from flatleaf.backend import Backend, Colour
from flatleaf.geometry import Array, Point, Quad, Size, as_points, as_quad, scaling, within
from flatleaf.mapping import Mapping
from flatleaf.picture import Finish, Picture
from flatleaf.source import ArraySource, Source
from flatleaf.tree import Block, Line
from flatleaf.usage import Usage

Finding = str | float | bool


@dataclass(frozen=True, slots=True)
class StepRecord:
    """What one step did for a page."""

    slot: str
    name: str
    backend: str
    ms: float
    usage: Usage = field(default_factory=Usage, hash=False)
    declined: str | None = None


@dataclass(frozen=True, eq=False)
class Page:
    """Immutable: each `with_...` method gives a new page, which shares pixels with this one."""

    source: Source
    picture: Picture = field(repr=False)
    mapping: Mapping = field(default_factory=Mapping, repr=False)
    """Takes this page's points to the source's."""
    corners: Quad | None = None
    """Where the paper lies in the source, if it was found."""
    corner_confidence: float | None = None
    outline: tuple[Point, ...] = field(default=(), repr=False)
    """The paper's edge in the source, roughly, if it was traced: bent paper is no quad."""
    paper_mm: tuple[float, float] | None = None
    """The paper's shorter and longer side, if they were named."""
    sighted: tuple[Line, ...] | None = field(default=None, repr=False)
    """Lines that a stage saw before `layout`, kept so that later stages need not look again."""
    findings: dict[str, Finding] = field(default_factory=dict)
    """What stages found out about the page, such as its `kind`."""
    blocks: tuple[Block, ...] = field(default=(), repr=False)
    steps: tuple[StepRecord, ...] = field(default=(), repr=False)
    problems: tuple[str, ...] = ()
    """Why the page is not all that was asked for. It is still written, and the scan exits 1."""

    @classmethod
    def of(cls, source: Source, backend: Backend) -> Self:
        return cls(source, Picture.of(source, backend))

    @property
    def size(self) -> Size:
        return self.picture.size

    @property
    def width(self) -> int:
        return self.size[0]

    @property
    def height(self) -> int:
        return self.size[1]

    @property
    def pixels(self) -> Array:
        """The page as it now looks: read-only RGB uint8, of shape (height, width, 3)."""
        image = self.picture.converted(self.picture.finished(), grey=False)
        pixels = self.picture.backend.download(image).view()
        pixels.flags.writeable = False
        return pixels

    def thumbnail(self, long_side: int) -> Array:
        """A small RGB copy without the finish, which costs far less than `pixels`."""
        size = within(self.size, long_side)
        return self.picture.backend.download(self.picture.view(size))

    @property
    def lines(self) -> list[Line]:
        return [line for block in self.blocks for line in block.lines]

    @property
    def text(self) -> str:
        return "\n\n".join(text for block in self.blocks if (text := block.text))

    def to_source(self, points: ArrayLike) -> Array:
        """Where points of this page lie in the source."""
        return self.mapping(points)

    def with_pixels(self, pixels: Array) -> Self:
        """Replace the picture, for every later stage, with an RGB or grey uint8 array."""
        if pixels.dtype != np.uint8 or pixels.shape[2:] not in [(), (3,)] or pixels.ndim < 2:
            raise ValueError(
                "pixels must be uint8, of shape (height, width, 3) or (height, width); "
                f"these are {pixels.dtype} of shape {pixels.shape}"
            )
        rgb = np.dstack([pixels] * 3) if pixels.ndim == 2 else pixels.copy()
        source = ArraySource(name=self.source.name, size=(rgb.shape[1], rgb.shape[0]), pixels=rgb)
        picture = Picture.of(source, self.picture.backend)
        return replace(self, sighted=None)._moved(Mapping(scaling(source.size, self.size)), picture)

    def with_finish(self, finish: Finish, grey: bool = False) -> Self:
        """Change only the page's looks: `finish` runs when an output first needs the pixels.

        It is given the picture in RGB, or in grey if it asks for that.
        """
        return replace(self, picture=self.picture.with_finish(finish, grey))

    def warped(self, through: Array | Mapping, size: Size, fill: Colour | None = None) -> Self:
        """See the page through a homography or mapping from the new page's points to this one's."""
        mapping = through if isinstance(through, Mapping) else Mapping(through)
        page = self.settled()
        return page._moved(mapping, page.picture.warped(mapping, size, fill))

    def settled(self) -> Self:
        """The page with its finish applied, as a stage needs it that builds on the page's looks."""
        return self.with_pixels(self.pixels) if self.picture.finish else self

    def on(self, backend: Backend) -> Self:
        """The same page, with its picture on another backend."""
        if backend is self.picture.backend:
            return self
        picture = replace(self.picture, pyramid=self.picture.pyramid.on(backend))
        return replace(self, picture=picture)

    def with_corners(self, corners: ArrayLike, confidence: float | None = None) -> Self:
        return replace(self, corners=as_quad(corners), corner_confidence=confidence)

    def with_outline(self, points: ArrayLike) -> Self:
        return replace(self, outline=as_points(points))

    def with_findings(self, **findings: Finding) -> Self:
        return replace(self, findings=self.findings | findings)

    def with_blocks(self, blocks: Iterable[Block]) -> Self:
        return replace(self, blocks=tuple(blocks))

    def with_lines(self, lines: Iterable[Line]) -> Self:
        """Replace the tree with newly found lines, each in a block of its own."""
        return self.with_blocks(Block((line,)) for line in lines)

    def with_readings(self, lines: Iterable[Line]) -> Self:
        """Replace each of `self.lines` with the line in its position, and keep the blocks."""
        remaining = (new for _, new in zip(self.lines, lines, strict=True))
        return self.with_blocks(
            replace(block, lines=tuple(islice(remaining, len(block.lines))))
            for block in self.blocks
        )

    def with_problem(self, message: str) -> Self:
        return replace(self, problems=(*self.problems, message))

    def _moved(self, mapping: Mapping, picture: Picture) -> Self:
        blocks = (
            replace(block, area=block.area and as_quad(mapping.inverse(np.array(block.area))))
            for block in self.with_readings(_carried(self.lines, mapping)).blocks
        )
        return replace(
            self,
            blocks=tuple(blocks),
            picture=picture,
            mapping=self.mapping.after(mapping, picture.size),
            sighted=self.sighted and tuple(_carried(self.sighted, mapping)),
        )


def _carried(lines: Sequence[Line], mapping: Mapping) -> Iterator[Line]:
    """Lines as they lie on the new page. All their points are moved at once, for speed."""
    parts = [(line.quad, line.spine, *(word.quad for word in line.words)) for line in lines]
    points = np.array([point for line in parts for part in line for point in part]).reshape(-1, 2)
    moved = iter(as_points(mapping.inverse(points)))
    for line in lines:
        quad, spine = as_quad([*islice(moved, 4)]), tuple(islice(moved, len(line.spine)))
        words = tuple(replace(word, quad=as_quad([*islice(moved, 4)])) for word in line.words)
        yield replace(line, quad=quad, spine=spine, words=words)
