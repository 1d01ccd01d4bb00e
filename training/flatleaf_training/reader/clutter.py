"""What surrounds a line on a real page, and what a line finder mistakes for one."""

from random import Random

import cv2
import numpy as np
from numpy.random import Generator

from flatleaf_training.reader.typeset import BASELINE, EM, MARGIN, ROWS
from flatleaf_training.synthetic.damage import Grey, noise

Box = tuple[int, int, int, int]  # left, top, width, height


def add_neighbours(dice: Random, ink: Grey, box: Box) -> None:
    """Lines above and below. Little of them shows, so shifted copies of this one will do."""
    _, top, _, height = box
    line, pitch = ink[top : top + height].copy(), max(int(EM * dice.uniform(0.98, 1.4)), height - 2)
    for row in (top - pitch, top + pitch):
        first, last = max(row, 0), min(row + height, ROWS)
        if first < last and dice.random() < 0.75:
            shifted = np.roll(line[first - row : last - row], dice.randrange(ink.shape[1]), axis=1)
            np.maximum(ink[first:last], shifted, out=ink[first:last])


def add_rules(dice: Random, ink: Grey, box: Box) -> None:
    """Underlines, the blanks of a form and the borders of a table's cell."""
    left, top, width, height = box
    right, bottom, far = left + width, top + height, ink.shape[1]
    rules = np.zeros_like(ink)
    weight, shade = dice.choice([1, 1, 2, 2, 3, 4]), dice.choice([255, 255, dice.randint(70, 255)])

    def across(y: float, start: int = 0, end: int = far, tilt: float = 0) -> None:
        for row in range(int(y), int(y) + weight):
            cv2.line(rules, (start, row), (end, row + round(dice.gauss(0, tilt))), shade)

    kind = dice.random()
    if kind < 0.25:
        across(BASELINE + dice.uniform(2, 7), dice.choice([left, dice.randint(left, right)]), right)
    elif kind < 0.5:
        across(BASELINE + dice.uniform(-3, 12), tilt=1.5)
    elif kind < 0.6:
        across(BASELINE + dice.uniform(0, 6), right + dice.randint(0, 8))
    else:
        for y in (top - weight - dice.uniform(-1, 12), bottom + dice.uniform(-2, 12)):
            if dice.random() < 0.7:
                across(y)
        for x in (left - weight - dice.randint(1, 14), right + dice.randint(2, 14)):
            if dice.random() < 0.3:
                rules[:, max(x, 0) : max(x + weight, 0)] = shade
    if dice.random() < 0.15:
        period = dice.randint(5, 22)
        rules[:, np.arange(far) % period < period * dice.uniform(0.25, 0.5)] = 0
    np.maximum(ink, rules, out=ink)


def add_stroke(dice: Random, ink: Grey) -> None:
    """A pen's tick or circle that crosses the print."""
    centre = dice.randrange(ink.shape[1]), dice.choice([0, ROWS]) + dice.randint(-EM, EM)
    axes = dice.randint(EM, 5 * EM), dice.randint(EM, 2 * EM)
    shade, weight = dice.randint(90, 255), dice.randint(1, 2)
    stroke = cv2.ellipse(
        np.zeros_like(ink), centre, axes, dice.uniform(0, 180), 0, 250, shade, weight
    )
    np.maximum(ink, stroke, out=ink)


def fade_words(dice: Random, ink: Grey) -> None:
    """Set the end of the line, from one of its gaps on, in a far paler ink."""
    gaps = np.flatnonzero(~ink.any(0)).tolist()
    pale = ink[:, dice.choice(gaps or [0]) :]
    pale[:] = pale * dice.uniform(0.2, 0.6)


def shaded(rng: Generator, ink: Grey) -> Grey:
    """Set on a halftone tint, or over the mirrored print of the page's other side."""
    if rng.random() < 0.5:
        dots = noise(rng, ink.shape, rng.uniform(1, 2.5)) > rng.uniform(0.3, 1.4)
        return np.maximum(ink, dots * np.uint8(rng.integers(90, 256)))
    back = cv2.blur(np.roll(ink[:, ::-1], rng.integers(len(ink)), axis=0), (5, 5))
    return np.maximum(ink, np.asarray(back * rng.uniform(0.08, 0.28), np.uint8))


def not_text(rng: Generator, length: int) -> Grey:
    """A barcode, a matrix code, a texture or a scribble, laid out as a `Composer` does a line."""
    ink = np.zeros((ROWS, length + 2 * MARGIN), np.uint8)
    area = ink[BASELINE - EM : BASELINE, MARGIN:-MARGIN]
    kind = rng.integers(4)
    if kind == 0:
        bars = np.repeat(np.arange(length) % 2, rng.integers(1, 5, length)) * 255
        area[:] = bars[(np.arange(length) / rng.uniform(0.6, 3)).astype(int)]
    elif kind == 1:
        cell = int(rng.integers(2, 8))
        modules = rng.integers(2, size=(EM // cell + 1, length // cell + 1)) * 255
        area[:] = modules.repeat(cell, 0).repeat(cell, 1)[:EM, :length]
    elif kind == 2:
        field = noise(rng, area.shape, rng.uniform(2, 14)) + noise(rng, area.shape, 30)
        area[:] = np.clip(128 + field * rng.uniform(30, 300), 0, 255)
    else:
        knots = rng.normal(0, [EM / 4, EM / 5], (length // 7 + 4, 2))
        path = cv2.resize(knots, (2, len(knots) * 8), interpolation=cv2.INTER_CUBIC)
        path += np.linspace(
            [MARGIN, BASELINE - EM / 2], [MARGIN + length, BASELINE - EM / 2], len(path)
        )
        cv2.polylines(
            ink, [path.astype(np.int32)], False, 255, int(rng.integers(1, 4)), cv2.LINE_AA
        )
    return ink
