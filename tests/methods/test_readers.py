import json
from importlib.util import find_spec

import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageFont

from flatleaf import Pipeline, PipelineError, scan
from flatleaf.geometry import bounds
from flatleaf_plugins.ocr.characters import peaks
from harness import flatleaf, needs

has_paddleocr = find_spec("paddleocr") is not None
needs_paddleocr = pytest.mark.skipif(not has_paddleocr, reason="paddleocr is not installed")
READERS = [
    "characters",
    pytest.param("tesseract", marks=needs("tesseract")),
    pytest.param("paddleocr", marks=needs_paddleocr),
]
FONT = ImageFont.load_default(40)


def notice(ink="black", paper="white"):
    picture = Image.new("RGB", (700, 240), paper)
    ImageDraw.Draw(picture).text((40, 40), "Harbour office", ink, FONT)
    ImageDraw.Draw(picture).text((40, 130), "Open from 8 to 17", ink, FONT)
    return picture


def read(picture, reader):
    stages = {"layout": ["components", "blocks"], "ocr": reader}
    return scan(picture, "scene", overrides=stages).pages[0]


@pytest.mark.parametrize("colours", [("black", "white"), ("white", "navy")])
@pytest.mark.parametrize("reader", READERS)
def test_words_are_read_and_placed(reader, colours):
    first, second = read(notice(*colours), reader).lines
    assert (first.text, second.text) == ("Harbour office", "Open from 8 to 17")
    assert first.reader == reader and 0.5 < first.confidence <= 1
    left, _, right, _ = bounds(first.words[1].quad)
    ends = [40 + FONT.getlength(text) for text in ("Harbour ", "Harbour office")]
    assert [left, right] == pytest.approx(ends, abs=14)


@pytest.mark.parametrize(
    ("pipeline", "kind", "least"),
    [
        ("photo-ocr", "clean", 0.85),
        ("scene", "clean", 0.95),
        pytest.param("classic", "clean", 0.98, marks=needs("tesseract")),
        pytest.param("paddleocr", "photo", 0.98, marks=needs_paddleocr),
    ],
)
def test_each_pipeline_reads_a_rendered_page(pipeline, kind, least, tmp_path):
    done = flatleaf("eval", tmp_path, "--synthesize", 1, "--kind", kind, "-p", pipeline, "--json")
    assert json.loads(done.stdout)[pipeline]["Word F"] >= least


def test_a_missing_tesseract_is_named_with_how_to_install_it():
    with pytest.raises(PipelineError, match="not found.*apt install tesseract-ocr"):
        Pipeline.load("classic", overrides={"ocr.tesseract.program": "no-such-program"})


@needs("tesseract")
def test_a_missing_language_is_a_problem_of_the_page():
    with pytest.warns(UserWarning, match="no data for the language 'zzz'"):
        read(notice(), {"tesseract": {"language": "zzz"}})


@pytest.mark.skipif(has_paddleocr, reason="paddleocr is installed")
def test_a_missing_paddleocr_is_named_with_how_to_install_it(tmp_path):
    done = flatleaf("scan", tmp_path / "any.jpg", "--pipeline", "paddleocr", status=2)
    assert "pip install 'flatleaf[paddleocr]'" in done.stderr


def test_a_split_between_two_windows_is_found_once_and_between_them():
    assert peaks(np.array([0, 0.9, 0.9, 0, 0.2, 0, 0.8]), 0.5).tolist() == [1.5, 6]
