"""`ocr.structure`."""

from dataclasses import replace

from flatleaf import Block, Line, Page, Stage, hookimpl
from flatleaf.geometry import rectangle
from flatleaf_plugins.ocr.structure import flow, kinds, lists
from flatleaf_plugins.ocr.structure.rows import passages

PLACES = {"header": -1, "footer": 1}
# Writing this much larger than the body, and read with this little confidence, is a signature.
SCRAWL_SIZE, SCRAWL_CONFIDENCE = 2.2, 0.5


class Structure(Stage):
    """After the reader: find titles, lists, captions and page numbers, and mend broken words."""

    arranges_text = True

    @hookimpl
    def ocr(self, page: Page) -> Page:
        found, frame = passages(page.blocks, page.size)
        found = lists.split(flow.mended(found))
        body = kinds.Body.of(found)
        for passage in found:
            if _is_scrawl(passage.block, body.size):
                passage.block, passage.rows = _as_figure(passage.block), []
        kinds.mark_margins(found, body, frame)
        kinds.mark_captions(found, body, frame)
        kinds.mark_titles(found, body)
        found.sort(key=lambda passage: PLACES.get(passage.block.kind, 0))
        lists.nest(found)
        known = flow.words_in(line.text for line in page.lines)
        return page.with_blocks(flow.flowed(passage, known) for passage in found)


def _is_scrawl(block: Block, size: float) -> bool:
    """What could not be read is kept as a picture, so that a note does not lose it."""

    def is_signature(line: Line) -> bool:
        doubted = 0 < len(line.words) <= 2 and line.confidence < SCRAWL_CONFIDENCE
        return doubted and line.height > SCRAWL_SIZE * size

    unread = [line.unreadable or is_signature(line) for line in block.lines]
    return block.kind == "paragraph" and bool(unread) and all(unread)


def _as_figure(block: Block) -> Block:
    left, top, right, bottom = block.box
    return replace(block, kind="figure", area=rectangle(right - left, bottom - top, left, top))
