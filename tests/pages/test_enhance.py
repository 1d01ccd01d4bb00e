import cv2
import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageFont

from flatleaf.geometry import rectangle
from flatleaf_plugins.enhance.kinds import KINDS
from pages.desk import SIZE, bare_paper_of, ink_of, letter, lit, run
from staged import PROSE, printed

BOX = (200, 1000, 1000, 1300)
INSIDE = np.s_[1020:1280, 220:980]


def cleaned(picture, enhance="auto", **more):
    return run(picture, enhance=enhance, **more)[0].pixels.astype(int)


def with_drawing(draw):
    """A letter with something added, and where that was."""
    sheet = letter()
    before = np.array(sheet)
    draw(ImageDraw.Draw(sheet))
    changed = np.abs(np.asarray(sheet, int) - before).max(2)
    return sheet, changed > 0.9 * changed.max()


def signature(colour, width):
    t = np.linspace(0, 30, 400)
    points = np.column_stack(
        [500 + 9 * t + 18 * np.cos(2 * t), 1400 + 30 * np.sin(2 * t) * np.cos(t / 3)]
    )
    return lambda draw: draw.line(points.ravel().tolist(), colour, width)


def stamp(draw):
    draw.ellipse((850, 1400, 930, 1480), outline=(40, 70, 190), width=3)


@pytest.mark.parametrize("stage", ["auto", "colour", "grey", "binarize"])
@pytest.mark.parametrize("penumbra", [1, 40])
def test_shadows_and_casts_go_and_the_text_stays(stage, penumbra):
    sheet = letter()
    result = cleaned(lit(sheet, penumbra=penumbra), stage)
    assert (result[bare_paper_of(sheet)] >= 245).mean() > 0.999
    assert (result[ink_of(sheet)].mean(1) < 140).mean() > 0.97


def test_black_print_comes_out_without_any_colour():
    assert np.ptp(cleaned(lit(letter())), axis=2).max() == 0


def test_a_lamp_of_one_colour_leaves_no_blotches():
    sheet, _ = with_drawing(stamp)
    result = cleaned(lit(sheet, cast=(0.01, 0.7, 0.6)))
    assert (result[bare_paper_of(sheet)] >= 245).mean() > 0.999


def test_what_shows_through_from_the_back_goes():
    sheet = letter()
    back = cv2.GaussianBlur(np.asarray(letter(1, 50))[:, ::-1], (0, 0), 1.5) / 255
    result = cleaned(lit(np.asarray(sheet) * (0.8 + 0.2 * back), shadow=0))
    assert (result[bare_paper_of(sheet)] >= 245).mean() > 0.995


@pytest.mark.parametrize("mark", [stamp, signature((30, 50, 160), 2)])
def test_a_small_blue_mark_keeps_its_colour(mark):
    sheet, where = with_drawing(mark)
    (page,) = run(lit(sheet), enhance="auto")
    red, _, blue = page.pixels[where].astype(int).T
    assert page.findings["kind"] == "print"
    assert (blue - red > 40).mean() > 0.95


@pytest.mark.parametrize("stage", ["auto", "grey", "binarize"])
def test_pencil_beside_black_print_stays(stage):
    sheet, where = with_drawing(signature((175, 175, 175), 2))
    assert (cleaned(lit(sheet), stage)[where] < 200).mean() > 0.9


def test_faded_thermal_print_is_darkened():
    sheet = letter()
    faded = 255 - 0.2 * (255 - np.asarray(sheet))
    result = cleaned(lit(faded, shadow=0.3))
    assert result[ink_of(sheet)].mean() < 170
    assert result[bare_paper_of(sheet)].mean() > 253


@pytest.mark.parametrize(
    "fill", [(20, 20, 20), (20, 40, 110), (128,) * 3, (220,) * 3, (205, 225, 250)]
)
@pytest.mark.parametrize("stage", ["auto", "colour"])
def test_banners_and_filled_cells_are_not_hollowed_out(fill, stage):
    sheet, _ = with_drawing(lambda draw: draw.rectangle(BOX, fill))
    result = cleaned(lit(sheet, shadow=0.3, penumbra=60), stage)
    assert np.percentile(np.abs(result[INSIDE] - fill), 95) < 25


@pytest.mark.parametrize("stage", ["auto", "binarize"])
def test_a_banner_that_runs_off_the_page_keeps_its_white_letters(stage):
    sheet = letter()
    draw = ImageDraw.Draw(sheet)
    draw.rectangle((0, 1550, *SIZE), (50, 50, 50))
    draw.text((100, 1610), "Harbour office", "white", ImageFont.load_default(70))
    banner, result = np.asarray(sheet)[1570:], cleaned(lit(sheet, shadow=0), stage)[1570:]
    assert np.median(result[banner == 50]) < 70
    assert np.median(result[banner == 255]) > 220


@pytest.mark.parametrize("level", [20, 150])
def test_a_filled_box_within_a_patch_of_shade_stays_filled(level):
    sheet, box = with_drawing(lambda draw: draw.rectangle((600, 1300, 630, 1330), (level,) * 3))
    shade = np.zeros(SIZE[::-1], np.float32)
    cv2.ellipse(shade, (613, 1313), (260, 130), 30, 0, 360, 0.3, -1)
    light = 1 - cv2.blur(shade, (25, 25))
    page = cleaned(lit(np.asarray(sheet) * light[..., None], shadow=0))
    assert np.median(page[box]) < level + 40


def test_a_printed_photo_keeps_its_tones():
    rng = np.random.default_rng(0)
    photo = cv2.resize(rng.integers(20, 235, (5, 9, 3), np.uint8), (800, 300))
    sheet = letter()
    sheet.paste(Image.fromarray(photo), BOX[:2])
    result = cleaned(lit(sheet, shadow=0.3, penumbra=60))
    assert np.abs(result[INSIDE] - np.asarray(sheet)[INSIDE]).mean() < 14


def test_a_blackboard_is_not_bleached():
    board = 230 - 0.75 * np.asarray(letter())
    result = cleaned(board.astype(np.uint8))
    assert np.median(result) < 60
    assert result.max() > 200


def test_no_sliver_of_table_is_left():
    sheet = letter()
    ImageDraw.Draw(sheet).polygon([(0, 0), (12, 0), (0, 1500)], (90, 60, 30))
    assert cleaned(lit(sheet), corners=rectangle(*SIZE))[:, :40].min() > 240


def test_binarize_lifts_print_from_a_stain():
    sheet = letter()
    stain = cv2.blur(cv2.circle(np.ones(SIZE[::-1]), (500, 400), 160, 0.55, -1), (25, 25))
    result = cleaned(lit(np.asarray(sheet) * stain[..., None]), "binarize")
    assert set(np.unique(result)) == {0, 255}
    assert (result[ink_of(sheet)] == 0).mean() > 0.97
    assert (result[bare_paper_of(sheet)] == 255).mean() > 0.999


def card():
    return printed(["# Harbour Office", "Member 0042", "Valid until May"], (856, 540), 44)


def receipt():
    sheet, font = Image.new("RGB", (500, 1300), "white"), ImageFont.load_default(26)
    for row, word in enumerate(PROSE.split()[:28]):
        ImageDraw.Draw(sheet).text((40, 60 + 40 * row), f"1 x {word}", "black", font)
        ImageDraw.Draw(sheet).text((390, 60 + 40 * row), f"{row + 10}.50", "black", font)
    return sheet


def scenery():
    rng = np.random.default_rng(0)
    scales = (rng.integers(0, 85, (n, n, 3), np.uint8) for n in (4, 16, 90))
    return sum(cv2.resize(noise, (1200, 900)) for noise in scales)


@pytest.mark.parametrize(
    ("kind", "draw"),
    [
        ("print", letter),
        ("colour", lambda: with_drawing(lambda draw: draw.rectangle(BOX, "teal"))[0]),
        ("receipt", receipt),
        ("card", card),
        ("photo", scenery),
    ],
)
def test_the_kind_is_recognised(kind, draw):
    assert run(lit(draw()), enhance="auto")[0].findings["kind"] == kind


def test_white_letters_on_a_grey_cell_stay():
    sheet, font = letter(), ImageFont.load_default(22)
    draw = ImageDraw.Draw(sheet)
    draw.rectangle((200, 1000, 600, 1036), (150, 150, 150))
    draw.text((206, 1006), "Total amount due by the end of May", "white", font)
    cell = np.s_[1004:1032, 204:596]
    wanted, result = np.asarray(sheet)[cell], cleaned(lit(sheet, shadow=0))[cell]
    assert np.percentile(result[wanted == 150], 90) < 190 < np.median(result[wanted > 240])


def test_a_named_kind_is_recorded_and_followed():
    photo = lit(letter())
    (page,) = run(photo, enhance={"auto": {"kind": "photo"}})
    assert page.findings["kind"] == "photo"
    assert page.pixels[1500, 1100].max() < 150  # The shadow is part of a photo.


@pytest.mark.parametrize("kind", KINDS)
def test_a_grey_scan_is_finished_as_one_with_a_trace_of_colour(kind):
    sheet, _ = with_drawing(lambda draw: draw.rectangle(BOX, (150, 150, 150)))
    grey = np.array(Image.fromarray(lit(sheet)).convert("L").convert("RGB"))
    tinged = grey.copy()
    tinged[:40, :40, 0] -= 1
    options = {"auto": {"kind": kind}}
    assert np.abs(cleaned(grey, options) - cleaned(tinged, options)).mean() < 0.1


def test_readers_get_the_picture_from_before_enhancement():
    photo = lit(letter())
    (page,) = run(photo, enhance="auto")
    assert np.array_equal(page.picture.view(page.size), photo)


@pytest.mark.parametrize("size", [(1, 1), (3, 900), (900, 2), (40, 40)])
@pytest.mark.parametrize("stage", ["auto", "colour", "grey", "binarize"])
def test_odd_pictures_keep_their_size(size, stage):
    noise = np.random.default_rng(0).integers(0, 256, (*size, 3), np.uint8)
    for pixels in (noise, 0 * noise):
        assert cleaned(pixels, stage, corners=rectangle(*size[::-1])).shape == noise.shape
