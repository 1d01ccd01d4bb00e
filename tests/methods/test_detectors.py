import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageFont

from flatleaf import Line, scan
from flatleaf.geometry import bounds, rectangle
from flatleaf_plugins.layout import proposals
from flatleaf_plugins.layout.boxes import Candidate, best_of_overlapping, line_through
from flatleaf_plugins.layout.sliding_window import lines_in

DETECTORS = ["ctpn", "components", "sliding_window"]


def found(picture, detector):
    (page,) = scan(picture, "scene", overrides={"layout": detector, "ocr": []}).pages
    return sorted((bounds(line.quad) for line in page.lines), key=lambda box: box[1])


def sign():
    """Large light letters on a board, small dark ones beside it, and their boxes."""
    picture = Image.new("RGB", (640, 480), (200, 195, 180))
    draw = ImageDraw.Draw(picture)
    draw.rectangle((30, 30, 610, 250), (20, 70, 40))
    boxes = []
    for text, place, size, colour in [
        ("HARBOUR", (70, 80), 100, "white"),
        ("Tickets and information", (90, 320), 28, "black"),
        ("Closed on Sundays", (90, 365), 28, "black"),
    ]:
        draw.text(place, text, colour, ImageFont.load_default(size))
        boxes.append(draw.textbbox(place, text, ImageFont.load_default(size)))
    return picture, boxes


@pytest.mark.parametrize("detector", DETECTORS)
def test_lines_of_both_polarities_and_several_sizes_are_found_once(detector):
    picture, boxes = sign()
    lines = found(picture, detector)
    assert len(lines) == len(boxes)
    for line, box in zip(lines, boxes, strict=True):
        assert line == pytest.approx(box, abs=0.7 * (box[3] - box[1]))


@pytest.mark.parametrize("size", [(1, 1), (900, 3), (300, 200)])
@pytest.mark.parametrize("detector", DETECTORS)
def test_an_empty_picture_of_any_shape_has_no_lines(detector, size):
    assert found(Image.new("RGB", size, "grey"), detector) == []


def test_ctpn_switches_change_the_lines_but_still_find_them():
    picture, boxes = sign()
    switches = [{}, {"lstm": False}, {"side_refinement": False}]
    usual, *others = (found(picture, {"ctpn": switch}) for switch in switches)
    for lines in others:
        assert lines != usual
        assert lines[-1] == pytest.approx(boxes[-1], abs=24)


def test_proposals_pair_only_when_near_and_level():
    columns, tops = np.array([0, 1, 4, 8, 9]), np.array([0.0, 1, 2, 2, 12])
    slices = proposals.Proposals(columns, tops, tops + 20, np.ones(5), np.zeros(5))
    assert [chain.column.tolist() for chain in proposals.chains(slices)] == [[0, 1, 4], [8], [9]]


def test_heat_of_the_wrong_shape_is_no_line():
    heat = np.zeros((60, 60))
    heat[5, 10:25] = heat[5, 27:40] = 1  # two words
    heat[20:40, 10:30] = 1  # a patch of texture
    heat[50, 50] = 1  # a speck
    ((line, _),) = lines_in(heat, 0.8)
    left, _, right, _ = bounds(line.quad)
    assert left < 4 * 10 and right > 4 * 39


def test_tilted_neighbours_are_kept_and_a_part_of_one_is_not():
    x = np.arange(0, 600, 20.0)
    upper, lower = (np.stack([x, x / 5 + y, x + 20, x / 5 + y + 20], 1) for y in (0, 24))
    lines = [line_through(upper, 0), line_through(lower, 0), Line(rectangle(40, 20, 300, 62))]
    assert best_of_overlapping(list(map(Candidate, lines, [3, 2, 1]))) == lines[:2]
