"""Recognise the kind of document, by its shape, its colours and the look of its writing."""

import math
from functools import cache
from typing import Literal, get_args

import cv2
import numpy as np

from flatleaf import Page
from flatleaf_plugins.enhance.survey import MUCH_COLOUR, Survey
from flatleaf_plugins.glance import busy_places, glance, some_of
from flatleaf_plugins.ocr.tiny import skim
from flatleaf_plugins.sighting import Text, close_ups, weighted_quantile

Kind = Literal["print", "colour", "receipt", "handwriting", "whiteboard", "photo", "card"]
KINDS: tuple[Kind, ...] = get_args(Kind)

PATCHES, LINES_READ = 16, 7
CARD_RATIOS = 1.45, 1.9
# In heights of the page's usual line.
USUAL_SIZE, LARGEST_CARD, WIDEST_RECEIPT = 40, 27, 28
PRINTED_BASELINE = 1.15
# Shares of the page.
LEAST_PHOTO, LEAST_TEXT = 0.35, 0.025


def kind_of(page: Page, survey: Survey, text: Text) -> Kind:
    text = text.only(text.length > 2)
    area = page.width * page.height
    line = weighted_quantile(text.height, text.length) if text.lines else 1
    size = math.sqrt(area) / line
    seen = glance(page, some_of(busy_places(page), PATCHES), zoom=min(1, size / USUAL_SIZE))
    printed, written, neither = seen.styles.sum(0)
    is_read = cache(lambda: _reads_as_print(page, text))
    has_lines = text.length @ text.height**2 > LEAST_TEXT * area
    # Railings and foliage pass for a few large lines, but not with the reader.
    doubtful = not has_lines or size < LARGEST_CARD or neither > 0.6 * (printed + written)
    is_unwritten = neither > printed + written
    if doubtful and _lacks_paper(survey, is_unwritten) and not (has_lines and is_read()):
        return "photo"
    by_hand: Kind = "whiteboard" if page.width > page.height else "handwriting"
    # A hand writes large, so there fewer patches will do.
    if written > max(printed / (3 if size < LARGEST_CARD else 1), neither / 2) and not is_read():
        return by_hand
    if page.width / line < WIDEST_RECEIPT and _is_listed(page, text):
        return "receipt"
    # A neat hand passes for print in a patch, but it lacks print's sharp baseline.
    wanders = size < USUAL_SIZE and text.lines and _baseline(page, text) < PRINTED_BASELINE
    if wanders and not is_read():
        return by_hand
    if size < LARGEST_CARD and CARD_RATIOS[0] < max(page.size) / min(page.size) < CARD_RATIOS[1]:
        return "card"
    return "colour" if survey.coloured.mean() > MUCH_COLOUR else "print"


def _lacks_paper(survey: Survey, is_unwritten: bool) -> bool:
    is_covered = survey.pictures.mean() > LEAST_PHOTO or survey.light.open_share < LEAST_PHOTO
    is_painted = is_unwritten and survey.coloured.mean() > LEAST_PHOTO / 2
    return bool(is_covered or is_painted or survey.is_dark)


def _reads_as_print(page: Page, text: Text) -> bool:
    """Blurred italics look written in a patch. But the small reader reads no handwriting."""
    read = skim(page, text.level().samples(LINES_READ))
    sure = sum(not line.unreadable and line.confidence > 0.1 for line in read)
    return sure >= max(2, 0.4 * len(read))


def _is_listed(page: Page, text: Text) -> bool:
    """Whether a page is tall, and has many short lines where a book would have full ones."""
    short = int(np.count_nonzero(text.length * text.height < 0.4 * page.width))
    is_tall = page.height > 1.5 * page.width
    return is_tall and (short > max(5, 0.45 * len(text.lines)) or page.height > 2.1 * page.width)


def _baseline(page: Page, text: Text) -> float:
    sharpness = []
    for strip in close_ups(page, text, 6):
        across, down = cv2.Sobel(strip, -1, 1, 0), cv2.Sobel(strip, -1, 0, 1)
        sharpness.append(np.abs(down.mean(1)).max() / (cv2.magnitude(across, down).mean() + 1e-3))
    return float(np.median(sharpness))
