"""Cut a page at its gutters, into regions that are each read from the top down.

A blank between columns and a blank within a table look alike. What tells them apart is the text on
either side: running prose, or entries that keep level with each other.
"""

from bisect import bisect
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate, pairwise
from math import inf

from flatleaf_plugins.layout.arrangement.boxes import (
    Box,
    mark_prose,
    rows_of,
    stacked,
    usual_height,
)
from flatleaf_plugins.layout.arrangement.ink import Ink

LEVEL = 0.3  # how far the middles of entries in one row may differ
HEADLINE = 1.35
OVERHANG = 0.5
USUAL_GUTTER, WIDEST_SPACE = 0.7, 0.4


@dataclass(frozen=True)
class Gutter:
    left: list[Box]
    right: list[Box]
    insets: list[Box]
    """Pictures and captions that sit in the gutter, with both columns flowing round them."""
    span: Box

    @property
    def merit(self) -> float:
        """The tallest goes first, and of equals the one that halves the work."""
        balance = min(len(self.left), len(self.right)) / (len(self.left) + len(self.right))
        return self.span.height * (1 + 0.01 * balance - 0.1 * bool(self.insets))


Test = Callable[[list[Box], list[Box]], bool]


def parted_at_gutters(boxes: list[Box], ink: Ink) -> list[Box]:
    """The boxes, with each line that was found across two columns of prose cut in two."""
    while True:
        neighbours: dict[Box, list[Box]] = defaultdict(list)
        for upper, lower in stacked(box for box in boxes if box.wide):
            for box, other in ((upper, lower), (lower, upper)):
                if other.prose and other.width < 0.6 * box.width:
                    neighbours[box].append(other)
        parted = [part for box in boxes for part in _parted(box, neighbours.get(box, []), ink)]
        if len(parted) == len(boxes):
            return boxes
        mark_prose(boxes := parted)


def _parted(box: Box, neighbours: list[Box], ink: Ink) -> list[Box]:
    for left, right in pairwise(sorted(neighbours, key=lambda other: other.left)):
        if left.right < right.left + OVERHANG * box.height:
            # A space in larger type, such as a title's, may fall on the gutter by chance.
            alike = box.height < HEADLINE * right.height
            gutter = max(WIDEST_SPACE, 0.7 * (right.left - left.right) / box.height)
            least = min(gutter, USUAL_GUTTER) if alike else USUAL_GUTTER
            return ink.parted(box, right.left - box.height, right.left, least)
    return [box]


def regions(boxes: list[Box], rules: Sequence[Box], parts: Test) -> Iterator[list[Box]]:
    """The boxes in regions, in reading order. `parts` judges the two sides of a blank."""
    waiting = [boxes]
    while waiting:
        region = waiting.pop()
        gutter = max(_gutters(region, rules, parts), key=lambda it: it.merit, default=None)
        if gutter is None:
            yield region
            continue
        taken = {*gutter.left, *gutter.right, *gutter.insets}
        above = [box for box in region if box not in taken and box.middle < gutter.span.middle]
        below = [box for box in region if box not in taken and box.middle >= gutter.span.middle]
        waiting += filter(None, (below, gutter.insets, gutter.right, gutter.left, above))


def parts_prose(left: list[Box], right: list[Box]) -> bool:
    """Whether these are surely columns, whatever tables there may be."""
    (little, other), (much, text) = sorted(
        ((_prose(s), s) for s in (left, right)), key=lambda s: s[0]
    )
    if much < 0.4 or _tabular(left, right):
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


def _tabular(left: list[Box], right: list[Box]) -> bool:
    short = sum(box.narrow for box in left + right if box.line)
    return 3 * short >= len(left + right) >= 5 and _level(left, right) >= 0.85


def _gutters(boxes: list[Box], rules: Sequence[Box], parts: Test) -> Iterator[Gutter]:
    if len(boxes) < 3:
        return
    unit, whole = usual_height(boxes), Box.around(boxes)
    ordered = sorted(boxes, key=lambda box: box.middle)
    headlines = _headlines(ordered, unit)
    rules = [rule for rule in rules if whole.top < rule.middle < whole.bottom]
    for x in _candidates(boxes, unit, parts is parts_prose):
        crossing = [rule for rule in rules if rule.left + unit < x < rule.right - unit]
        for stretch, before, after in _stretches(ordered, x, crossing, headlines):
            if gutter := _gutter(_trimmed(stretch, x, before, after), x, parts):
                yield gutter


def _candidates(boxes: list[Box], unit: float, prose_only: bool) -> list[float]:
    """Places just beside the edges of lines, where the page has something on either side."""
    first, last = min(box.right for box in boxes), max(box.left for box in boxes)
    chosen = [box for box in boxes if box.prose or box.block or not prose_only]
    starts = sorted(box.left - unit / 4 for box in chosen)
    ends = sorted((box.right + unit / 4 for box in chosen), reverse=True)
    kept: list[float] = []
    for edges, spacing in ((starts, unit), (ends, 3 * unit)):
        previous = inf
        for x in edges:
            if first < x < last and abs(x - previous) > spacing:
                kept.append(previous := x)
    return kept


def _headlines(ordered: list[Box], unit: float) -> set[Box]:
    """Large lines with nothing beside them, which end all columns however short they are."""
    large = (box for box in ordered if box.line and box.height > HEADLINE * unit)
    return {
        box
        for box in large
        if not any(
            other.top < box.bottom + unit / 2
            and other.bottom > box.top - unit / 2
            and other.shared_width(box) < 0
            for other in ordered
        )
        and any(
            other.left > box.right and other.top > box.bottom and other.prose for other in ordered
        )
    }


def _stretches(
    ordered: list[Box], x: float, rules: list[Box], headlines: set[Box]
) -> Iterator[tuple[list[Box], float, float]]:
    """The boxes between one thing that crosses `x` and the next, and where those two things are."""
    crossing = [box for box in ordered if _crosses(box, x)]
    left, right = _sides([box for box in ordered if box.prose], x)
    walls = [box for box in crossing + rules if not (_flanks(left, box) and _flanks(right, box))]
    walls = sorted({*walls, *headlines}, key=lambda box: box.middle)
    middles, blocked = [wall.middle for wall in walls], set(walls)
    between: dict[int, list[Box]] = {}
    for box in ordered:
        if box not in blocked:
            between.setdefault(bisect(middles, box.middle), []).append(box)
    for index, stretch in between.items():
        before = walls[index - 1].bottom if index else -inf
        yield stretch, before, walls[index].top if index < len(walls) else inf


def _flanks(side: list[Box], box: Box) -> bool:
    """Whether prose runs past a box. A paragraph's short last line is not marked as prose."""
    reach = 3 * box.height * bool(box.line)
    above, start, end, below = (
        bisect(side, y, key=lambda it: it.middle)
        for y in (box.top - reach, box.top, box.bottom, box.bottom + reach)
    )
    over, level, under = (
        any(other.shared_width(box) < 0 for other in side[first:last])
        for first, last in ((above, start), (start, end), (end, below))
    )
    return level or (over and under)


def _trimmed(stretch: list[Box], x: float, before: float, after: float) -> list[Box]:
    """Without the ends that belong to what comes before and after, such as a short heading."""
    left, right = _sides(stretch, x)
    if not (left and right):
        return []
    top = max(min(box.top for box in side) for side in (left, right))
    bottom = min(max(box.bottom for box in side) for side in (left, right))
    if top >= bottom:
        return []
    if prose := [box for box in stretch if box.prose]:
        level = _level_rows([box for box in stretch if box.top > prose[-1].middle], x)
        if level and level[0].top - prose[-1].bottom > level[0].height:
            after, bottom = level[0].top, prose[-1].bottom
        level = _level_rows([box for box in stretch if box.bottom < prose[0].middle], x)
        if level and prose[0].top - level[-1].bottom > level[-1].height:
            before, top = level[-1].bottom, prose[0].top
    stretch = [box for box in stretch if before < box.middle < after]
    reached = accumulate((box.bottom for box in stretch), max)
    gaps = (
        [
            (before, stretch[0].top),
            *zip(reached, [b.top for b in stretch[1:]] + [after], strict=True),
        ]
        if stretch
        else []
    )
    start = max((gap for gap in gaps if gap[1] <= top), key=_size, default=(before, top))[0]
    end = max((gap for gap in gaps if gap[0] >= bottom), key=_size, default=(bottom, after))[1]
    return [box for box in stretch if start < box.middle < end]


def _level_rows(boxes: list[Box], x: float) -> list[Box]:
    """The boxes in rows that reach across `x`, if they make a table."""
    left, right = _sides(boxes, x)
    if not (left and right and _tabular(left, right)):
        return []
    return [box for row in rows_of(boxes) if row[0].right <= x <= row[-1].left for box in row]


def _size(gap: tuple[float, float]) -> float:
    return gap[1] - gap[0]


def _crosses(box: Box, x: float) -> bool:
    """A long line's ends are found only roughly, and may reach over a narrow gutter."""
    slack = OVERHANG * box.height if box.line and box.wide else 0
    return box.left + slack < x < box.right - slack


def _sides(boxes: list[Box], x: float) -> tuple[list[Box], list[Box]]:
    clear = [box for box in boxes if not _crosses(box, x)]
    return [box for box in clear if box.centre < x], [box for box in clear if box.centre >= x]


def _gutter(stretch: list[Box], x: float, parts: Test) -> Gutter | None:
    left, right = _sides(stretch, x)
    if not (left and right and parts(left, right)):
        return None
    insets = [box for box in stretch if _crosses(box, x)]
    if insets:
        # A caption's shorter lines may miss the gutter.
        area = Box.around([box for box in insets if box.line] or insets)
        if 2 * sum(box.prose for box in insets) > max(6, min(len(left), len(right))):
            return None  # that is a third column
        strays = {box for box in left + right if area.holds(box) and not box.prose}
        if strays < {*left, *right}:
            insets += (box for box in stretch if box in strays)
            left, right = ([box for box in side if box not in strays] for side in (left, right))
    return Gutter(left, right, insets, Box.around(stretch)) if left and right else None
