"""Whether a blank that runs down the page parts two things that are read one after the other.

A blank between columns and a blank within a table look alike. What tells them apart is the text on
either side: running prose, or entries that keep level with each other.
"""

from bisect import bisect
from math import inf

from flatleaf_plugins.layout.arrangement.boxes import Box, usual_height

LEVEL = 0.3  # how far the middles of entries in one row may differ


def parts_prose(left: list[Box], right: list[Box]) -> bool:
    """Whether these are surely columns, whatever tables there may be."""
    (little, other), (much, text) = sorted(
        ((_prose(s), s) for s in (left, right)), key=lambda s: s[0]
    )
    if much < 0.4 or is_tabular(left, right):
        return False
    if little > 0.3:
        return True
    substantial = any(box.block or not box.narrow for box in other)
    running = sum(box.prose for box in text) >= 4
    return running and (
        any(box.prose for box in other) or (substantial and _level(left, right) < 0.85)
    )


def parts_panels(left: list[Box], right: list[Box]) -> bool:
    """Whether these are panels side by side, such as two addresses, and not labels with values."""
    return all(
        any(box.block for box in side)
        or (len(side) > 1 and 2 * sum(b.narrow for b in side) <= len(side))
        or side[0].height > 2.5 * usual_height(left + right)
        for side in (left, right)
    )


def _prose(boxes: list[Box]) -> float:
    total = sum(box.width for box in boxes if box.line)
    return sum(box.width for box in boxes if box.prose) / total if total else 0


def _level(left: list[Box], right: list[Box]) -> float:
    """The share of one side's lines that have a line level with them on the other."""

    def share(these: list[Box], those: list[Box]) -> float:
        middles = [-inf, *sorted(box.middle for box in those), inf]
        places = ((box, bisect(middles, box.middle)) for box in these)
        return sum(
            min(box.middle - middles[at - 1], middles[at] - box.middle) < LEVEL * box.height
            for box, at in places
        ) / len(these)

    return max(share(left, right), share(right, left))


def is_tabular(left: list[Box], right: list[Box]) -> bool:
    short = sum(box.narrow for box in left + right if box.line)
    return 3 * short >= len(left + right) >= 5 and _level(left, right) >= 0.85
