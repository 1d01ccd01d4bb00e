"""`compose.json`."""

import json
from collections.abc import Iterable
from typing import Any

from flatleaf import Block, Line, Output, Page, Stage, Word, Writer, hookimpl
from flatleaf.geometry import Point
from flatleaf.page import StepRecord
from flatleaf.paper import paper_size
from flatleaf.tree import Cell

VERSION = 1
Record = dict[str, Any]


class Json(Stage):
    """Everything that was found: corners, blocks, lines, words and steps."""

    @hookimpl
    def compose(self, output: Output) -> Writer:
        return JsonWriter(output)


class JsonWriter(Writer):
    def __init__(self, output: Output) -> None:
        self._file = output.open()
        self._file.write(b'{"version": %d, "pages": [' % VERSION)
        self._separator = b"\n"

    def encode(self, page: Page) -> bytes:
        return json.dumps(_page(page), ensure_ascii=False, allow_nan=False).encode()

    def add(self, encoded: bytes) -> None:
        self._file.write(self._separator + encoded)
        self._separator = b",\n"

    def close(self) -> None:
        self._file.write(b"\n]}\n")


def _page(page: Page) -> Record:
    return {
        "source": page.source.name,
        "index": page.source.index,
        "corners": page.corners and _points(page.corners),
        "corner_confidence": page.corner_confidence and round(float(page.corner_confidence), 4),
        "width": page.width,
        "height": page.height,
        "paper_mm": [round(side, 1) for side in paper_size(page)],
        "findings": page.findings,
        "blocks": [_block(block) for block in page.blocks],
        "steps": [_step(step) for step in page.steps],
        "problems": page.problems,
    }


def _block(block: Block) -> Record:
    record: Record = {"kind": block.kind, "text": block.text}
    record["box"] = [round(side, 1) for side in block.box]
    if block.kind in ("title", "list"):
        record["level"] = block.level
    if block.marker:
        record["marker"] = block.marker
    if block.cells:
        record["cells"] = [_cell(block, cell) for cell in block.cells]
    return record | {"lines": [_line(line) for line in block.lines]}


def _cell(block: Block, cell: Cell) -> Record:
    place = {"row": cell.row, "column": cell.column}
    spans = {"row_span": cell.row_span, "column_span": cell.column_span}
    return place | spans | {"text": block.text_of(cell), "lines": list(cell.lines)}


def _line(line: Line) -> Record:
    words = [_reading(word) for word in line.words]
    return _reading(line) | {"reader": line.reader, "unreadable": line.unreadable, "words": words}


def _reading(read: Line | Word) -> Record:
    confidence = round(float(read.confidence), 4)
    return {"text": read.text, "quad": _points(read.quad), "confidence": confidence}


def _step(step: StepRecord) -> Record:
    record = {"slot": step.slot, "name": step.name, "backend": step.backend}
    cost = {"dispatches": step.usage.dispatches, "ms": round(step.ms, 1)}
    return record | cost | ({"declined": step.declined} if step.declined else {})


def _points(points: Iterable[Point]) -> list[list[float]]:
    # Rounding to whole numbers is several times as fast as to decimals.
    return [[round(10 * x) / 10, round(10 * y) / 10] for x, y in points]
