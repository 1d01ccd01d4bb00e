"""Put a picture in a PDF with no loss, and without what its file says of place and camera."""

import re

from PIL import ExifTags

from flatleaf.inputs.pictures import PictureSource, open_picture
from flatleaf.source import Source
from flatleaf_plugins.compose.pdf.file import PdfFile, Reference
from flatleaf_plugins.masks import fewest_channels

UPRIGHT = "1 0 0 1 0 0"
# For each EXIF orientation, the matrix that turns the unit square as a viewer would.
TURNINGS = {
    2: "-1 0 0 1 1 0",
    3: "-1 0 0 -1 1 1",
    4: "1 0 0 -1 0 1",
    5: "0 -1 -1 0 1 1",
    6: "0 -1 1 0 0 1",
    7: "0 1 1 0 0 0",
    8: "0 1 -1 0 1 0",
}
START_OF_SCAN, END_OF_IMAGE = 0xDA, b"\xff\xd9"
# The application segments but JFIF and Adobe's, which say how colour is coded; and comments.
METADATA = {*range(0xE1, 0xEE), 0xEF, 0xFE}


def untouched(source: Source, file: PdfFile) -> tuple[Reference, str]:
    """The image object, and the matrix that turns it upright."""
    if isinstance(source, PictureSource):
        with open_picture(source.file, source.name) as image:
            if image.format in ("JPEG", "MPO") and image.mode in ("L", "RGB"):
                data = source.file if isinstance(source.file, bytes) else source.file.read_bytes()
                space = "/DeviceRGB" if image.mode == "RGB" else "/DeviceGray"
                if image.mode == "RGB" and (profile := image.info.get("icc_profile")):
                    space = f"[/ICCBased {file.add_deflated(profile, '/N 3')}]"
                entries = f"{_entries(*image.size, space)}/Filter/DCTDecode"
                turning = TURNINGS.get(image.getexif().get(ExifTags.Base.Orientation, 1), UPRIGHT)
                return file.add_stream(_bare_jpeg(data), entries), turning
    pixels = fewest_channels(source.decode())
    space = "/DeviceRGB" if pixels.ndim == 3 else "/DeviceGray"
    return file.add_deflated(pixels.tobytes(), _entries(*source.size, space)), UPRIGHT


def _entries(width: int, height: int, space: str) -> str:
    size = f"/Width {width}/Height {height}"
    return f"/Type/XObject/Subtype/Image{size}/ColorSpace{space}/BitsPerComponent 8"


def _bare_jpeg(data: bytes) -> bytes:
    """The first picture's own segments. A second picture or a video may follow it in the file."""
    kept, position = [data[:2]], 2
    while marker := re.compile(rb"\xff([^\xff\0])").search(data, position):
        start, kind = marker.start(), marker[1][0]
        if kind == START_OF_SCAN:
            kept.append(data[start:].partition(END_OF_IMAGE)[0])
            break
        position = start + 2 + int.from_bytes(data[start + 2 : start + 4])
        if kind not in METADATA:
            kept.append(data[start:position])
    return b"".join(kept) + END_OF_IMAGE
