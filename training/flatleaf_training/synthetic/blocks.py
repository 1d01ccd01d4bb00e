"""Blocks of text. Each writes downwards from the top of a box, and returns where it stopped."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import islice, pairwise

import numpy as np

from flatleaf_training.synthetic.figures import FIGURES, any_colour, halftone
from flatleaf_training.synthetic.sheet import Align, Box, Colour, Pen, Sheet
from flatleaf_training.synthetic.style import Style

WHITE = (255, 255, 255)


def rows(box: Box, pen: Pen, leading: float, count: int) -> Iterator[Box]:
    """Up to `count` rows that fit in the box; each one's bottom is a baseline."""
    baselines = np.arange(box.top + pen.em, box.bottom, leading * pen.em)
    return (box._replace(top=y - pen.em, bottom=y) for y in islice(baselines, count))


def paragraph(sheet: Sheet, style: Style, box: Box) -> float:
    rng, pen, end = sheet.rng, style.body, box.top
    count, indent = int(rng.integers(1, 12)), rng.choice([0, 0, 1, 2, 4]) * pen.em
    for index, row in enumerate(rows(box, pen, style.leading, count)):
        if index == count - 1:
            row = row._replace(right=row.left + row.width * rng.uniform(0.1, 1))
        row = row._replace(left=row.left + indent * (index == 0))
        align = "left" if index == count - 1 else style.align
        sheet.write(pen, style.prose(row.width / pen.em), row, align)
        end = row.bottom
    return end + (style.leading - 1) * pen.em


def heading(sheet: Sheet, style: Style, box: Box) -> float:
    rng, end = sheet.rng, box.top
    pen = style.title.scaled(rng.choice([1, 1, 1.2, 1.5, 2, 3, 4.5]))
    pen = replace(pen, underline=rng.random() < 0.15, tracking=rng.choice([0, 0, 0, 0.1, 0.3]))
    align, banner = _any_alignment(rng), rng.random() < 0.2
    for row in rows(box, pen, rng.uniform(1.1, 1.4), rng.choice([1, 1, 1, 2, 3])):
        if banner:
            sheet.fill(_around(row, pen.em, 1.45), style.accent)
            pen = replace(pen, colour=_legible_on(style.accent, style.body.colour))
        text = style.label(int(rng.integers(1, 6)))
        sheet.write(pen, text, row._replace(left=row.left + 0.3 * pen.em), align)
        end = row.bottom + 0.4 * pen.em
        if banner:
            break
    return end


def address(sheet: Sheet, style: Style, box: Box) -> float:
    """A few short lines, as in a letterhead."""
    rng, end = sheet.rng, box.top
    pen, align = style.body.scaled(rng.choice([0.7, 0.85, 1, 1])), _any_alignment(rng)
    pen = replace(pen, underline=rng.random() < 0.1)
    for row in rows(box, pen, style.leading, int(rng.integers(1, 7))):
        sheet.write(pen, style.entry(), row, align)
        end = row.bottom + 0.3 * pen.em
    return end


def bullets(sheet: Sheet, style: Style, box: Box) -> float:
    """A list, or a table of contents. A mark near its item is part of the item's line."""
    rng, pen, end = sheet.rng, style.body, box.top
    mark = str(rng.choice(["{}.", "({})", "{}", "-", "*", "•"]))
    apart, leaders = rng.random() < 0.4, rng.random() < 0.25
    for index, row in enumerate(rows(box, pen, style.leading * rng.uniform(1, 1.4), 8), 1):
        text, right = style.prose(rng.uniform(4, 30)), row.right - 5 * pen.em * leaders
        if apart:
            start = sheet.write(pen, mark.format(index), row) + 1.6 * pen.em
        else:
            start, text = row.left, f"{mark.format(index)} {text}"
        stop = sheet.write(pen, text, row._replace(left=start, right=right))
        if leaders:
            sheet.write(pen, "." * 150, row._replace(left=stop + 4, right=right + 2.5 * pen.em))
            sheet.write(pen, str(rng.integers(1, 99)), row, "right")
        end = row.bottom + 0.3 * pen.em
    return end


def pairs(sheet: Sheet, style: Style, box: Box) -> float:
    """Names at the left and their values to the right, as in totals."""
    rng, pen, end = sheet.rng, style.body, box.top
    middle, align = box.left + box.width * rng.uniform(0.3, 0.7), _any_alignment(rng)
    names, colon = (style.title if rng.random() < 0.3 else pen), rng.choice(["", ":", " :"])
    value, gap = style.column(), pen.em * (rng.uniform(1.2, 6) if rng.random() < 0.3 else 0)
    for row in rows(box, pen, style.leading * rng.uniform(1, 1.5), int(rng.integers(1, 7))):
        name, writer = style.label(int(rng.integers(1, 3))) + ("" if gap else colon), names
        if rng.random() < 0.1 * style.ruled:  # the figure often stays black on the dark band
            sheet.fill(_around(row, pen.em, max(style.leading, 1.15)), any_colour(rng, 35, 110))
            writer = replace(names, colour=WHITE)
        sheet.write(writer, name, row._replace(right=middle - 1.5 * pen.em), align)
        start = sheet.write(pen, ":", row._replace(left=middle)) + gap if gap else middle
        sheet.write(pen, value(), row._replace(left=start), "right" if colon else "left")
        end = row.bottom + 0.3 * pen.em
    return end


def table(sheet: Sheet, style: Style, box: Box) -> float:
    rng, pen = sheet.rng, style.body
    across, down, striped, banded = rng.random(4) < np.array([0.55, 0.45, 0.25, 0.5]) * style.ruled
    leading = max(style.leading, rng.uniform(1.2, 2.4) if across or striped or banded else 0)
    edges = _column_edges(rng, box, pen.em)
    columns = [(style.column(), _any_alignment(rng)) for _ in edges[1:]]
    padding = pen.em * (rng.uniform(0.15, 0.5) if down else 0.7)
    ink, weight = (pen.colour if rng.random() < 0.6 else any_colour(rng)), rng.choice([1, 1, 2, 3])
    filled, stripe, end = rng.integers(2, 16), any_colour(rng, 190), box.top
    for index, row in enumerate(rows(box, pen, leading, int(filled + rng.choice([0, 0, 6])))):
        cell, writer = _around(row, pen.em, leading), style.filler if index else style.title
        if banded and index in (0, filled - 1):
            sheet.fill(cell, style.accent)
            writer = replace(writer, colour=_legible_on(style.accent, pen.colour))
        elif striped and index % 2:
            sheet.fill(cell, stripe if sum(pen.colour) < 380 else sheet.paper)
        for (left, right), (value, align) in zip(pairwise(edges), columns, strict=True):
            if index < filled and rng.random() < 0.92:
                inside = row._replace(left=left + padding, right=right - padding)
                # A template's black figures often stay black on a dark band.
                hand = pen if banded and index == filled - 1 and rng.random() < 0.4 else writer
                sheet.write(hand, value() if index else style.label(2), inside, align)
        for y in (cell.top, cell.bottom) if across else ():
            sheet.rule(box.left, box.right, y, ink, weight)
        for x in edges if down else ():
            sheet.draw.line((x, cell.top, x, cell.bottom), ink, int(weight))
        end = cell.bottom
    return end


def fields(sheet: Sheet, style: Style, box: Box) -> float:
    """A form's questions, with blanks to fill and boxes to tick."""
    rng, pen, end = sheet.rng, style.body, box.top
    leading, drop = rng.uniform(1.4, 3), rng.uniform(0, 0.25) * pen.em
    for row in rows(box, pen, leading, int(rng.integers(2, 9))):
        shares = np.linspace(row.left, row.right, rng.choice([2, 2, 3, 4]))
        for left, right in pairwise(shares):
            field = row._replace(left=left, right=right - 1.5 * pen.em)
            (_tick_box if rng.random() < 0.2 else _blank)(sheet, style, field, drop)
        end = row.bottom + 0.5 * pen.em
    return end


def separator(sheet: Sheet, style: Style, box: Box) -> float:
    """A rule, drawn or typed."""
    rng, pen = sheet.rng, style.body
    for row in rows(box, pen, 1, 1):
        if rng.random() < 0.3 * style.ruled:
            sheet.rule(box.left, box.right, row.bottom - pen.em / 2, pen.colour, rng.uniform(0, 7))
        else:
            sheet.write(pen, str(rng.choice(["-", "-", "=", "*", ".", "_", "- ", "~"])) * 120, row)
    return box.top + pen.em


def figure(sheet: Sheet, style: Style, box: Box) -> float:
    rng = sheet.rng
    height = min(box.height, style.body.em * rng.uniform(2, 14))
    box = box._replace(left=box.left + box.width * rng.uniform(0, 0.4), bottom=box.top + height)
    if style.pictures and rng.random() < 0.35:
        sheet.paste(style.picture(), box)
    else:
        FIGURES[rng.integers(len(FIGURES))](sheet, box)
    return box.bottom


def panel(sheet: Sheet, style: Style, box: Box) -> float:
    """Text in a frame, on a tint or on a dark ground."""
    rng, em = sheet.rng, style.body.em
    box = box._replace(bottom=min(box.bottom, box.top + em * rng.uniform(2, 9)))
    if (kind := rng.integers(3)) == 0:
        sheet.draw.rounded_rectangle(box, rng.choice([0, em]), None, style.body.colour, 2)
    elif kind == 1:
        halftone(sheet, box, darkest=0.3)
    else:
        sheet.fill(box, style.accent)
        ink = _legible_on(style.accent, style.body.colour)
        style = replace(style, body=replace(style.body, colour=ink))
    inside = Box(*np.add(box, np.array([1, 1, -1, -1]) * em * rng.uniform(0.3, 0.7)))
    (paragraph if rng.random() < 0.5 else address)(sheet, style, inside)
    return box.bottom


def _blank(sheet: Sheet, style: Style, row: Box, drop: float) -> None:
    rng, pen = sheet.rng, style.body
    question = style.label(int(rng.integers(1, 4))) + rng.choice([":", ":", ""])
    start = sheet.write(pen, question, row._replace(right=row.left + 0.6 * row.width)) + 3
    if rng.random() < 0.15:
        sheet.write(pen, "." * 150, row._replace(left=start))
    elif start < row.right and rng.random() < 0.85:
        sheet.rule(start, row.right, row.bottom + drop, pen.colour, rng.uniform(1, 2))
    if rng.random() < 0.75:
        left, lift = start + pen.em * rng.uniform(1.2, 5), pen.em * rng.uniform(-0.15, 0.3)
        sheet.write(style.filler, style.entry(), row._replace(left=left, bottom=row.bottom - lift))


def _tick_box(sheet: Sheet, style: Style, row: Box, drop: float) -> None:
    rng, pen = sheet.rng, style.body
    side, bottom = pen.em * rng.uniform(0.6, 1.1), row.bottom + drop
    square = Box(row.left, bottom - side, row.left + side, bottom)
    sheet.draw.rectangle(square, None, pen.colour, int(rng.integers(1, 3)))
    if rng.random() < 0.3:
        sheet.draw.line((*square, square.left, bottom, square.right, square.top), pen.colour, 2)
    sheet.write(pen, style.label(2), row._replace(left=square.right + pen.em * rng.uniform(0.4, 1)))


def _column_edges(rng: np.random.Generator, box: Box, em: float) -> list[float]:
    count = int(rng.uniform(2, np.clip(box.width / em / 4.5, 3, 10)))
    shares = rng.uniform(1, 2, count)
    shares[rng.integers(2)] *= rng.uniform(1, 3)
    return [box.left, *(box.left + box.width * np.cumsum(shares) / shares.sum())]


def _around(row: Box, em: float, leading: float) -> Box:
    """The cell, `leading` ems high, in whose middle the row's text stands."""
    middle = row.bottom - 0.33 * em
    return row._replace(top=middle - leading * em / 2, bottom=middle + leading * em / 2)


def _legible_on(ground: Colour, ink: Colour) -> Colour:
    brightness = np.dot([ground, ink], [0.3, 0.59, 0.11])
    if brightness[0] < 150:
        return WHITE
    return ink if brightness[1] < 90 else (0, 0, 0)


def _any_alignment(rng: np.random.Generator) -> Align:
    alignments: list[Align] = ["left", "left", "centre", "right"]
    return alignments[rng.integers(4)]
