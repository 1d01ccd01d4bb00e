"""layout.tiny on pages in Pillow's own font, which it was not trained on."""

import cv2
import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageFont

import flatleaf
from flatleaf.geometry import bounds, transform

SENTENCE = "Ledgers kept by the highway mills"


@pytest.fixture(scope="module")
def find():
    slots = {"locate": [], "rectify": [], "enhance": [], "layout": "tiny", "ocr": []}
    pipeline = flatleaf.Pipeline.load("default", overrides=slots, jobs=1)
    return lambda picture: pipeline.run(picture).pages[0].lines


def written(size, em, texts, paper="white", ink="black"):
    """A page with each text at its (x, y), and the boxes of their ink."""
    image, font = Image.new("RGB", size, paper), ImageFont.load_default(em)
    draw = ImageDraw.Draw(image)
    for place, text in texts.items():
        draw.text(place, text, ink, font)
    return image, np.array([draw.textbbox(place, text, font) for place, text in texts.items()])


def paragraph(em, count=5, leading=1.3, left=2, top=2):
    return {(left * em, (top + row * leading) * em): SENTENCE for row in range(count)}


def centres(boxes):
    return (boxes[:, :2] + boxes[:, 2:]) / 2


def assert_one_line_each(lines, points):
    inside = [
        [cv2.pointPolygonTest(np.float32(line.quad), point, False) > 0 for line in lines]
        for point in points.tolist()
    ]
    assert len(lines) == len(points)
    assert (np.sum(inside, 0) == 1).all() and (np.sum(inside, 1) == 1).all()


@pytest.mark.parametrize("em", [8, 12, 24, 60, 200])
def test_boxes_hold_the_ink_with_a_margin(find, em):
    image, boxes = written((max(900, 20 * em), max(700, 11 * em)), em, paragraph(em))
    lines = find(image)
    assert_one_line_each(lines, centres(boxes))
    for line, box in zip(lines, boxes, strict=True):
        margins = (np.array(bounds(line.quad)) - box) * [-1, -1, 1, 1]
        assert (margins > -0.5).all() and (margins < 0.6 * em).all()
        assert 0.52 < (box[3] - box[1]) / line.height < 0.9
        assert not line.spine


def test_a_doubted_long_line_stays_though_the_small_reader_cannot_read_it():
    slots = {"layout": {"tiny": {"threshold": 0.9999999}}, "ocr": []}
    image, _ = written((900, 700), 24, paragraph(24))
    (page,) = flatleaf.scan(image.rotate(180), "scene", overrides=slots).pages
    assert len(page.lines) == 5


def test_a_lone_dash_in_a_column_is_a_line_and_a_speck_is_none(find):
    rows = {(500, 200 + 60 * row): text for row, text in enumerate(["12.50", "-", "7.25", "-"])}
    labels = {(100, y): "Return ticket" for _, y in rows}
    image, boxes = written((900, 700), 24, rows | labels)
    ImageDraw.Draw(image).circle((700, 520), 1.5, "black")
    assert_one_line_each(find(image), centres(boxes))


def test_small_print_on_a_large_page_is_found_across_tiles(find):
    places = [(x, y) for y in range(100, 3400, 190) for x in range(100, 2200, 450)]
    image, boxes = written((2480, 3508), 16, dict.fromkeys(places, SENTENCE))
    assert_one_line_each(find(image), centres(boxes))


def test_a_huge_word_is_found_beside_small_print(find):
    image, boxes = written((1000, 900), 14, paragraph(14, count=12, top=30))
    draw, font = ImageDraw.Draw(image), ImageFont.load_default(200)
    draw.text((60, 60), "Harvest", "black", font)
    boxes = np.vstack([boxes, draw.textbbox((60, 60), "Harvest", font)])
    assert_one_line_each(find(image), centres(boxes))


@pytest.mark.parametrize(("paper", "ink"), [("navy", "white"), ("white", "#c8c8c8")])
def test_light_and_faint_text_is_found(find, paper, ink):
    image, boxes = written((800, 600), 20, paragraph(20), paper, ink)
    assert_one_line_each(find(image), centres(boxes))


def test_close_lines_and_columns_stay_apart(find):
    width = ImageFont.load_default(16).getlength(SENTENCE) / 16
    texts = paragraph(16, 20, leading=1) | paragraph(16, 20, leading=1, left=3.5 + width)
    image, boxes = written((800, 600), 16, texts)
    assert_one_line_each(find(image), centres(boxes))


def test_each_cell_of_a_ruled_table_is_a_line_even_a_lone_digit(find):
    columns = {60: "Copper pipe", 300: "1", 380: "12.50"}
    image, boxes = written(
        (800, 600), 18, {(x, y): text for y in range(60, 300, 30) for x, text in columns.items()}
    )
    draw = ImageDraw.Draw(image)
    for y in range(56, 296, 30):
        for left, right in [(52, 270), (270, 350), (350, 470)]:
            draw.rectangle((left, y, right, y + 30), outline="black")
    assert_one_line_each(find(image), centres(boxes))


@pytest.mark.parametrize("degrees", [-30, 8, 90, 270])
def test_a_turned_line_keeps_its_slant(find, degrees):
    image, boxes = written((800, 800), 22, paragraph(22, left=10, top=14))
    turn = np.vstack([cv2.getRotationMatrix2D((400, 400), degrees, 1), [0, 0, 1]])
    lines = find(image.rotate(degrees, Image.Resampling.BICUBIC, fillcolor="white"))
    assert_one_line_each(lines, transform(turn, centres(boxes)))
    for line in lines:
        start, end = transform(np.linalg.inv(turn), line.quad[:2])
        assert abs(end[1] - start[1]) < 0.02 * abs(end[0] - start[0])


def test_the_spine_follows_a_bent_line(find):
    image, boxes = written((800, 600), 36, paragraph(36, top=4))
    x, y = np.meshgrid(np.arange(800, dtype="f"), np.arange(600, dtype="f"))
    bent = cv2.remap(np.asarray(image), x, y + 25 * np.sin(x / 90), 1, None, cv2.BORDER_REPLICATE)
    lines = find(bent)
    assert len(lines) == len(boxes)
    for line, (_, middle) in zip(lines, centres(boxes), strict=True):
        across, down = np.transpose(line.spine)
        assert np.abs(down + 25 * np.sin(across / 90) - middle).max() < 0.2 * line.height


@pytest.mark.parametrize("size", [(1, 1), (3000, 5), (700, 900)])
def test_blank_paper_has_no_lines(find, size):
    grain = np.random.default_rng(0).normal(225, 6, size)
    assert find(grain.clip(0, 255).astype(np.uint8)) == []
