"""Split passages into paragraphs and the items of lists, and nest the items."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby
from math import dist

from flatleaf import Block
from flatleaf.tree import UNSPACED
from flatleaf_plugins.ocr.structure.flow import wraps
from flatleaf_plugins.ocr.structure.rows import SENTENCE_END, Passage, Row

_BULLET = r"[•·∙●○◦▪■□◆◇►▶➢➤✓✔☐☑](?=\s*\S)|[-–—*](?!.*(?:\*| -)$)(?=\s+[^\s\d*-]|[A-Z][a-z])"
_COUNT = r"(?:\d{1,3}|[a-zA-Z]|[ivx]{2,5}|[IVX]{2,5})"
_NUMBER = (
    rf"[(（]?{_COUNT}[)）](?=\s*[^\W\d]|\s+\S)|{_COUNT}\.(?=\s+\S|[A-Z][a-z]|{UNSPACED.pattern})"
)
_MISREAD_BULLET = r"[oe°。一](?=\s+[A-Z])|[o°。一.](?=\s*[A-Z][a-z])"
MARKER = re.compile(rf"{_BULLET}|{_MISREAD_BULLET}|{_NUMBER}|\d{{1,3}}(?:、|\.(?=[AI] ))|[①-⑳]")
# A hollow bullet is often read as a zero, but with less confidence than a count is.
_ZERO, SURE_ZERO = re.compile(r"0 [A-Z]"), 0.9

_ROMAN = ["i", "ii", "iii", "iv", "v", "vi", "vii", "viii", "ix", "x", "xi", "xii", "xiii", "xiv"]
# These are also words and punctuation, so one of them alone makes no list.
DOUBTFUL = set("-–—*oe0")
SAME_IN_BOTH_CASES = set("COSVWXZ")
INDENT = 0.55  # in font sizes, as all lengths here


def split(passages: Sequence[Passage]) -> list[Passage]:
    markers = {row: marker for p in passages for row in p.rows if (marker := _marker(row))}
    doubtful = [row for row, marker in markers.items() if marker in DOUBTFUL]
    if len(doubtful) == 1 and not any(passage.block.marker for passage in passages):
        del markers[doubtful[0]]
    counts = {count for marker in markers.values() for count in counts_of(marker)}
    return [part for passage in passages for part in _parts(passage, markers, counts)]


def _marker(row: Row) -> str:
    if match := MARKER.match(row.text):
        return match[0]
    line = next(line for line in row.lines if line.text)
    if _ZERO.match(row.text) and line.placed_words[0].confidence < SURE_ZERO:
        return "0"
    skipped = dist(line.quad[0], line.words[0].quad[0]) / line.height if line.words else 0
    # The reader passed over something small at the start of the line.
    return "•" if 0.55 < skipped < 1.6 and row.text[0].isascii() else ""


def counts_of(marker: str) -> list[tuple[str, int]]:
    """The numerals, one of "1aAiI", and the number that a marker may stand for: "i" has two."""
    name = marker.strip("(（)）.、")
    if name.isdecimal():
        return [("1", int(name))] if name != marker else []
    if name == marker or not (name.isascii() and name.isalpha()):
        return []
    letter, roman = "ai" if name.islower() else "AI"
    counts = [(letter, ord(name) - ord(letter) + 1)] if len(name) == 1 else []
    if name in SAME_IN_BOTH_CASES:
        counts += counts_of(marker.lower())
    return counts + ([(roman, _ROMAN.index(name.lower()) + 1)] if name.lower() in _ROMAN else [])


def _in_sequence(marker: str, counts: set[tuple[str, int]]) -> bool:
    return any((kind, n + step) in counts for kind, n in counts_of(marker) for step in (-1, 1))


def _parts(
    passage: Passage, markers: dict[Row, str], counts: set[tuple[str, int]]
) -> Iterator[Passage]:
    if not passage.rows:
        yield passage
        return
    first, right = passage.rows[0], passage.box.right
    marker = _believed(markers.get(first, ""), counts, runs_on=False) or passage.block.marker
    rows = [first]
    for row in passage.rows[1:]:
        following = markers.get(row, "")
        if following:
            flush = abs(rows[-1].box.left - row.box.left) < row.size
            following = _believed(
                following, counts, not marker and flush and wraps(rows[-1], row, right)
            )
        if following or _starts_paragraph(row, rows, right, bool(marker)):
            yield _passage(rows, marker)
            rows, marker = [], following
        rows.append(row)
    yield _passage(rows, marker)


def _passage(rows: list[Row], marker: str) -> Passage:
    lines = tuple(line for row in rows for line in row.lines)
    return Passage(Block(lines, "list" if marker else "paragraph", marker=marker), rows)


def _believed(marker: str, counts: set[tuple[str, int]], runs_on: bool) -> str:
    """An initial, a dash or the number that ends a sentence may also come first in a row."""
    if not marker or _in_sequence(marker, counts):
        return marker
    is_initial = marker[0].isupper() and marker.endswith(".")
    return "" if is_initial or (runs_on and (marker in DOUBTFUL or counts_of(marker))) else marker


def _starts_paragraph(row: Row, before: list[Row], right: float, in_item: bool) -> bool:
    above = before[-1]
    indent = (row.box.left - above.box.left) / above.size
    ended = SENTENCE_END.search(above.text)
    if in_item:
        outdented = row.box.left < before[0].box.left - INDENT * above.size
        unfinished = not ended and (indent > INDENT or row.text[0].islower())
        return outdented or not (unfinished or wraps(above, row, right))
    if not ended:
        return False
    stopped_short = not wraps(above, row, right) and (len(before) > 1 or row.box.wide)
    return stopped_short or (INDENT < indent < 5 and (len(before) > 1 or above.box.wide))


def nest(passages: Sequence[Passage]) -> None:
    for is_list, run in groupby(passages, key=lambda passage: passage.block.kind == "list"):
        indents: list[float] = []
        above = None
        for item in (item for item in run if is_list and item.rows):
            x, reach = _text_start(item), 0.9 * item.rows[0].size
            if above and item.box.top < above.box.top:
                # The list goes on in the next column.
                indents = [indent + x - indents[-1] for indent in indents]
            while indents and x < indents[-1] - reach:
                indents.pop()
            if not indents or x > indents[-1] + reach:
                indents.append(x)
            item.block, above = replace(item.block, level=len(indents)), item


def _text_start(item: Passage) -> float:
    """Markers differ in width and are not always read, so items are compared by their text."""
    row, marker = item.rows[0], item.block.marker
    if not row.text.startswith(marker):
        return row.box.left
    line = next(line for line in row.lines if line.text)
    if line.text == marker and len(row.boxes) > 1:
        return row.boxes[1].left
    return row.box.left + row.size * (0.3 + 0.42 * len(marker))
