import numpy as np
import pytest

from flatleaf import Declined, Pipeline
from flatleaf_plugins.evaluation.metrics import jaccard
from flatleaf_plugins.locate.sheets import Sheet
from flatleaf_plugins.locate.spare import widened
from flatleaf_plugins.weights import shipped
from flatleaf_training.synthetic import camera, clutter, paint, paper, surfaces
from tabletop import FRAME, QUAD, WHITE, holds, printed, put, shoot, table


@pytest.fixture(scope="module")
def scan():
    pipeline = Pipeline.load(
        "clean", overrides={"locate": "fcn", "rectify": "perspective", "enhance": []}
    )

    def run(pixels):
        document = pipeline.run(pixels)
        assert not any(page.problems for page in document.pages)
        return document.pages

    return run


@pytest.fixture(params=[0, 1])
def rng(request):
    return np.random.default_rng(request.param)


def assert_found(pages, quad=QUAD, least=0.98):
    (page,) = pages
    assert page.corners is not None, page.steps[0].declined
    assert jaccard(quad, page.corners) > least


def test_a_plain_page_is_found_to_a_pixel_or_two(scan, rng):
    (page,) = scan(shoot(rng, put(rng, table(rng), printed())))
    assert np.abs(page.corners - QUAD).max() < 2
    assert page.corner_confidence > 0.9


def test_white_paper_on_a_white_table(scan, rng):
    surface = table(rng, (0.93, 0.93, 0.92), grain=0.004)
    assert_found(scan(shoot(rng, put(rng, surface, printed()))))


@pytest.mark.parametrize("folded", [False, True], ids=["torn", "dog-eared"])
def test_a_missing_corner_is_restored(scan, rng, folded):
    sheet, rip = printed(), [] if folded else [[600, 70], [615, 60], [660, 120]]
    cover = 1 - paint.polygon((700, 990), [[560, -2], *rip, [702, 150], [702, -2]])
    if folded:
        flap = paint.polygon((700, 990), [[560, 0], [700, 150], [560, 150]])
        sheet = paint.over(sheet, np.float32([0.82] * 3), flap)
    assert_found(scan(shoot(rng, put(rng, table(rng), sheet, cover=cover))))


def test_a_thumb_on_the_edge(scan, rng):
    assert_found(scan(shoot(rng, clutter.add_hand(rng, put(rng, table(rng), printed()), QUAD))))


def test_an_id_card(scan, rng):
    card = printed((540, 340), (0.7, 0.83, 0.9), margin=30, em=24)
    card[60:280, 20:190] = surfaces.blotches(rng, (170, 220))
    inner = [[20, 20], [520, 20], [520, 320], [20, 320]]
    rounded = np.maximum(
        paint.polygon((540, 340), inner), paint.stroke((540, 340), [inner * 2], 41)
    )
    quad = [[230, 470], [740, 440], [775, 770], [235, 800]]
    assert_found(scan(shoot(rng, put(rng, table(rng), card, quad, rounded))), quad)


def test_a_long_receipt(scan, rng):
    quad = [[400, 50], [610, 65], [560, 1230], [320, 1215]]
    receipt = printed((240, 1200), margin=14, em=14)
    assert_found(scan(shoot(rng, put(rng, table(rng), receipt, quad))), quad)


@pytest.mark.parametrize(
    ("colour", "ink"), [((0.95, 0.55, 0.65), "black"), ((0.1, 0.15, 0.4), "white")]
)
def test_a_coloured_page_on_a_paler_table(scan, rng, colour, ink):
    surface = table(rng, (0.85, 0.83, 0.8), grain=0.01)
    assert_found(scan(shoot(rng, put(rng, surface, printed(colour=colour, ink=ink)))))


def test_a_corner_outside_the_frame_is_filled_with_paper_colour(scan, rng):
    quad = [[330, 120], [1090, 330], [790, 1200], [70, 1000]]
    pages = scan(shoot(rng, put(rng, table(rng), printed(colour=(0.95, 0.9, 0.6)), quad)))
    assert_found(pages, quad)
    pixels = pages[0].pixels
    margin = np.median(pixels[10:30, 100:-200], axis=(0, 1))
    assert np.abs(pixels[10:30, -30:-10] - margin).max() < 25  # the light falls off across the page


def test_a_page_that_runs_out_of_the_frame_keeps_all_that_shows(scan, rng):
    quad = [[200, -200], [800, -180], [850, 1110], [110, 1060]]
    (page,) = scan(shoot(rng, put(rng, table(rng), printed(), quad)))
    assert holds(page.corners, [[200, 3], [795, 3], [840, 1100], [120, 1050]])
    assert not holds(page.corners, [[480, 1130]])


def test_print_on_paper_that_bulges_past_a_side_is_kept(scan, rng):
    shift = np.zeros((96, 96, 2), np.float32)
    shift[..., 0] = 0.1 * np.sin(np.linspace(0, np.pi, 96))[:, None]
    sheet, white = printed(margin=25), paint.filled(FRAME, np.float32(WHITE))
    (page,) = scan(shoot(rng, put(rng, table(rng), sheet, shift=shift)))
    laid = paper.lay(sheet, np.ones(sheet.shape[:2], np.float32), QUAD, FRAME, shift)
    ink = np.argwhere(paint.over(white, laid.colours, laid.cover)[..., 0] < 0.4)[::20, ::-1]
    assert not holds(QUAD, ink)
    assert holds(page.corners, ink)


def test_two_receipts_become_two_pages(scan, rng):
    left = np.float32([[90, 200], [400, 180], [420, 1000], [100, 1020]])
    right = np.float32([[540, 260], [860, 290], [850, 1100], [520, 1080]])
    receipt = printed((320, 820), margin=20)
    first, second = scan(shoot(rng, put(rng, put(rng, table(rng), receipt, left), receipt, right)))
    assert_found([first], left)
    assert_found([second], right)


def ruled(part, rng):
    part[::50] = part[:, ::125] = part[:3] = part[-3:] = part[:, :3] = part[:, -3:] = 0


def boxed(part, rng):
    part[:] = 0
    part[6:-6, 6:-6] = printed(paint.size_of(part[6:-6, 6:-6]), (1, 1, 0.8), margin=25)


def pictured(part, rng):
    part[:] = surfaces.blotches(rng, paint.size_of(part))


@pytest.mark.parametrize("feature", [ruled, boxed, pictured])
def test_a_scan_stays_whole(scan, rng, feature):
    sheet = printed(FRAME, (1, 1, 1))
    feature(sheet[rng.integers(150, 400) : 1100, 100:860], rng)
    (page,) = scan(camera.to_bytes(sheet))
    assert page.corners is None
    assert page.size == FRAME


def test_a_close_up_of_a_page_with_a_framed_box_stays_whole(scan, rng):
    sheet = printed((1100, 1400), margin=60)
    sheet[330:1130, 180:920] = 0.1
    sheet[333:1127, 183:917] = printed((734, 794), margin=110, em=14)
    quad = [[-60, -90], [1040, -30], [1010, 1370], [-90, 1330]]
    assert scan(shoot(rng, put(rng, table(rng), sheet, quad)))[0].corners is None


def test_a_screenshot_of_a_page_in_a_dark_window_stays_whole(scan):
    screen = printed((1440, 900), (0.15, 0.16, 0.18), "white", margin=12, em=15)
    screen[70:860, 420:1020] = printed((600, 790), (1, 1, 1))
    assert scan(camera.to_bytes(screen))[0].corners is None


def test_a_photo_without_a_document(scan, rng):
    desk = clutter.add_pen(rng, table(rng), np.float32([400, 600]))
    for picture in (desk, surfaces.blotches(rng, FRAME)):
        assert scan(shoot(rng, picture))[0].corners is None


@pytest.mark.parametrize("shape", [(1, 1), (2, 3000), (3000, 2), (40, 40)])
def test_odd_pictures_stay_whole(scan, shape):
    noise = np.random.default_rng(0).integers(256, size=(*shape, 3), dtype=np.uint8)
    assert scan(noise)[0].corners is None


def test_the_weights_fit_in_a_megabyte():
    assert shipped("finder").stat().st_size <= 1_000_000


def test_a_doubtful_side_moves_out_past_text_and_flattening_then_gets_no_outline():
    pixels = np.full((400, 300, 3), 220, np.uint8)
    corners = np.array([(50, 50), (250, 50), (250, 350), (50, 350)], float)
    sheet = Sheet(corners=corners, outline=corners, confidence=0.8)
    line = [(80, 20), (200, 20), (200, 30), (80, 30)]

    def spared(*lines):
        return widened(sheet, pixels, pixels[..., 0].copy(), lambda: np.reshape(lines, (-1, 4, 2)))

    quad, outline = spared(line)
    assert holds(quad, line) and len(outline) == 0
    with pytest.raises(Declined, match="far outside"):
        spared(np.subtract(line, (0, 19)))
    quad, outline = spared()
    assert np.abs(quad - corners).max() < 3 and len(outline) == 4
    pixels[:50], pixels[350:], pixels[:, :50], pixels[:, 250:] = 40, 40, 40, 40
    quad, outline = spared(line)
    assert np.allclose(quad, corners) and len(outline) == 4
