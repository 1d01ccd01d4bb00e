"""What every line reader does around its network."""

from collections.abc import Callable, Iterator, Sequence
from itertools import accumulate, groupby

from flatleaf import Line, Page
from flatleaf.geometry import extent
from flatleaf_plugins.ocr.strips import is_sideways

ReadLines = Callable[[Sequence[Line]], list[Line]]

# In heights of a line. So much print, and a reader's scores for it, is in memory at once.
LENGTH_AT_ONCE = 1500


def read_page(page: Page, read: ReadLines) -> Page:
    """Read a page's lines, and those that run sideways both ways round."""
    lines = page.lines
    if not lines:
        return page
    sideways = [index for index, line in enumerate(lines) if is_sideways(line)]
    wanted = lines + [lines[index].upside_down() for index in sideways]
    readings = [reading for group in _groups(wanted) for reading in read(group)]
    for index, turned in zip(sideways, readings[len(lines) :], strict=True):
        readings[index] = max(readings[index], turned, key=_evidence)
    return page.with_readings(readings[: len(lines)])


def _groups(lines: Sequence[Line]) -> Iterator[list[Line]]:
    ends = accumulate(
        length / max(height, 1) for length, height in (extent(it.quad) for it in lines)
    )
    for _, group in groupby(zip(ends, lines, strict=True), lambda pair: pair[0] // LENGTH_AT_ONCE):
        yield [line for _, line in group]


def _evidence(line: Line) -> float:
    """About how many characters were read right."""
    return sum(len(word.text) * word.confidence for word in line.words)
