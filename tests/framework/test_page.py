import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image

import flatleaf
from flatleaf import InputError, Line, UsageError
from flatleaf.geometry import clockwise, homography, rectangle, transform

NOISE = np.random.default_rng(0).integers(0, 256, (40, 60, 3), np.uint8)
JITTER = st.lists(st.floats(-20, 20), min_size=8, max_size=8).map(lambda v: np.reshape(v, (4, 2)))
quick = settings(max_examples=50, derandomize=True, deadline=None)


@pytest.fixture
def page(here):
    return flatleaf.scan(NOISE, "bare.yaml").pages[0]


@quick
@given(JITTER, st.permutations(range(4)))
def test_corners_in_any_order_are_put_clockwise_from_the_top_left(jitter, order):
    quad = rectangle(200, 300) + jitter
    assert np.allclose(clockwise(quad[order]), quad)


@quick
@given(JITTER, JITTER)
def test_a_homography_takes_one_quad_to_the_other(first, second):
    source, target = rectangle(200, 300) + first, rectangle(900, 100) + second
    assert np.allclose(transform(homography(source, target), source), target, atol=0.01)


@pytest.mark.parametrize("size", [(1001, 803), (1000, 802), (999, 800)])
def test_a_reduced_view_keeps_marks_in_place_whatever_the_size(here, size):
    y, x = np.indices(size[::-1]) + 0.5
    pixels = (255 * np.exp(-((x - 930) ** 2 + (y - 730) ** 2) / 800)).astype(np.uint8)
    (page,) = flatleaf.scan(pixels, "bare.yaml").pages
    small = page.thumbnail(150)[..., 0].astype(float)
    y, x = (np.average(axis + 0.5, weights=small) for axis in np.indices(small.shape))
    assert (x * size[0] / small.shape[1], y * size[1] / small.shape[0]) == pytest.approx(
        (930, 730), abs=0.25
    )


def test_pixels_are_read_only_and_not_shared_with_the_caller(page):
    with pytest.raises(ValueError, match="read-only"):
        page.pixels[0, 0] = 0
    mine = NOISE.copy()
    changed = page.with_pixels(mine)
    mine[:] = 0
    assert np.array_equal(changed.pixels, NOISE)


def test_warps_compose_so_that_the_photo_is_resampled_once(page):
    there = homography(rectangle(60, 40), [(3, 2), (55, 5), (58, 37), (1, 33)])
    back = page.warped(there, (60, 40)).warped(np.linalg.inv(there), (60, 40))
    assert np.array_equal(back.pixels, NOISE)


def test_a_quarter_turn_moves_pixels_and_lines_alike(page):
    turn = homography(rectangle(40, 60), [(60, 0), (60, 40), (0, 40), (0, 0)])
    turned = page.with_lines([Line(rectangle(10, 5))]).warped(turn, (40, 60))
    assert np.array_equal(turned.pixels, np.rot90(NOISE))
    assert np.allclose(turned.to_source(turned.lines[0].quad), rectangle(10, 5), atol=1e-3)


def test_python_takes_paths_arrays_images_and_bytes(here):
    Image.fromarray(NOISE).save("a.png")
    with Image.open("a.png") as image:
        inputs = ["a.png", here / "a.png", NOISE, image, (here / "a.png").read_bytes()]
        document = flatleaf.scan(inputs, "bare.yaml")
    (here / "a.png").unlink()
    assert [np.array_equal(page.pixels, NOISE) for page in document.pages] == [True] * 5


def test_an_array_of_another_type_is_refused(here):
    with pytest.raises(InputError, match="uint8.*float64"):
        flatleaf.scan(NOISE / 255, "bare.yaml")


def test_one_bad_input_is_warned_of_and_the_others_finish(here):
    with pytest.warns(match="gone.jpg: No such file"):
        document = flatleaf.scan(["gone.jpg", NOISE], "bare.yaml")
    assert (len(document.pages), len(document.failures)) == (1, 1)


def test_save_replaces_a_file_only_when_told_and_an_input_never(here):
    Image.fromarray(NOISE).save("a.png")
    document = flatleaf.scan("a.png", "bare.yaml")
    assert [path.name for path in document.save("b.png")] == ["b.png"]
    with pytest.raises(UsageError, match="exists"):
        document.save("b.png")
    document.save("b.png", overwrite=True)
    with pytest.raises(UsageError, match="is an input"):
        document.save("a.png", overwrite=True)
