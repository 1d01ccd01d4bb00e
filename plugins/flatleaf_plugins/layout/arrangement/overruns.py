"""Cut the lines that a line finder ran on from one column into the next."""

from collections import defaultdict
from itertools import pairwise

from flatleaf_plugins.layout.arrangement.boxes import Box, mark_prose, stacked
from flatleaf_plugins.layout.arrangement.columns import HEADLINE, OVERHANG
from flatleaf_plugins.layout.arrangement.ink import Ink

USUAL_GUTTER, WIDEST_SPACE = 0.7, 0.4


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
