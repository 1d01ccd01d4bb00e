"""`rectify.upright`."""

from dataclasses import replace

import numpy as np

from flatleaf import Page, Stage, hookimpl
from flatleaf.geometry import Array, homography, rectangle
from flatleaf_plugins.glance import STYLES, busy_places, glance, some_of
from flatleaf_plugins.ocr.tiny import skim
from flatleaf_plugins.sighting import sight

# Each is a count of patches and a zoom.
FIRST_LOOK, MORE_LOOKS = (12, 1.0), ((40, 1.4), (40, 0.75))
# A patch that leaves no doubt is one vote. The winner must lead by so many, and by a share of all.
LEAST_LEAD, LEAST_SHARE, PLAIN_SHARE = 4.0, 0.25, 0.6
LINES_READ = 3, 12
# One way up must give this many more sure characters than the other, and so many times as many.
MORE_CHARACTERS, TIMES_AS_MANY = 8, 2


class Upright(Stage):
    """Turn a page that lies on its side or on its head, by its writing, in any script.

    It leaves a page as it is when unsure.
    """

    @hookimpl
    def rectify(self, page: Page) -> Page:
        places = busy_places(page)
        votes = _votes(page, places, *FIRST_LOOK)
        if not votes.argmax() and _leads(votes, PLAIN_SHARE):
            return page
        # Patches easily tell which way the lines run. For Latin print, reading does the rest best.
        turns = int(votes[1::2].sum() > votes[::2].sum())
        level, half_turns = _by_reading(_turned(page, turns))
        if half_turns is not None:
            return _turned(page, turns + 2) if half_turns else level
        votes += sum(_votes(page, places, *look) for look in MORE_LOOKS)
        best = int(votes.argmax()) if _leads(votes, LEAST_SHARE) else 0
        return level if best == turns else _turned(page, best)


def _votes(page: Page, places: Array, count: int, zoom: float) -> Array:
    seen = glance(page, some_of(places, count), zoom)
    return np.asarray((1 - seen.styles[:, STYLES.index("none")]) @ seen.turns**2)


def _leads(votes: Array, share: float) -> bool:
    runner_up, best = np.sort(votes)[-2:]
    return bool(best - runner_up > max(LEAST_LEAD, share * votes.sum()))


def _by_reading(page: Page) -> tuple[Page, int | None]:
    """The page with its lines sighted, and the half turns after which they read far better."""
    page, text = sight(page)
    for count in LINES_READ:
        lines = text.level().samples(count)
        read = skim(page, [*lines, *(line.upside_down() for line in lines)])
        sure = [sum(len(word.text) * word.confidence**2 for word in line.words) for line in read]
        ways = np.reshape(sure, (2, -1)).sum(1)
        if ways.max() > max(ways.min() + MORE_CHARACTERS, TIMES_AS_MANY * ways.min()):
            return page, int(ways.argmax())
    return page, None


def _turned(page: Page, turns: int) -> Page:
    """Clockwise, by quarters. Whole pixels go to whole pixels, so nothing is blurred."""
    if not turns:
        return page
    size = (page.height, page.width) if turns % 2 else page.size
    matrix = homography(rectangle(*size), np.roll(rectangle(*page.size), turns, 0)).round()
    return replace(page, sighted=None).warped(matrix, size).with_findings(turned=90 * turns)
