"""A page as the parts of a note, which Markdown, HTML and DOCX each write in their own way."""

import math
import re
from abc import abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import groupby

import numpy as np

from flatleaf import Block, Page, Writer
from flatleaf.paper import paper_size
from flatleaf.tree import UNSPACED
from flatleaf_plugins.compose.markup import printable
from flatleaf_plugins.compose.pictures import finished, jpeg_bytes, png_bytes
from flatleaf_plugins.masks import fewest_channels
from flatleaf_plugins.ocr.structure.flow import joint_between
from flatleaf_plugins.ocr.structure.lists import counts_of

FIGURE_QUALITY = 85
# A page without blocks is blank if its brightness varies less than this, of 255.
BLANK = 40
# Markers that say something, so they stay in the item's text.
_TELLING = re.compile("[✓✔☐☑①-⑳]")
# A paragraph shorter than this has not been cut off by the end of a column.
SHORTEST_RUN_ON = 60
_UNFINISHED = re.compile(r"[^\W\d_][-,，、]?$")


@dataclass(frozen=True)
class Heading:
    text: str
    level: int


@dataclass(frozen=True)
class Paragraph:
    text: str


@dataclass(frozen=True)
class Caption:
    text: str


@dataclass
class Item:
    text: str
    marker: str
    lists: list["List"] = field(default_factory=list)


@dataclass
class List:
    numerals: str
    """As HTML names them: one of "1aAiI", or empty for bullets."""
    start: int
    items: list[Item] = field(default_factory=list)


@dataclass(frozen=True)
class Slot:
    """A place in a table's grid. The text of a cell that spans several is in the first."""

    text: str = ""
    row_span: int = 1
    column_span: int = 1
    spanned_from_above: bool = False
    spanned_from_left: bool = False


@dataclass(frozen=True)
class Table:
    rows: list[list[Slot]]


@dataclass(frozen=True)
class Figure:
    data: bytes
    format: str
    size_mm: tuple[float, float]
    text: str


Part = Heading | Paragraph | Caption | List | Table | Figure


class NoteWriter(Writer):
    """Holds back only a last paragraph, in case the next column or page goes on with it."""

    _open: Paragraph | None = None

    @abstractmethod
    def write(self, part: Part) -> None: ...

    def encode(self, page: Page) -> list[Part]:
        return list(_parts(page))

    def add(self, encoded: list[Part]) -> None:
        for part in encoded:
            if self._open and isinstance(part, Paragraph) and _runs_on(self._open, part):
                self._open = _rejoined(self._open, part)
                continue
            self._flush()
            if isinstance(part, Paragraph):
                self._open = part
            else:
                self.write(part)

    def close(self) -> None:
        self._flush()

    def _flush(self) -> None:
        if self._open:
            self.write(self._open)
        self._open = None


def _runs_on(first: Paragraph, second: Paragraph) -> bool:
    last_line = first.text.rpartition("\n")[2]
    goes_on = second.text[0].islower() or UNSPACED.match(second.text)
    return bool(
        len(last_line) >= SHORTEST_RUN_ON and goes_on and _UNFINISHED.search(last_line[-2:])
    )


def _rejoined(first: Paragraph, second: Paragraph) -> Paragraph:
    joint = joint_between(first.text, second.text, set())
    start = first.text[:-1] if joint == "hyphen" else first.text + " " * (joint == "space")
    return Paragraph(start + second.text)


def _parts(page: Page) -> Iterator[Part]:
    if not page.blocks and np.ptp(page.thumbnail(128).min(2)) > BLANK:
        yield _figure(page, (0, 0, *page.size), "")
    body = (block for block in page.blocks if block.kind not in ("header", "footer"))
    for is_list, blocks in groupby(body, key=lambda block: block.kind == "list"):
        if is_list:
            yield from _lists([block for block in blocks if block.text])
        else:
            yield from filter(None, (_part(page, block) for block in blocks))


def _part(page: Page, block: Block) -> Part | None:
    text = printable(block.text).strip()
    if block.kind == "figure":
        return _figure(page, block.box, " ".join(text.split()))
    if not text:
        return None
    if block.kind == "title":
        return Heading(" ".join(text.split()), min(max(block.level, 1), 6))
    if block.cells:
        return table_of(block)
    return Caption(text) if block.kind == "caption" else Paragraph(text)


def _figure(page: Page, box: tuple[float, float, float, float], text: str) -> Figure:
    left, top = np.clip(box[:2], 0, np.subtract(page.size, 1)).astype(int)
    right, bottom = max(math.ceil(box[2]), left + 1), max(math.ceil(box[3]), top + 1)
    pixels = fewest_channels(finished(page)[top:bottom, left:right])
    mm = paper_size(page)[0] / page.width
    size = pixels.shape[1] * mm, pixels.shape[0] * mm
    is_drawing = np.mean(pixels[::4, ::4] == 255) > 0.5
    if is_drawing:
        return Figure(png_bytes(pixels), "png", size, text)
    return Figure(jpeg_bytes(pixels, FIGURE_QUALITY), "jpeg", size, text)


def table_of(block: Block) -> Table:
    height = max(cell.row + cell.row_span for cell in block.cells)
    width = max(cell.column + cell.column_span for cell in block.cells)
    rows = [[Slot()] * width for _ in range(height)]
    for cell in block.cells:
        slot = Slot(printable(block.text_of(cell)), cell.row_span, cell.column_span)
        for down, across in np.ndindex(cell.row_span, cell.column_span):
            spanned = replace(
                slot, text="", spanned_from_above=down > 0, spanned_from_left=across > 0
            )
            rows[cell.row + down][cell.column + across] = spanned if down or across else slot
    return Table(rows)


def _lists(blocks: Sequence[Block]) -> list[List]:
    """Items nested by level. A new list starts wherever the numbers do not follow on."""
    outermost: list[List] = []
    open_lists = [(blocks[0].level, outermost)] if blocks else []
    for block in blocks:
        while len(open_lists) > 1 and block.level < open_lists[-1][0]:
            open_lists.pop()
        if block.level > open_lists[-1][0]:
            open_lists.append((block.level, open_lists[-1][1][-1].items[-1].lists))
        _append(open_lists[-1][1], block)
    return outermost


def _append(lists: list[List], block: Block) -> None:
    counts = counts_of(block.marker)
    text = printable(block.text)
    if counts or (len(block.marker) == 1 and not _TELLING.match(block.marker)):
        text = text.removeprefix(block.marker).lstrip()
    last = lists[-1] if lists else None
    expected = last and (last.numerals, last.start + len(last.items) if last.numerals else 1)
    if expected not in (counts or [("", 1)]):
        lists.append(List(*min(counts, key=lambda count: count[1], default=("", 1))))
    lists[-1].items.append(Item(text, block.marker))
