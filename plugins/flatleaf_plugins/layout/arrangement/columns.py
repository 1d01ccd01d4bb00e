"""Cut a page at its gutters, into regions that are each read from the top down."""

from bisect import bisect
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate
from math import inf

from flatleaf_plugins.layout.arrangement.blanks import is_tabular, parts_prose
from flatleaf_plugins.layout.arrangement.boxes import Box, rows_of, usual_height

HEADLINE = 1.35
OVERHANG = 0.5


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
    if not (left and right and is_tabular(left, right)):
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
