import io
import struct
import zlib
from pathlib import Path

import numpy as np
import pytest
from PIL import ExifTags, Image, ImageCms, ImageOps

from flatleaf import InputError, UsageError
from flatleaf.inputs import as_inputs, open_input
from flatleaf.inputs.options import InputOptions

# Four flat colours, which survive lossy coding.
QUARTERS = np.array([[(200, 40, 40), (40, 160, 60)], [(40, 60, 200), (250, 250, 250)]], np.uint8)
PICTURE = Image.fromarray(QUARTERS).resize((96, 64), Image.Resampling.NEAREST)


def saved(image, format, **options):
    file = io.BytesIO()
    image.save(file, format, **options)
    return file.getvalue()


def decoded(data):
    (source,) = open_input(data)
    pixels = source.decode()
    assert pixels.shape == (source.size[1], source.size[0], 3)
    return pixels.astype(int)


@pytest.mark.parametrize("format", ["JPEG", "PNG", "WEBP", "BMP", "TIFF", "AVIF", "GIF"])
def test_content_decides_the_format(here, format):
    Path("misnamed.pdf").write_bytes(saved(PICTURE, format))
    assert np.abs(decoded("misnamed.pdf") - PICTURE).mean() < 4


@pytest.mark.parametrize("format", ["JPEG", "PNG", "TIFF", "WEBP", "AVIF"])
@pytest.mark.parametrize("orientation", range(1, 9))
def test_exif_orientation(format, orientation):
    tagged = PICTURE.copy()
    tagged.getexif()[ExifTags.Base.Orientation] = orientation
    data = saved(PICTURE, format, exif=tagged.getexif().tobytes())
    assert np.abs(decoded(data) - ImageOps.exif_transpose(tagged)).mean() < 4


def test_cmyk_and_palettes():
    assert np.abs(decoded(saved(PICTURE.convert("CMYK"), "JPEG")) - PICTURE).mean() < 4
    assert np.array_equal(decoded(saved(PICTURE.quantize(4), "PNG")), PICTURE)


@pytest.mark.parametrize("format", ["PNG", "TIFF"])
def test_sixteen_bits_are_scaled_not_clipped(format):
    ramp = np.arange(256, dtype=np.uint16)[None] * 257
    assert decoded(saved(Image.fromarray(ramp), format))[0, :, 0].tolist() == list(range(256))


def test_transparency_lies_over_white():
    alpha = Image.fromarray(np.array([[(0, 0, 0, 0), (0, 0, 0, 128), (0, 0, 0, 255)]], np.uint8))
    assert decoded(saved(alpha, "PNG"))[0, :, 0].tolist() == [255, 127, 0]


def red_and_blue_swapped():
    srgb = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    swapped = srgb.replace(b"rXYZ", b"?XYZ").replace(b"bXYZ", b"rXYZ").replace(b"?XYZ", b"bXYZ")
    return swapped.replace("sRGB".encode("utf-16-be"), "sBGR".encode("utf-16-be"))


def test_a_colour_profile_is_applied():
    pixels = decoded(saved(PICTURE, "PNG", icc_profile=red_and_blue_swapped()))
    assert np.abs(pixels[..., ::-1] - PICTURE).max() <= 2


@pytest.mark.parametrize("seed", range(32))
def test_a_jpeg_gives_the_pixels_of_its_lossless_copy(seed):
    rng, exif = np.random.default_rng(seed), Image.Exif()
    exif[ExifTags.Base.Orientation] = seed % 10  # 0 and 9 mean nothing
    tags = {"exif": exif, "icc_profile": [None, b"damaged", red_and_blue_swapped()][seed % 3]}
    noise = Image.fromarray(rng.integers(0, 256, (*rng.integers(1, 150, 2), 3), np.uint8))
    data = saved(noise, "JPEG", progressive=seed > 15, subsampling=int(rng.integers(3)), **tags)
    assert np.array_equal(
        decoded(data), decoded(saved(Image.open(io.BytesIO(data)), "PNG", **tags))
    )


def test_a_phones_extra_frames_and_video_are_not_pages():
    stereo = saved(PICTURE, "MPO", save_all=True, append_images=[PICTURE.rotate(180)])
    for data in stereo, saved(PICTURE, "JPEG") + b"\0\0\0\x18ftypmp42" + bytes(999):
        assert np.abs(decoded(data) - PICTURE).mean() < 4


def test_chosen_pages_of_a_tiff():
    first, *rest = (Image.new("L", (width, 5), width) for width in range(1, 9))
    data = saved(first, "TIFF", save_all=True, append_images=rest)
    sources = open_input(data, InputOptions(pages="2-3, 7-"))
    assert [(s.size[0], s.decode()[0, 0, 0]) for s in sources] == [(2, 2), (3, 3), (7, 7), (8, 8)]
    with pytest.raises(InputError, match="has 8 pages, and so none of pages 9"):
        open_input(data, InputOptions(pages="9"))


@pytest.mark.parametrize("pages", ["", "0", "3-1", "a", "1,,2"])
def test_a_wrong_page_range_is_refused(pages):
    with pytest.raises(UsageError, match="such as 1-3,7"):
        InputOptions(pages=pages)


def test_only_a_scanners_resolution_is_believed():
    exif = Image.Exif()
    exif.get_ifd(ExifTags.IFD.Exif)[ExifTags.Base.FocalLengthIn35mmFilm] = 26
    options = {"dpi": (200, 200)}, {"dpi": (72, 72)}, {"dpi": (300, 300), "exif": exif}
    scan, placeholder, photo = (open_input(saved(PICTURE, "JPEG", **each))[0] for each in options)
    assert (scan.dpi, placeholder.dpi, photo.dpi) == ((200, 200), None, None)
    assert photo.focal_length == pytest.approx(96 * 26 / 36)


def png_header(width, height):
    def chunk(body):
        return struct.pack(">I", len(body) - 4) + body + struct.pack(">I", zlib.crc32(body))

    header = b"IHDR" + struct.pack(">2I5B", width, height, 8, 0, 0, 0, 0)
    return b"\x89PNG\r\n\x1a\n" + chunk(header) + chunk(b"IDAT")


@pytest.mark.filterwarnings("ignore::PIL.Image.DecompressionBombWarning")
@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"", "empty"),
        (b"%!PS-Adobe-3.0 EPSF-3.0", "not a picture"),
        (saved(PICTURE, "JPEG")[:-150], "truncated"),
        (saved(PICTURE, "PNG")[:-60], "truncated"),
        (png_header(17000, 17000), "too large; the limit is 256 megapixels"),
        (png_header(10**5, 10**5), "too large"),
        (png_header(40000, 10), "32000 pixels a side"),
    ],
    ids=range(7),
)
def test_a_bad_file_is_refused_with_its_cause(data, cause):
    with pytest.raises(InputError, match=cause):
        decoded(data)


def test_a_200_megapixel_photo_is_within_the_limit():
    assert open_input(png_header(16320, 12240))[0].size == (16320, 12240)


def test_a_folder_gives_its_pictures_in_natural_order(here):
    Path("in/sub").mkdir(parents=True)
    for name in "p10.png", "P2.png", "p1", "sub/a.png", ".hidden.png", "p3.png.part":
        Path("in", name).write_bytes(saved(PICTURE, "PNG"))
    Path("in/notes.txt").write_text("milk")
    Path("in/p4.jpg").write_text("damaged")
    assert [path.name for path in as_inputs("in")] == ["p1", "P2.png", "p4.jpg", "p10.png", "a.png"]
