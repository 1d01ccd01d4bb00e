"""`layout.blocks`."""

from collections.abc import Iterator
from statistics import median

from pydantic import Field

from flatleaf import Block, Page, Stage, hookimpl
from flatleaf_plugins.layout.arrangement.blanks import parts_panels, parts_prose
from flatleaf_plugins.layout.arrangement.boxes import (
    Box,
    Frame,
    lines_of,
    mark_prose,
    rows_of,
    stacked,
    usual_height,
)
from flatleaf_plugins.layout.arrangement.columns import regions
from flatleaf_plugins.layout.arrangement.drawings import Drawings
from flatleaf_plugins.layout.arrangement.ink import Ink
from flatleaf_plugins.layout.arrangement.overruns import parted_at_gutters
from flatleaf_plugins.layout.arrangement.paragraphs import paragraphs
from flatleaf_plugins.layout.arrangement.tables import ruled_table, with_tables

READ_FROM_THE_RIGHT = {
    "ar", "ara", "arabic", "fa", "fas", "he", "heb", "ps", "ug", "ur", "urd", "yi",
}  # fmt: skip
# What is assumed of a page with no text.
LINES_TO_A_PAGE = 60


class Blocks(Stage):
    """Group lines into paragraphs and tables, in reading order, and find the figures."""

    arranges_text = True

    language: str | None = Field(
        None, description="For Arabic or Hebrew, columns and rows are read from the right."
    )

    @hookimpl
    def layout(self, page: Page) -> Page:
        mirrored = (self.language or "").lower().split("-")[0] in READ_FROM_THE_RIGHT
        frame = Frame.of(page.lines, page.size, mirrored)
        boxes = frame.boxes(page.lines)
        has_text = any(box.line for box in boxes)
        ink = Ink(
            page, frame, usual_height(boxes) if has_text else max(page.size) / LINES_TO_A_PAGE
        )
        ink.weigh(boxes)
        mark_prose(boxes)
        boxes = parted_at_gutters(boxes, ink)
        drawings = Drawings(ink, boxes)
        boxes = _with_figures(_with_ruled_tables(boxes, drawings, ink), drawings, frame)
        return page.with_blocks(_in_order(boxes, drawings, ink))


def _with_ruled_tables(boxes: list[Box], drawings: Drawings, ink: Ink) -> list[Box]:
    for grid in drawings.grids():
        if found := ruled_table(grid, boxes, ink):
            table, lines = found
            boxes = _replaced(boxes, lines, table)
    return boxes


def _with_figures(boxes: list[Box], drawings: Drawings, frame: Frame) -> list[Box]:
    tables = [box for box in boxes if box.block and box.block.kind == "table"]
    for figure in drawings.figures([box for box in boxes if box.line], tables):
        labels = [box for box in boxes if box.line and _labels(box, figure)]
        steep = [box for box in boxes if _is_steep_line(box) and figure.encloses(box, 0)]
        lines = lines_of(rows_of(labels)) + tuple(box.block.lines[0] for box in steep if box.block)
        area = Box.around([figure, *labels])
        area.block = Block(lines, "figure", area=frame.quad(area))
        boxes = _replaced(boxes, labels + steep, area)
    return boxes


def _is_steep_line(box: Box) -> bool:
    return box.block is not None and box.block.kind == "paragraph"


def _labels(line: Box, figure: Box) -> bool:
    """Whether a line is within a figure, or is a short one beside it, as on a chart's axis."""
    if figure.height < 4.5 * line.height:
        # Text in a stamp or a ring of ink is still text of the page.
        return False
    if line.narrow and line.shared_height(figure) > 0:
        return figure.shared_width(line) > -0.5 * line.height
    return figure.holds(line) and figure.shared_width(line) > 0.6 * line.width


def _replaced(boxes: list[Box], parts: list[Box], whole: Box) -> list[Box]:
    gone = set(parts)
    return [box for box in boxes if box not in gone] + [whole]


def _in_order(boxes: list[Box], drawings: Drawings, ink: Ink) -> Iterator[Block]:
    steps = [upper.drop(lower) / upper.height for upper, lower in stacked(boxes) if upper.wide]
    spacing, rules = median(steps or [1.2]), drawings.rules
    placed = [box for box in boxes if box.block]
    rules = rules.without({r for r in rules.across for box in placed if box.encloses(r, r.height)})
    for column in regions(boxes, rules.across, parts_prose):
        for stretch in with_tables(column, rules, ink):
            for panel in regions(stretch, rules.across, parts_panels):
                yield from paragraphs(panel, ink, spacing)
