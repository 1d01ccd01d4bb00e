import cv2
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image, ImageDraw

from flatleaf.geometry import homography, rectangle
from flatleaf.mapping import Mapping, Mesh
from flatleaf.paper import paper_size
from flatleaf_plugins.evaluation.camera import photographed, project
from pages.desk import SIZE, letter, lit, run
from staged import dense_text, printed

PHOTO = (1500, 2000)
STRAIGHTEN = ["perspective", "upright", "deskew", "flatten", "split", "paper"]


def row_contrast(pixels):
    """Highest when the lines of text are level and straight."""
    grey = cv2.resize(pixels, SIZE).mean(2)[100:-100, 100:-100]
    rows = (grey / np.percentile(grey, 90, axis=1, keepdims=True)).mean(1)
    return rows.std() / (1 - rows.mean())


def bent(sheet, lift):
    """A photo from above of a sheet whose columns are raised by `lift`, its corners and outline."""
    width, height = sheet.size
    margin, across = 150, np.linspace(0, 1, width)
    rise = lift(across).astype(np.float32)
    x, y = np.meshgrid(*(np.arange(-margin, n + margin, dtype=np.float32) for n in sheet.size))
    photo = cv2.remap(np.asarray(sheet), x, y + np.pad(rise, margin), 1, borderValue=(90, 60, 40))
    top = np.column_stack([across * width, -rise])[::10]
    down = np.linspace(0, height, 50)[:, None] * (0, 1)
    outline = np.vstack([top, down + top[-1], top[::-1] + down[-1], down[::-1]]) + margin
    return photo, np.add(rectangle(width, height), margin), outline


def curl(across):
    return 70 * np.sin(np.pi * across) * (1.2 - across)


def fold(across):
    return 50 * (1 - np.abs(2 * across - 1))


def open_book(gutter=0.4):
    pages = np.hstack([letter(1, 45), letter(2, 30)])
    shadow = 1 - gutter * np.exp(-np.abs(np.arange(pages.shape[1]) - SIZE[0]) / 50)
    return (pages * shadow[:, None]).astype(np.uint8)


@settings(max_examples=20, deadline=None, derandomize=True)
@given(st.integers(0, 10**6))
def test_mappings_compose_and_invert(seed):
    rng, size = np.random.default_rng(seed), (300, 400)

    def any_mapping():
        corners = np.array(rectangle(*size))
        mesh = Mesh(size, rng.normal(0, 3, (4, 3, 2)))
        return Mapping(homography(corners, corners + rng.normal(0, 8, (4, 2))), mesh)

    first, second = any_mapping(), any_mapping()
    points, both = rng.uniform(0, size, (30, 2)), second.after(first, size)
    assert np.abs(both(points) - second(first(points))).max() < 0.3
    assert np.abs(both.inverse(both(points)) - points).max() < 0.05


def test_a_flat_upright_scan_keeps_every_pixel():
    (page,) = run(letter(lines=50), rectify=STRAIGHTEN)
    assert np.array_equal(page.pixels, letter(lines=50))


@pytest.mark.parametrize("turns", [1, 2, 3])
def test_a_turned_scan_is_turned_back_exactly(turns):
    (page,) = run(np.rot90(letter(), turns), rectify="upright")
    assert np.array_equal(page.pixels, letter())
    assert page.findings["turned"] == 90 * turns


def test_a_page_without_writing_is_not_turned():
    clouds = cv2.resize(np.random.default_rng(0).integers(0, 255, (60, 40, 3), np.uint8), SIZE)
    for picture in (clouds, letter(lines=0)):
        assert "turned" not in run(picture, rectify="upright")[0].findings


@pytest.mark.parametrize("angle", [-7, 1, 3])
def test_a_crooked_scan_is_levelled(angle):
    sheet = letter(lines=50)
    (page,) = run(sheet.rotate(angle, Image.BICUBIC, fillcolor="white"), rectify=STRAIGHTEN)
    assert page.findings["skew"] == pytest.approx(-angle, abs=0.15)
    assert row_contrast(page.pixels) > 0.9 * row_contrast(np.asarray(sheet))


def test_levelling_cuts_no_mark_off():
    crooked = letter(lines=50).rotate(4, Image.BICUBIC, fillcolor="white")
    ImageDraw.Draw(crooked).ellipse((6, 6, 20, 20), "red")
    (page,) = run(crooked, rectify="deskew")
    assert (np.ptp(page.pixels, axis=2) > 200).sum() > 120


@pytest.mark.parametrize("lift", [curl, fold])
@pytest.mark.parametrize("edges_show", [True, False])
def test_bent_paper_is_flattened(lift, edges_show):
    sheet = letter(lines=50)
    photo, corners, outline = bent(sheet, lift)
    known = (photo, corners, outline) if edges_show else (photo[200:-250, 160:-160],)
    (before,), (after,) = (run(*known, rectify=steps) for steps in ("perspective", STRAIGHTEN))
    flat = row_contrast(np.asarray(sheet))
    assert row_contrast(before.pixels) < 0.5 * flat < 0.8 * flat < row_contrast(after.pixels)
    if edges_show:
        assert after.pixels[[0, -1]].min() > 200 and after.pixels[:, [0, -1]].min() > 200


def test_points_of_a_flattened_page_lead_back_to_the_photo():
    sheet = letter(lines=50)
    ImageDraw.Draw(sheet).ellipse((500, 60, 520, 80), "red")
    photo, corners, outline = bent(sheet, curl)
    (page,) = run(photo, corners, outline, rectify=STRAIGHTEN)
    spots = [np.argwhere(np.ptp(p, axis=2) > 200).mean(0)[::-1] for p in (page.pixels, photo)]
    assert page.to_source(spots[0]) == pytest.approx(spots[1], abs=1)


def test_a_flat_page_in_a_photo_gets_no_mesh():
    corners = project(SIZE, PHOTO, 20, -10, 5, 27, 0.9)
    sides = np.linspace(corners, np.roll(corners, -1, 0), 40).swapaxes(0, 1).reshape(-1, 2)
    rough = sides + np.random.default_rng(0).normal(0, 4, sides.shape)
    (page,) = run(
        photographed(letter(lines=50), corners, PHOTO), corners, rough, rectify=STRAIGHTEN
    )
    assert page.mapping.mesh is None
    assert page.height / page.width == pytest.approx(297 / 210, abs=0.001)


def test_a_spread_is_split_at_the_gutter():
    left, right = run(open_book(), rectify=STRAIGHTEN)
    assert left.width == pytest.approx(SIZE[0], abs=12)
    assert np.array_equal(np.hstack([left.pixels, right.pixels]), open_book())
    first, _ = run(open_book(), rectify={"split": {"right_first": True}})
    assert np.array_equal(first.pixels, right.pixels)


def test_columns_and_folded_letters_stay_whole():
    ruled = open_book(gutter=0)
    ruled[100:-100, SIZE[0] - 2 : SIZE[0] + 2] = 0
    shadow = open_book()[:1, :, :1] / 255
    wide = printed(
        [a + b for a, b in zip(dense_text(1), dense_text(2), strict=True)], (2480, 1754), 21
    )
    for picture in (lit(open_book(gutter=0)), ruled, (np.asarray(wide) * shadow).astype(np.uint8)):
        assert len(run(picture, rectify=STRAIGHTEN)) == 1


@pytest.mark.parametrize(("ratio", "snapped"), [(1.43, 297 / 210), (1.28, 11 / 8.5), (1.35, 1.35)])
def test_proportions_snap_only_when_close(ratio, snapped):
    blank = np.full((round(500 * ratio), 500, 3), 255, np.uint8)
    (page,) = run(blank, rectangle(500, len(blank)), rectify="paper")
    assert page.height / page.width == pytest.approx(snapped, abs=0.003)


def test_paper_can_be_named():
    (page,) = run(np.zeros((400, 500, 3), np.uint8), rectify={"paper": {"size": "a5"}})
    assert paper_size(page) == (210, 148)
    assert page.width / page.height == pytest.approx(210 / 148, abs=0.005)


@pytest.mark.parametrize(
    ("spoil", "fault"),
    [
        (lambda photo: photo, None),
        (lambda photo: cv2.GaussianBlur(photo, (0, 0), 4), "blurred"),
        (lambda photo: cv2.GaussianBlur(photo, (0, 0), 9), "blurred"),
        (lambda photo: cv2.resize(photo, (290, 410), interpolation=cv2.INTER_AREA), "small"),
        (lambda photo: lit(letter(lines=0)), None),
    ],
)
def test_an_unreadable_page_is_flagged(spoil, fault, caplog):
    photo = spoil(lit(letter(lines=50)))
    (page,) = run(photo, rectangle(*photo.shape[1::-1]), rectify="retake")
    assert page.findings.get("retake") == fault
    assert ("take it again" in caplog.text) == bool(fault)


@pytest.mark.parametrize("size", [(1, 1), (3, 900), (900, 2), (40, 60)])
def test_odd_pictures_pass_through(size):
    noise = np.random.default_rng(0).integers(0, 256, (*size, 3), np.uint8)
    quad = rectangle(*size[::-1])
    assert len(run(noise, rectify=[*STRAIGHTEN, "retake"])) == 1
    assert len(run(noise, quad, quad, rectify=[*STRAIGHTEN, "retake"])) == 1
