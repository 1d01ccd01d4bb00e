import numpy as np
import pytest
from PIL import Image, ImageDraw

import flatleaf
from flatleaf_plugins.evaluation.camera import photographed, project
from staged import dense_text, printed

SHEET = printed(dense_text(0), (620, 877), 10)


@pytest.fixture(scope="module")
def corners_of():
    pipeline = flatleaf.Pipeline.load("clean", overrides=["locate=contour", "rectify=[]"])
    return lambda picture: pipeline.run(picture).pages[0].corners


@pytest.mark.parametrize("angles", [(0, 0, 0), (30, 0, 3), (-20, 25, -12), (45, 0, 0)])
def test_it_finds_the_corners(corners_of, angles):
    corners = project(SHEET.size, (900, 1200), *angles, 26, 0.85)
    assert np.abs(corners_of(photographed(SHEET, corners, (900, 1200))) - corners).max() < 4


@pytest.mark.parametrize(
    ("paper", "box"), [("white", "white"), ("white", "navy"), ("tan", "white")]
)
def test_a_box_on_a_scan_is_not_the_page(corners_of, paper, box):
    scan = Image.composite(Image.new("RGB", SHEET.size, paper), SHEET, SHEET.convert("L"))
    ImageDraw.Draw(scan).rectangle((80, 250, 540, 700), box, "black", 2)
    assert corners_of(scan) is None


def test_it_declines_where_there_is_no_page(corners_of):
    noise = np.random.default_rng(0).integers(0, 256, (30, 40, 3), np.uint8)
    assert corners_of(Image.fromarray(noise).resize((800, 600))) is None
    assert corners_of(noise[:1, :1]) is None
